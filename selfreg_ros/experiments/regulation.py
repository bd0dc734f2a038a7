"""Hoshino 4.3: the regulated update against a global update at each step, on one experience."""

from __future__ import annotations

from dataclasses import replace

from selfreg_ros import AgentConfig
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.known_corner import start_in_known_corner
from selfreg_ros.experiments.maze_trials import Task, median_step, spare_states, tally
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Outcome, run_agent

TRIALS = 5
TASKS = (Task("rooms-12x10"), Task("rooms-12x10", noise=0.1))
UPDATES = {
    "regulated": (AgentConfig(), "700 steps"),
    "every step": (AgentConfig(lag=0), "many spare states"),
    "every step, no repair": (AgentConfig(lag=0, repair=False), None),
}


def trial(task: Task, seed: int) -> list[Outcome]:
    """One outcome for each of UPDATES. The first agent acts, and the others repeat its actions."""
    actions: list[int] = []
    agent, simulator = start_in_known_corner(task, seed)
    budget = task.steps_allowed(simulator.world)
    led = run_agent(agent, simulator, budget, on_step=lambda *step: actions.append(step[-1]))
    others = [config for config, _ in UPDATES.values()][1:]
    return [led, *(replay(replace(task, config=config), seed, actions) for config in others)]


def replay(task: Task, seed: int, actions: list[int]) -> Outcome:
    """The same seed and actions make the simulator repeat its noise and slips."""
    agent, simulator = start_in_known_corner(task, seed)

    def recorded(*_: object) -> int:
        return actions[simulator.steps]

    agent.planner.plug_in(recorded, recorded)
    return run_agent(agent, simulator, len(actions), until_done=False)


def benchmark(bench: Bench) -> Result:
    rows = [
        {
            "Case": f"{task.label}: {name}",
            "Exact": tally(outcome.exact for outcome in outcomes),
            "Exact at": median_step(outcome.exact_at for outcome in outcomes),
            "Spare states": spare_states(outcomes),
            "Paper": None if task.noise else paper,
        }
        for task, trials in zip(TASKS, bench.map(trial, TASKS), strict=True)
        for (name, (_, paper)), *outcomes in zip(UPDATES.items(), *trials, strict=True)
    ]
    notes = ["Medians, from a known 6x10 corner until the regulated agent is done."]
    return Result(rows, bars("Case", ["Exact at", "Spare states"], rows), notes)
