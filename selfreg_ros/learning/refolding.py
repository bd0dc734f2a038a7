"""A short search for a better fold: the old one carried on, other forms, and shaken copies."""

from __future__ import annotations

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.learning.folded import WINDOW, Folded, Form
from selfreg_ros.learning.log import Log

FOLDED = 20_000  # steps that the further attempts may read in all
SHORT = 50  # steps of the log for each attempt
UNEXPLAINED = 0.7  # nats against each step that a fold leaves without a state
FORGIVING_HANDICAP = 1.25, 40.0  # a factor and nats; a rare state must not pass for an accident
NO_STRUCTURE_AFTER = 2000  # steps


def refold(log: Log, config: AgentConfig, current: Folded, accidents: float) -> Folded:
    """Contradictions may be put down to chance if they are at least `accidents` of the steps."""
    times = log.instructive(WINDOW)
    steps = log.steps.picked(times)
    gains, rng = steps.surprisals(), np.random.default_rng(current.generation)

    def score(draft: Folded) -> float:
        cost = draft.cost(log, times, gains)
        nats = cost.nats + UNEXPLAINED * (1 - cost.explained) * len(times)
        if draft.form.forgiving and np.count_nonzero(draft.trail.marks) < accidents * len(times):
            return np.inf
        factor, handicap = FORGIVING_HANDICAP if draft.form.forgiving else (1.0, 0.0)
        return factor * nats + handicap

    best = Folded.of(log, current.form, current.solid())
    if (least := score(best)) == np.inf:
        best = Folded.of(log, Form(current.form.siblings))
        least = score(best)
    # A very short log has too little in it to be worth a search.
    attempts = range(min(config.refolds, FOLDED // len(times) + 1, len(times) // SHORT))
    for turn in (current.generation * len(attempts) + attempt for attempt in attempts):
        form = best.form
        if turn % 7 in (1, 4) and config.siblings:
            form = Form(not form.siblings, form.forgiving)
        elif turn % 7 == 5 and accidents < 1:
            form = Form(form.siblings, not form.forgiving)
        other = Folded.of(log, form, None if turn % 7 in (0, 1) else best.solid(rng))
        if (nats := score(other)) < least:
            best, least = other, nats
    best.generation = current.generation + 1
    if len(times) > NO_STRUCTURE_AFTER:
        guessing = -np.log(np.bincount(steps.symbols)[steps.symbols] / len(times)).sum()
        if best.cost(log, times, gains).nats > 0.95 * guessing > 100:
            best.give_up()
    best.audit(log)
    return best
