import re
from pathlib import Path

import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.experiments.pong_players import TruePhysics, play
from selfreg_ros.predictors import PredictiveLearner
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter
from selfreg_ros.predictors.task_model import HORIZON
from selfreg_ros.worlds import paddle


@pytest.fixture(scope="module")
def trained():
    learner = PredictiveLearner(PaddleAdapter())
    play(learner, "normal", 300, seed=0)
    return learner


@pytest.mark.parametrize("find_inputs", [False, True])
def test_predictors_carry_over_and_only_the_collision_is_added(find_inputs):
    learner = PredictiveLearner(PaddleAdapter(find_inputs=find_inputs), seed=1)
    world = learner.model.banks["world"]
    play(learner, "normal", 600, seed=1)
    first = {pair: pair.predictor for pair in world.pairs}
    assert len(first) == 4  # flight, side walls, ceiling, corners
    for task in ("two-balls", "changed-walls", "normal"):
        returned, best = (play(player, task, 300, seed=2) for player in (learner, TruePhysics()))
        assert returned.sum() >= 0.95 * best.sum()
        assert returned[:50].sum() >= 0.8 * best[:50].sum()
    assert all(pair in world.pairs and pair.predictor is first[pair] for pair in first)
    (collision,) = (pair for pair in world.pairs if pair not in first)
    assert world.names_of(collision.predictor) == ["vx", "vy", "other_vx", "other_vy"]
    assert "ball" in world.names_of(collision.selector)


def test_the_forecast_is_the_true_path_in_a_court_never_seen(trained):
    for seed in range(10):
        game = paddle.PaddleGame("changed-walls", seed)
        trained.new_task()
        trained.step(game.observe())
        path = [tuple(game.balls)]
        while not paddle.lands(path[-1][0]):
            path.append(tuple(paddle.fly(1, path[-1])))
        assert trained.predicted_path() == path[:HORIZON]
        if len(path) <= HORIZON:
            assert abs(trained.goal.position - path[-1][0][0]) <= 1


def test_with_no_reward_within_the_horizon_it_falls_back_to_plain_td():
    learner = PredictiveLearner(PaddleAdapter())
    for _ in range(3):
        learner.step((4, 0, 20, 10, 0, 0))
    assert learner.goal is None and len(learner.predicted_path()) == HORIZON
    assert not learner.table.values.any()
    learner.step((4, 0, 20, 10, 0, 0), reward=1)
    assert learner.table.values[20 // 3, 4 // 3] > 0


def test_a_new_task_resets_the_values_and_a_new_episode_does_not(trained):
    play(trained, "normal", 3, seed=0)
    laws = trained.laws()
    trained.new_episode()
    assert trained.table.values.any()
    trained.new_task()
    assert not trained.table.values.any() and not trained.table.preferences.any()
    assert trained.laws() == laws


def test_bad_positions_and_rewards_are_refused():
    learner = PredictiveLearner(PaddleAdapter())
    with pytest.raises(InputError, match="position 30"):
        learner.step((30, 0, 1, 1, 2, 1))
    with pytest.raises(InputError, match="whole numbers"):
        learner.step((3, 0, 1, 1, 2, 1), 0.5)


def test_the_manuals_second_task(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "predictors.md").read_text("utf-8")
    (code,) = (c for c in re.findall(r"```python\n(.*?)```", page, re.S) if "class Orchard" in c)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["harvest"](names["learner"], wind=70, apples=50) == 50
    assert len(names["learner"].model.banks["world"].pairs) == 2
