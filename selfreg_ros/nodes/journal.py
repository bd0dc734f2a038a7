"""The steps learned since the last save, beside the model file, so that kill -9 loses none."""

import fcntl
import os
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from selfreg_ros.errors import InputError

MAGIC, VERSION = b"selfreg journal\n", 1
# Magic, format version, checksum of the model file that it continues, that file's episode and step.
_HEADER = struct.Struct("<16sIIii")
_RECORD = struct.Struct("<iiii")
NO_STAMP = (-1, -1)


class Record(NamedTuple):
    episode: int
    step: int
    action: int  # the one before; -1 where an episode starts
    symbol: int


class Journal:
    """Holding one also keeps a second learner off the same model file."""

    def __init__(self, model_path: Path) -> None:
        self._model_path = model_path
        self.path = model_path.with_name(f"{model_path.name}.journal")
        self._whole = False  # after a failed write, later records would not follow on
        try:
            self._file = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from error
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._file)
            raise InputError(f"{model_path}: another learner is using it") from None

    def read(self) -> tuple[tuple[int, int], list[Record]]:
        """The last step in the model file, and the steps after it. Empty for another model."""
        content = self.path.read_bytes()
        if not MAGIC.startswith(content[: len(MAGIC)]):
            raise InputError(f"{self.path}: not a journal; it will not be overwritten")
        if len(content) < _HEADER.size:
            return NO_STAMP, []
        _, version, checksum, episode, step = _HEADER.unpack_from(content)
        if version > VERSION:
            raise InputError(f"{self.path}: format version {version} is newer than this release")
        if not self._model_path.exists() or checksum != self._checksum():
            return NO_STAMP, []
        body = content[_HEADER.size :]
        complete = body[: len(body) - len(body) % _RECORD.size]
        return (episode, step), [Record(*fields) for fields in _RECORD.iter_unpack(complete)]

    def restart(self, stamp: tuple[int, int]) -> None:
        """Call once the model file holds everything up to `stamp`. Raises OSError."""
        header = _HEADER.pack(MAGIC, VERSION, self._checksum(), *stamp)
        os.ftruncate(self._file, 0)
        self._write(header)

    def append(self, episode: int, step: int, action: int, symbol: int) -> None:
        """Raises OSError once; then does nothing until `restart`."""
        if self._whole:
            self._write(_RECORD.pack(episode, step, action, symbol))

    def close(self, *, remove: bool) -> None:
        if remove:
            self.path.unlink(missing_ok=True)
        os.close(self._file)

    def _write(self, content: bytes) -> None:
        self._whole = False
        while content:
            content = content[os.write(self._file, content) :]
        self._whole = True

    def _checksum(self) -> int:
        return zlib.crc32(self._model_path.read_bytes())
