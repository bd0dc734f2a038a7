"""The draft for a world without laws of place: a fold of the log, made anew as the log grows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.learning.audit import audit
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.cost import Cost, cost_of
from selfreg_ros.learning.draft import Draft, blank_trail
from selfreg_ros.learning.folding import grow_states
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.nodes import Nodes
from selfreg_ros.learning.reading import read_off
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.learning.seeding import merge_histories, merge_homing, merge_recognised
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOTHING, Belief, Estimate
from selfreg_ros.model.model import Model

WINDOW = 100_000  # steps that a fold reads
FORGIVING = 3.5  # nats that a contradiction costs in a fold that allows for chance
SHAKEN = 0.3  # largest share of the transitions that a fresh start leaves out
RELICS = 64  # states kept of a fold that found no structure


class Form(NamedTuple):
    # States that differ only in what they show are one: the symbol reports the last event.
    siblings: bool = False
    forgiving: bool = False  # a contradiction may be chance


class Seed(NamedTuple):
    symbols: np.ndarray  # (states,)
    families: np.ndarray  # (states,)
    successors: np.ndarray  # (states, actions) NO_STATE wherever the new fold is to decide


class Folded(Draft):
    def __init__(self, n_actions: int) -> None:
        super().__init__(Laws(n_actions), Chart.blank(n_actions), blank_trail(0))
        self.form = Form()
        self.families = NOTHING  # for each state, the number that it shares with its siblings
        self.generation = 0
        self.made_at = 0  # the log's length
        self.news = 0  # steps since then that could change the fold
        self.structureless = False
        self.newness = 0.9

    @classmethod
    def of(cls, log: Log, form: Form | None = None, seed: Seed | None = None) -> Folded:
        """Fold the log, starting from part of an earlier fold if one is given."""
        n_actions, times = log.tallies.shape[1], log.instructive(WINDOW)
        draft, steps = cls(n_actions), log.steps.picked(times)
        draft.form = form = form or draft.form
        penalty = FORGIVING if form.forgiving else np.inf
        nodes = Nodes.chain(steps, log.n_symbols, n_actions, penalty, form.siblings)
        if seed:
            groups = (
                seed.families if form.siblings else np.arange(len(seed.symbols), dtype=np.int32)
            )
            merge_recognised(nodes, steps.actions, seed.symbols, groups, seed.successors)
        merge_homing(nodes, steps.actions)
        merge_histories(nodes, steps.actions)
        grow_states(nodes, steps.actions)
        draft.chart, draft.families, trail, accidents = read_off(nodes, steps, log.n_symbols)
        draft.trail, draft.made_at = blank_trail(log.length), log.length
        for whole, part in zip(draft.trail, trail, strict=True):
            whole[times] = part
        draft.newness = float(nodes.tally["novelty"][0])
        noise = accidents / len(times) if accidents > 2 else 0.0
        draft.laws.priors = draft.laws.priors._replace(n_symbols=log.n_symbols, noise=noise)
        return draft

    @property
    def novelty(self) -> float:
        return self.newness

    def audit(self, log: Log) -> None:
        audit(
            self.chart,
            self.chart.links["target"].copy(),
            np.ones(self.chart.size, bool),
            log.steps,
            self.full_trail(log.length),
        )

    def cost(self, log: Log, times: np.ndarray, gains: np.ndarray) -> Cost:
        """Siblings share their transitions, and so pay for them once."""
        trail, priors = self.full_trail(log.length), self.laws.priors
        trail = Trail(
            np.append(self.families, np.int32(NO_STATE))[trail.states[times]], trail.marks[times]
        )
        priors = priors._replace(n_symbols=1) if self.form.siblings else priors
        return cost_of(self.chart, priors, log.steps.picked(times), trail, gains)

    def solid(self, rng: np.random.Generator | None = None) -> Seed:
        """The tried transitions or, given `rng`, a random share of the best tried."""
        links = self.chart.links
        tries = np.zeros(links.shape)
        np.add.at(tries, self.families, links["tries"])
        kept = tries > 0
        if rng:
            kept = tries >= rng.integers(1, 5)
            kept &= rng.random(kept.shape) > rng.uniform(0.0, SHAKEN)
        successors = np.where(kept[self.families], links["target"], np.int32(NO_STATE))
        return Seed(self.chart.cells["symbol"].copy(), self.families, successors)

    def give_up(self) -> None:
        """Keep only the most visited states, so that noise cannot grow the model."""
        kept = np.sort(np.argsort(-self.chart.cells["votes"], kind="stable")[:RELICS])
        number = np.full(self.chart.size, NO_STATE, np.int32)
        number[kept] = np.arange(len(kept))
        self.chart, self.structureless = self.chart.renumbered(kept, number), True
        self.trail.states[:] = np.append(number, NO_STATE)[self.trail.states]
        self.families = np.unique(self.families[kept], return_inverse=True)[1].astype(np.int32)

    def absorb(self, log: Log, estimate: Estimate, model: Model) -> bool:
        time = log.length - 1
        self._extend_trail(log.length)
        if estimate.known:
            self.trail.states[time] = estimate.belief.rows[0]
        action, news = log.actions[time], not estimate.known
        if model.known and action != NO_ACTION:
            link = self.chart.links[model.row, action]
            news |= not link["checked"] or link["trust"] < 1.0
            link["tries"] += 1
            link["lookalike"] = NO_STATE
            rows = [model.row]
            if link["wanted"]:
                rows = np.flatnonzero(self.families == self.families[model.row]).tolist()
                self.chart.links["wanted"][rows, action] = 0
            self.stale += rows
        self.news += news
        return estimate.surprised

    def whereabouts(self, log: Log, estimate: Estimate) -> tuple[Belief, bool, np.ndarray]:
        return estimate.belief, estimate.known, NOTHING
