"""The one container for stored models: a zip of .npy arrays and a JSON header, with no pickle."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from selfreg_ros.errors import InputError

HEADER = "selfreg_ros.json"
MAX_BYTES = 16 << 30  # unpacked; far above a million-state model, and stops zip bombs
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, MemoryError,
    RuntimeError, OverflowError,
)  # fmt: skip


class _Fields(dict[str, Any]):
    """A dictionary whose missing keys are the file's fault."""

    def __init__(self, path: Path, items: Mapping[str, Any]) -> None:
        super().__init__(items)
        self._path = path

    def __missing__(self, key: str) -> Any:
        raise InputError(f"{self._path}: the file is damaged: it has no '{key}'")


@dataclass(frozen=True)
class Archive:
    version: int
    metadata: dict[str, Any]
    arrays: dict[str, np.ndarray]


def read_archive(path: str | Path, *, kind: str, version: int) -> Archive:
    """Read a file of this kind, written in this version of its format or an earlier one."""
    path = Path(path)
    with _opened(path, kind, version) as (bundle, header):
        arrays = {}
        for name in header["arrays"]:
            with bundle.open(f"{name}.npy") as member:
                arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # also reaches the end, where the checksum is compared
                    raise ValueError(f"'{name}' is longer than its shape")
        return Archive(header["version"], _Fields(path, header["metadata"]), _Fields(path, arrays))


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Around code that rebuilds a model from an archive: what goes wrong is the file's fault."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{path}: the file is damaged: {error}") from error


def check_replaceable(
    path: str | Path, *, kind: str, version: int, expected: Mapping[str, Any] | None = None
) -> None:
    """Raise unless `path` is free, or holds a sound file of this kind with `expected` metadata."""
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    try:
        with _opened(path, kind, version) as (bundle, header):
            if damaged := bundle.testzip():
                raise ValueError(f"wrong checksum for '{damaged}'")
            for key, value in (expected or {}).items():
                if (found := dict(header["metadata"]).get(key)) != value:
                    raise InputError(f"{path}: it was saved with {key} = {found}, not {value}")
    except InputError as error:
        raise InputError(f"{error}; it will not be overwritten") from error


def write_archive(
    path: str | Path,
    *,
    kind: str,
    version: int,
    metadata: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    must_match: Sequence[str] = (),
) -> None:
    """Replace `path` in one step, unless it holds something else or differs in `must_match`."""
    expected = {key: metadata[key] for key in must_match}
    check_replaceable(path, kind=kind, version=version, expected=expected)
    header = {"kind": kind, "version": version, "metadata": dict(metadata), "arrays": list(arrays)}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr(zipfile.ZipInfo(HEADER), json.dumps(header))
        for name, array in arrays.items():
            with bundle.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once all of it is on the disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path}: cannot be written: it is not a regular file")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def _opened(
    path: Path, kind: str, version: int
) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    foreign = InputError(f"{path}: not a selfreg_ros model file")
    try:
        if path.exists() and not path.is_file():
            raise foreign
        with open(path, "rb") as file:
            if not (magic := file.read(2)):
                raise InputError(f"{path}: the file is empty")
            if magic != b"PK":
                raise foreign
            with zipfile.ZipFile(file) as bundle:
                if HEADER not in bundle.namelist():
                    raise foreign
                if sum(member.file_size for member in bundle.infolist()) > MAX_BYTES:
                    raise InputError(f"{path}: unpacks to more than {MAX_BYTES >> 30} GB")
                header = json.loads(bundle.read(HEADER))
                if header["kind"] != kind:
                    raise InputError(f"{path}: it is of the kind {header['kind']!r}, not {kind!r}")
                if header["version"] > version:
                    raise InputError(
                        f"{path}: format version {header['version']} is newer than this release"
                        f" reads ({version}); upgrade selfreg_ros"
                    )
                yield bundle, header
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: the file is truncated or damaged ({error})") from error
