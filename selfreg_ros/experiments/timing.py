"""Processor time and memory, for the speed benchmarks."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.worlds import Simulator

ENOUGH_SECONDS = 0.1  # of repetitions, for a mean that the clock's cost does not blur


def seconds_each(call: Callable[[], object]) -> float:
    """The mean time of a call, after one that may load or compile something."""
    call()
    calls, began = 0, time.process_time()
    while (spent := time.process_time() - began) < ENOUGH_SECONDS:
        call()
        calls += 1
    return spent / calls


def step_times(agent: Agent, simulator: Simulator, limit: int) -> np.ndarray:
    """Seconds in each `agent.step`, until the agent is done."""
    times = np.empty(limit)
    for step in range(limit):
        began = time.process_time()
        action = agent.step(simulator.symbol)
        times[step] = time.process_time() - began
        simulator.step(action)
        if agent.done:
            return times[: step + 1]
    return times


def peak_megabytes() -> float:
    """Of this process, on Linux. `getrusage` would include the process that started it."""
    status = Path("/proc/self/status")
    if not status.exists():
        return np.nan
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
