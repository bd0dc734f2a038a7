"""A kernel that compiles in the middle of a run would stall a robot."""

import subprocess
import sys

RUN = """
from numba.core.dispatcher import Dispatcher
from selfreg_ros import Agent
from selfreg_ros.warming import warm_up
from selfreg_ros.worlds import Disturbances, Simulator, load_world

worlds = [("warp-6x8", 0.0), ("robot-4x4", 0.0), ("machine-12x3", 0.0), ("maze-5x6", 0.1)]
simulators = [Simulator(load_world(w, 1), 1, Disturbances(share, share)) for w, share in worlds]
warm_up()
compile = Dispatcher.compile
Dispatcher.compile = lambda self, types: print(self.__name__) or compile(self, types)
for simulator in simulators:
    agent = Agent(simulator.n_actions)
    for _ in range(1200):
        simulator.step(agent.step(simulator.symbol))
    agent.graph()
"""


def test_nothing_is_compiled_or_loaded_after_the_warm_up():
    """In a process of its own, where no other test has loaded anything."""
    run = subprocess.run([sys.executable, "-c", RUN], capture_output=True, text=True, check=True)
    assert run.stdout.split() == []
