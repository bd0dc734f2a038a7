import random

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.logs import read_log

CSV = "episode,step,observation,action\n1,0,7,0\n1,1,9,2\n1,2,7,\n2,0,9,1\n2,1,9,1\n"
EPISODES = [([7, 9, 7], [0, 2]), ([9, 9], [1])]


def listed(episodes):
    return [(symbols.tolist(), actions.tolist()) for symbols, actions in episodes]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "log.csv").write_bytes(text.encode())
        return read_log(tmp_path / "log.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";").replace("7", "7,0"),
        CSV.replace(",", "\t").upper(),
        "Run of 3 May, lab\n\n" + CSV.replace("\n", " \n,,,\n\n").replace(",", ", "),
        CSV.replace("9", '"9"').replace("1,1,", "1,1,9,2\n1,1,"),
        "action,note,symbol\n0,a,7\n2,b,9\n,c,7\n1,d,9\n,e,9",
        'step,obs,action\n999,7,0\n"1,000",9,2\n1001,7,1\n1005,9,1\n1006,9',
    ],
)
def test_as_spreadsheets_save_it(read, text):
    log = read(text)
    assert (listed(log.episodes), log.n_actions, log.symbol_words) == (EPISODES, 3, [])


def test_words(read):
    log = read("observation,action\nWall,left\nopen,go\nwall ,Left\na,go\nA,go\n")
    assert (log.symbol_words, log.action_words) == (["A", "a", "open", "wall"], ["go", "left"])
    assert listed(log.episodes) == [([3, 2, 3, 1, 0], [1, 0, 1, 0])]


def test_a_split_loses_no_step(read):
    log = read(CSV)
    assert [listed(part) for part in log.split(1)] == [
        [([7, 9], [0])],
        [([9, 7], [2]), EPISODES[1]],
    ]
    assert [listed(part) for part in log.split(2)] == [EPISODES[:1], EPISODES[1:]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("action", "acton", ":1: the header has no column 'action'"),
        ("episode", "episod", "did you mean 'episode'"),
        ("step", "symbol", "two columns could be the observation"),
        ("1,1,9,2", "1,1,#N/A,2", ":3: '#N/A' stands where a number should"),
        ("1,1,9,2", "1,1,-,2", ":3: '-' stands where a number should"),
        ("1,1,9,2", '1,1,"1,500",2', ":3: '1,500' may be a fraction or thousands"),
        ("1,1,9,2", "1,1,70\u00a0000,2", ":3: .* without separators"),
        ("1,1,9,2", "1,1,,2", ":3: the observation is missing"),
        ("1,1,9,2", "1,1,9,2,5", ":3: 5 cells, but 4 columns"),
        ("1,1,9,2", "1,x,9,2", ":3: the step 'x' is not a whole number"),
        ("1,1,9,2", '1,1,"9,2', ":3: a quotation mark is not closed"),
    ],
)
def test_mistakes_are_named(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CSV.replace(old, new))


def test_fuzzed_logs_load_or_are_refused(read):
    rng, loaded = random.Random(0), 0
    for _ in range(600):
        parts = list(CSV)
        for _ in range(rng.randint(1, 4)):
            parts[rng.randrange(len(parts))] = rng.choice([*',;"\n\0 -.x²1', "", "9" * 25])
        try:
            log = read("".join(parts))
        except InputError as error:
            assert "log.csv" in str(error)
            continue
        loaded += 1
        for symbols, actions in log.episodes:
            assert len(symbols) == len(actions) + 1 and symbols.min() >= 0
            assert all(0 <= action < log.n_actions for action in actions)
    assert 0 < loaded < 600


def write_bag(path, messages, storage):
    rosbag2 = pytest.importorskip("rosbags.rosbag2")
    typesys = pytest.importorskip("rosbags.typesys")
    store, kind = typesys.get_typestore(typesys.Stores.ROS2_JAZZY), "std_msgs/msg/Int32MultiArray"
    layout = store.types["std_msgs/msg/MultiArrayLayout"]([], 0)
    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage]) as writer:
        topics = dict.fromkeys(topic for topic, _ in messages)
        links = {topic: writer.add_connection(topic, kind, typestore=store) for topic in topics}
        for time, (topic, data) in enumerate(messages):
            message = store.types[kind](layout, np.int32(data))
            writer.write(links[topic], time, store.serialize_cdr(message, kind))


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_a_bag_with_repeats_disorder_and_a_second_robot(tmp_path, storage):
    seen = [[8, 1, 9], [8, 0, 7, 55], [8, 2, 7], [8, 2, 7], [1], [3, 0, 9], [3, 1, 9]]
    taken = [[8, 0, 0], [8, 1, 2], [8, 2, 1], [3, 0, 1]]
    messages = [("/a/action", data) for data in taken] + [("/a/observation", data) for data in seen]
    messages += [("/b/action", [1, 0, 0]), ("/b/observation", [1, 0, 0])]
    write_bag(bag := tmp_path / "bag", messages, storage)
    for path in (bag, *bag.iterdir()):
        assert listed(read_log(path, namespace="a").episodes) == EPISODES
    with pytest.raises(InputError, match="--namespace from /a/, /b/"):
        read_log(bag)
    stored = next(bag.glob("bag*"))
    stored.write_bytes(stored.read_bytes()[:300])
    with pytest.raises(InputError, match="not a readable rosbag2"):
        read_log(bag, namespace="a")
