from argparse import Namespace

import numpy as np
import pytest

from selfreg_ros.experiments import Bench, pong
from selfreg_ros.experiments.pong_players import BallFollower, ModelFree, TruePhysics, play
from selfreg_ros.report.charts import save_figure
from selfreg_ros.worlds.paddle import TASKS


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([1] * 100, 1),
        ([0] * 7 + [1] * 93, 8),
        ([0] * 5 + [1] * 10 + [0] * 5 + [1] * 80, 21),  # a lucky streak
        ([0] * 3 + [1] * 50 + [0] + [1] * 46, 4),  # one late miss
        ([0.8] * 100, np.inf),
    ],
)
def test_rallies_to_recover(rates, expected):
    assert pong.rallies_to_recover(np.array(rates), np.ones(100)) == expected


@pytest.mark.parametrize("task", TASKS)
def test_following_the_ball_is_not_enough(task):
    assert play(BallFollower(), task, 300, 0).mean() < 0.7
    assert play(TruePhysics(), task, 300, 0).mean() > (0.999 if task == "normal" else 0.8)


def test_the_model_free_player_learns():
    returned = play(ModelFree(0), "normal", 2500, 0)
    assert returned[:100].mean() < 0.4 and returned[-500:].mean() > 0.6


def test_a_short_run_gives_the_table_and_the_figure(tmp_path):
    result = pong.benchmark(Bench(trials=1, options=Namespace(rallies=200)))
    rallies = {(row["Task"], row["Player"]): row["Rallies to 90%"] for row in result.rows}
    assert len(rallies) == 24
    assert 2 * rallies["changed-walls", pong.OURS] <= rallies["changed-walls", pong.WIPED]
    assert rallies["normal", pong.MODEL_FREE] == np.inf
    save_figure(tmp_path / "pong.png", result.draw)
    assert (tmp_path / "pong.png").read_bytes().startswith(b"\x89PNG")
