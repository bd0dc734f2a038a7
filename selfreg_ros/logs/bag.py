"""A rosbag2 recording of the `observation` and `action` topics, read without ROS."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.logs.log import NO_ACTION, Log

MESSAGE_TYPE = "std_msgs/msg/Int32MultiArray"
TOPICS = ("observation", "action")


def is_bag(path: Path) -> bool:
    return (
        path.is_dir()
        or path.suffix.lower() in (".db3", ".mcap", ".bag")
        or path.name == "metadata.yaml"
    )


def read_bag(path: Path, namespace: str | None = None) -> Log:
    """Messages are paired by episode and step, so their order and any repeats do not matter."""
    if path.is_file() and path.suffix.lower() == ".bag":
        raise InputError(f"{path}: this is a ROS 1 bag; convert it with rosbags-convert")
    heard: dict[str, dict[tuple[int, int], int]] = {topic: {} for topic in TOPICS}
    for topic, data in _messages(path, namespace):
        if len(data) < 3 or min(data[1:3]) < 0:
            continue  # the nodes drop it too, so it had no effect on the run
        episode, step, value = data[:3]
        if heard[topic].setdefault((episode, step), value) != value:
            raise InputError(f"{path}: two different {topic}s for step {step} of episode {episode}")
    seen, taken = heard.values()
    if not seen:
        raise InputError(f"{path}: the bag holds no observations")
    rank = {episode: n for n, episode in enumerate(dict.fromkeys(episode for episode, _ in seen))}
    keys = sorted(seen, key=lambda key: (rank[key[0]], key[1]))
    follows = (np.diff(keys, axis=0) == (0, 1)).all(axis=1)
    symbols = np.array([seen[key] for key in keys])
    actions = np.array([taken.get(key, NO_ACTION) for key in keys])
    return Log.from_steps(symbols, actions, follows, path)


def _messages(path: Path, namespace: str | None) -> Iterator[tuple[str, list[int]]]:
    try:
        from rosbags.rosbag2 import Reader
        from rosbags.typesys import Stores, get_typestore
    except ImportError as error:
        raise InputError(f"{path}: reading a bag needs rosbags: pip install rosbags") from error

    types = get_typestore(Stores.ROS2_JAZZY)
    try:
        with Reader(path.parent if path.name == "metadata.yaml" else path) as reader:
            typed = [c for c in reader.connections if c.msgtype == MESSAGE_TYPE]
            prefix = _prefix((c.topic for c in typed), namespace, path)
            wanted = [c for c in typed if c.topic in [prefix + topic for topic in TOPICS]]
            for connection, _, raw in reader.messages(wanted):
                data = vars(types.deserialize_cdr(raw, MESSAGE_TYPE))["data"]
                yield connection.topic.removeprefix(prefix), data.tolist()
    except InputError:
        raise
    except Exception as error:  # rosbags lets its database's and decoders' own errors through
        raise InputError(f"{path}: not a readable rosbag2: {error}") from error


def _prefix(topics: Iterable[str], namespace: str | None, path: Path) -> str:
    """What stands before `observation` and `action` in the names of the topics to read."""
    names = set(topics)
    prefixes = {name[: name.rfind("/") + 1] for name in names}
    found = sorted(p for p in prefixes if all(p + topic in names for topic in TOPICS))
    chosen = [p for p in found if namespace is None or p.strip("/") == namespace.strip("/")]
    if len(chosen) == 1:
        return chosen[0]
    if found:
        raise InputError(f"{path}: choose with --namespace from {', '.join(found)}")
    raise InputError(f"{path}: no 'observation' and 'action' topics of type {MESSAGE_TYPE}")
