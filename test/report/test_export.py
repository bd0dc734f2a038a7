import json
import shutil
import subprocess

import pytest

from selfreg_ros import Agent
from selfreg_ros.report.export import to_dot, to_sparse
from selfreg_ros.worlds import Simulator, load_world, run_agent

AWKWARD = 'a "dock"\\N &lt; ]; x -> y \\'


@pytest.fixture(scope="module")
def agent():
    agent = Agent(5)
    run_agent(agent, Simulator(load_world("maze-3x3")))
    agent.name_state(AWKWARD)
    return agent


def test_matrices_hold_the_successors():
    agent = Agent(5)
    run_agent(agent, Simulator(load_world("maze-9x9")), 10)
    graph = agent.graph()
    assert (graph.successors < 0).any()
    for matrix, targets in zip(to_sparse(graph), graph.successors.T, strict=True):
        assert matrix.toarray().tolist() == [[t == s for s in range(len(targets))] for t in targets]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_the_graph_and_names_stay_text(agent):
    ran = subprocess.run(["dot", "-Tjson"], input=to_dot(agent), text=True, capture_output=True)
    drawn, graph = json.loads(ran.stdout), agent.graph()
    ids = [int(node["name"]) for node in drawn["objects"]]
    assert ids == graph.ids.tolist()
    edges = {(e["tail"], int(a), e["head"]) for e in drawn["edges"] for a in e["label"].split(",")}
    assert edges == {(s, a, t) for s, row in enumerate(graph.successors) for a, t in enumerate(row)}
    assert AWKWARD in [op.get("text") for node in drawn["objects"] for op in node["_ldraw_"]]
