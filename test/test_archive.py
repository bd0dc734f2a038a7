import errno
import os
import random
import zipfile

import numpy as np
import pytest

from selfreg_ros.archive import read_archive, write_archive
from selfreg_ros.errors import InputError

ARRAYS = {"table": np.arange(12, dtype=np.int32).reshape(3, 4), "empty": np.zeros((0, 2))}


def save(path, kind="agent", version=1, n_actions=4, arrays=ARRAYS):
    metadata = {"n_actions": n_actions, "names": {"döck": 2}}
    write_archive(
        path, kind=kind, version=version, metadata=metadata, arrays=arrays, must_match=["n_actions"]
    )


def load(path):
    return read_archive(path, kind="agent", version=1)


def test_round_trip_and_older_versions(tmp_path):
    save(tmp_path / "m")
    archive = read_archive(tmp_path / "m", kind="agent", version=3)
    assert (archive.version, archive.metadata["names"]) == (1, {"döck": 2})
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(archive.arrays[name], array)
        assert archive.arrays[name].dtype == array.dtype
    with pytest.raises(InputError, match="it has no 'absent'"):
        archive.arrays["absent"]


def truncate(path):
    save(path)
    path.write_bytes(path.read_bytes()[:-30])


def flip_a_value(path):
    save(path)
    path.write_bytes(path.read_bytes().replace(b"\x07\0\0\0\x08", b"\x06\0\0\0\x08"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (truncate, "truncated"),
        (flip_a_value, "damaged"),
        (lambda path: path.write_text("my thesis"), "not a selfreg_ros model"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not a selfreg_ros model"),
        (lambda path: save(path, version=2), "newer"),
        (lambda path: save(path, kind="pong"), "'pong', not 'agent'"),
    ],
)
def test_a_bad_file_is_refused_and_kept(tmp_path, make, cause):
    make(path := tmp_path / "m")
    before = path.read_bytes()
    for use in (load, save):
        with pytest.raises(InputError, match=cause):
            use(path)
    assert path.read_bytes() == before


def test_a_model_for_other_actions_is_kept(tmp_path):
    save(tmp_path / "m", n_actions=3)
    with pytest.raises(InputError, match="n_actions = 3, not 4"):
        save(tmp_path / "m")
    assert load(tmp_path / "m").metadata["n_actions"] == 3


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    save(tmp_path / "m")

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(InputError, match="No space left"):
        save(tmp_path / "m", arrays={})
    assert list(load(tmp_path / "m").arrays) == list(ARRAYS)
    assert os.listdir(tmp_path) == ["m"]


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        save(tmp_path / "m", arrays={"objects": np.array([{}])})
    assert not os.listdir(tmp_path)


def test_random_damage_is_refused_or_harmless(tmp_path):
    save(path := tmp_path / "m")
    sound, rng, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(1000):
        content = bytearray(sound)
        content[rng.randrange(len(content))] = rng.randrange(256)
        path.write_bytes(content)
        try:
            np.testing.assert_array_equal(load(path).arrays["table"], ARRAYS["table"])
        except InputError:
            refused += 1
    assert refused > 500
