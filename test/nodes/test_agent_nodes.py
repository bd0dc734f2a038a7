import json

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")

from std_msgs.msg import Bool, Float64, Float64MultiArray, Int32, Int32MultiArray, String

from selfreg_ros import Agent
from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.probe import AGENT_NODES
from selfreg_ros.nodes.processes import stop_all
from selfreg_ros.nodes.tables import Chart
from selfreg_ros.storage import load_learner
from selfreg_ros.warming import warm_up
from selfreg_ros.worlds import (
    Disturbances,
    Simulator,
    distances_from,
    is_exact,
    load_world,
    run_agent,
)


@pytest.fixture(autouse=True, scope="module")
def compiled():
    warm_up()


def actions_of_agent(simulator, seed, steps):
    agent, actions = Agent(simulator.n_actions, seed), []
    while len(actions) < steps:
        action = agent.step(simulator.symbol)
        if agent.done:
            break
        actions.append(action)
        simulator.step(action)
    return actions


@pytest.mark.parametrize(
    ("order", "noise"),
    [
        (("world", "learner", "estimator", "planner"), 0.0),
        (("planner", "estimator", "world", "learner"), 0.1),
    ],
)
def test_nodes_started_in_any_order_choose_what_agent_chooses(ros, tmp_path, order, noise):
    simulator = Simulator(load_world("maze-5x6", 4), 4, Disturbances(noise=noise))
    expected = actions_of_agent(simulator, 4, 400)
    actions, path = ros.listen("action"), tmp_path / "model.npz"
    own = {
        "world": {"world": "maze-5x6", "noise": noise, "rate": 500},
        "learner": {"n_actions": 5, "model_path": path},
    }
    for module in order:
        node = ros.start(module, seed=4, **own.get(module, {"n_actions": 5}))
        ros.wait_for_log(node, "ready")
    ros.wait_until(lambda: actions and actions[-1][1] >= len(expected) - 1)
    assert stop_all(ros.processes) == [0] * 4
    # The probe may be matched late and miss steps; the learner's log has them all.
    logged, _ = load_learner(path).experience()
    assert logged[1 : len(expected)].tolist() == expected[:-1]
    assert all(action == expected[step] for _, step, action in actions if step < len(expected))
    assert not any("Traceback" in node.output for node in ros.processes)


def test_repeats_junk_extra_integers_and_new_episodes_from_a_users_world(ros):
    actions = ros.listen("action")
    estimator, learner, planner = (ros.start(m, n_actions=5, seed=1) for m in AGENT_NODES)
    ros.wait_for_log(estimator, "waiting for the world")
    simulator, agent = Simulator(load_world("maze-4x4").disguised(1)), Agent(5, 1)
    expected = []
    for episode in (9, 3):
        for step in range(30):
            for data in ([], [episode, step], [episode, step, -4], [episode, -1, 0]):
                ros.publish("observation", data if step == 5 else [episode, step, simulator.symbol])
            ros.publish("observation", [episode, step, simulator.symbol, 77, -1])
            ros.publish("observation", [9, 0, 123])
            expected.append([episode, step, agent.step(simulator.symbol)])
            ros.wait_until(lambda: len(actions) >= len(expected))
            simulator.step(actions[-1][2])
        for topic in ("estimate", "update", "choice", "heard"):
            ros.publish(f"selfreg/{topic}", [1, 2, 3])
        ros.publish("selfreg/update", [1, 0, 1, 5, 0, 0, 8, 8])
        simulator.kidnap()
        agent.new_episode()
    assert actions == expected
    for node in (estimator, learner, planner):
        ros.wait_for_log(node, "dropped a message")

    # A restarted estimator is sent the world's old messages too, and must not learn them again.
    counts = ros.listen("step_count", Int32)
    for step in range(30, 42):
        if step == 41:
            estimator.kill()
        ros.publish("observation", [3, step, simulator.symbol])
        if step == 41:
            estimator.start()
        ros.wait_until(lambda step=step: actions[-1][:2] == [3, step])
        simulator.step(actions[-1][2])
    ros.wait_until(lambda: counts and counts[-1].data >= 72)
    assert counts[-1].data == len(actions) == 72

    learner.kill()
    learner.start()  # with no model file, it begins anew
    ros.wait_until(lambda: counts[-1].data == 1)
    ros.publish("observation", [3, 42, simulator.symbol])
    ros.wait_until(lambda: counts[-1].data == 2 and len(actions) == 73)


def test_a_stored_model_is_used_for_names_goals_and_cancelling(ros, tmp_path):
    world, path = load_world("maze-4x5", 1), tmp_path / "model.npz"
    simulator, agent = Simulator(world), Agent(5)
    assert run_agent(agent, simulator).exact
    dock = simulator.state
    agent.step(simulator.symbol)
    agent.name_state("dock")
    agent.save(path)
    twin = Agent.around(load_learner(path))
    simulator.kidnap(int(distances_from(world, dock).argmax()))

    kinds = {"known": Bool, "done": Bool, "entropy": Float64, "state": Int32, "state_count": Int32}
    heard = {topic: ros.listen(topic, kind) for topic, kind in kinds.items()}
    names, statuses = ros.listen("names", String), ros.listen("goal_status", String)
    charts, actions = ros.listen("graph", Float64MultiArray), ros.listen("action")
    estimator = ros.start("estimator", n_actions=5)
    planner = ros.start("planner", n_actions=5)
    learner = ros.start("learner", n_actions=5, model_path=path)
    observations = ros.node.create_publisher(Int32MultiArray, "observation", latched())
    symbols = [simulator.symbol]
    observations.publish(Int32MultiArray(data=[0, 0, simulator.symbol]))

    def drive_until(condition):
        def drive():
            if len(actions) > simulator.steps - first:
                symbols.append(simulator.step(actions[-1][2]))
                observations.publish(Int32MultiArray(data=[0, len(symbols) - 1, symbols[-1]]))
            return condition()

        ros.wait_until(drive)

    def outcome(goal, state):
        last = json.loads(statuses[-1].data) if statuses else {}
        return (last.get("goal"), last.get("state")) == (goal, state)

    first = simulator.steps
    drive_until(lambda: "waiting for a goal" in estimator.output)
    ros.wait_until(lambda: all(heard.values()))
    now = {topic: messages[-1].data for topic, messages in heard.items()}
    assert (now["known"], now["done"], now["state_count"]) == (True, True, 20)
    assert 0 <= now["entropy"] < 0.3
    for (_, _, action), symbol in zip([(0, 0, -1), *actions], symbols, strict=True):
        twin.observe(action, symbol)
    assert (now["entropy"], now["state"]) == (pytest.approx(twin.status.entropy), twin.status.state)
    assert is_exact(Chart.unpack(ros.wait_until(lambda: charts)[-1]), world)

    corner = simulator.state
    ros.publish("name_state", String(data=" Küche "))
    ros.wait_until(lambda: names and json.loads(names[-1].data).get("Küche") == now["state"])
    for goal in ("attic", "12345"):
        ros.publish("goal", String(data=goal))
        ros.wait_until(lambda goal=goal: outcome(goal, "unknown"))
    for goal, target in (("dock", dock), (str(now["state"]), corner)):
        shortest, began = distances_from(world, simulator.state)[target], simulator.steps
        ros.publish("goal", String(data=goal))
        drive_until(lambda goal=goal: outcome(goal, "reached"))
        assert (simulator.state, simulator.steps - began) == (target, shortest)

    ros.publish("goal", String(data="dock"))
    ros.wait_until(lambda: outcome("dock", "active"))
    assert json.loads(statuses[-1].data)["steps_left"] == distances_from(world, corner)[dock]
    ros.wait_until(lambda: len(actions) > simulator.steps - first)
    sent = len(actions)
    planner.kill()
    planner.start()
    target = str(json.loads(names[-1].data)["dock"])
    ros.wait_until(lambda: outcome(target, "active") and len(actions) > sent)
    assert actions[-1] == actions[-2]
    ros.call("cancel_goal")  # a new client may hear only the answer to a repeat
    ros.wait_until(lambda: outcome(target, "cancelled"))
    assert not ros.call("cancel_goal").success
    ros.publish("goal", String(data="dock"))
    ros.wait_until(lambda: outcome("dock", "active"))
    assert ros.call("cancel_goal").success

    assert ros.call("save").success
    assert learner.stop() == 0
    assert set(Agent.load(path).names) == {"dock", "Küche"}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("fault", ["foreign", "actions"])
def test_an_unusable_model_file_is_refused_and_kept(ros, tmp_path, fault):
    path = tmp_path / "model.npz"
    if fault == "foreign":
        path.write_text("my thesis")
    else:
        Agent(3).save(path)
    before = path.read_bytes()
    learner = ros.start("learner", n_actions=5, model_path=path)
    assert learner.wait() == 2
    (line,) = learner.output.splitlines()
    assert str(path) in line
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
