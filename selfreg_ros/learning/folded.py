"""The draft for a world without laws of place: a fold of the log, made anew as the log grows."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.audit import audit
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import JUMPED, SECOND, SLIPPED
from selfreg_ros.learning.draft import Draft, blank_trail
from selfreg_ros.learning.folding import grow_states
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log, Steps
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, Nodes
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.learning.seeding import merge_histories, merge_homing, merge_recognised
from selfreg_ros.learning.siblings import consult_siblings
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOTHING, Belief, Estimate
from selfreg_ros.model.model import Model

WINDOW = 100_000  # steps that a fold reads
FORGIVING = 3.5  # nats that a contradiction costs in a fold that allows for chance
TRUSTED = 2.5  # log odds at which a transition's target needs no more tries
UNTRIED_TRUST = 0.2  # in what siblings say of a transition that was never tried
ENOUGH_TRIES = 2  # after which a doubtful one is left to the audit
CHANCE_SHARE = 0.15  # of a transition's tries; a rarer second outcome is taken for an accident
SHAKEN = 0.3  # largest share of the transitions that a fresh start leaves out
RELICS = 64  # states kept of a fold that found no structure


class Folded(Draft):
    def __init__(self, n_actions: int, forgiving: bool = False) -> None:
        super().__init__(Laws(n_actions), Chart.blank(n_actions), blank_trail(0))
        self.forgiving = forgiving
        self.made_at = 0  # the log's length
        self.news = 0  # steps since then that could change the fold
        self.structureless = False
        self.newness = 0.9

    @classmethod
    def of(
        cls, log: Log, forgiving: bool = False, seed: tuple[np.ndarray, np.ndarray] | None = None
    ) -> Folded:
        """Fold the log, starting from the `solid` part of an earlier fold if one is given."""
        n_actions = log.tallies.shape[1]
        draft, times = cls(n_actions, forgiving), log.instructive(WINDOW)
        steps = log.steps.picked(times)
        nodes = Nodes.chain(
            steps, steps.surprisals(), n_actions, FORGIVING if forgiving else np.inf
        )
        if seed:
            merge_recognised(nodes, steps.actions, *seed)
        merge_homing(nodes, steps.actions)
        merge_histories(nodes, steps.actions)
        grow_states(nodes, steps.actions)
        tally, trail = nodes.tally[0], blank_trail(len(times))
        draft.chart, draft.newness = (
            Chart.blank(n_actions, tally["states"]),
            float(tally["novelty"]),
        )
        accidents = _read_off(nodes, steps, draft.chart, trail, log.n_symbols)
        draft.trail, draft.made_at = blank_trail(log.length), log.length
        for whole, part in zip(draft.trail, trail, strict=True):
            whole[times] = part
        noise = accidents / len(times) if accidents > 2 else 0.0
        draft.laws.priors = draft.laws.priors._replace(n_symbols=log.n_symbols, noise=noise)
        audit(draft.chart, draft.chart.links["target"].copy(), steps, trail)
        return draft

    @property
    def novelty(self) -> float:
        return self.newness

    def solid(self, rng: np.random.Generator | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The symbols and the tried transitions; given `rng`, a random share of the best tried."""
        links = self.chart.links
        kept = links["tries"] > 0
        if rng:
            kept = links["tries"] >= rng.integers(1, 5)
            kept &= rng.random(kept.shape) > rng.uniform(0.0, SHAKEN)
            kept &= (links["checked"] > 0) | (rng.random() < 0.5)
        return self.chart.cells["symbol"].copy(), np.where(
            kept, links["target"], np.int32(NO_STATE)
        )

    def give_up(self) -> None:
        """Keep only the most visited states, so that noise cannot grow the model."""
        kept = np.sort(np.argsort(-self.chart.cells["votes"], kind="stable")[:RELICS])
        number = np.full(self.chart.size, NO_STATE, np.int32)
        number[kept] = np.arange(len(kept))
        self.chart, self.structureless = self.chart.renumbered(kept, number), True
        self.trail.states[:] = np.append(number, NO_STATE)[self.trail.states]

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
            link["wanted"], link["lookalike"] = 0, NO_STATE
            self.stale.append(model.row)
        self.news += news
        return estimate.surprised

    def whereabouts(self, log: Log, estimate: Estimate) -> tuple[Belief, bool, np.ndarray]:
        return estimate.belief, estimate.known, NOTHING


@kernel
def _read_off(nodes: Nodes, steps: Steps, chart: Chart, trail: Trail, n_symbols: int) -> int:
    """Fill the chart and the trail. Returns how many steps contradict the chart."""
    each, accidents = nodes.each, 0
    for state in range(len(chart.cells)):
        node = nodes.states[state]
        chart.cells[state].symbol, chart.cells[state].votes = each[node].symbol, each[node].weight
        for action, child in enumerate(nodes.children[node]):
            link, odds = chart.links[state, action], np.inf
            if child == NONE:
                if consult_siblings(nodes, state, action) < 0.5:
                    link.target, link.trust = np.argmax(nodes.shares), UNTRIED_TRUST
                continue
            while each[child].state == NONE and each[child].parent != child:
                odds, child = min(odds, each[child].odds), each[child].parent
            if each[child].state == NONE:
                odds, child = min(each[child].odds, 0.0), each[child].guess
            link.target = NO_STATE if child == NONE else each[child].state
            link.wanted = odds < TRUSTED
            if link.wanted:  # the filter spreads the rest over all states, whatever they show
                link.trust = 1.0 / (1.0 + n_symbols * np.exp(-max(odds, -20.0)))
    for time in range(len(each)):
        state = trail.states[time] = each[root(each.parent, time)].state
        action = steps.actions[time]
        source = NO_STATE if action == NO_ACTION else trail.states[time - 1]
        if source == NO_STATE:
            continue
        link = chart.links[source, action]
        if link.target == NO_STATE or link.target == state or (state == NO_STATE and link.wanted):
            link.tries += 1
        else:
            accidents += 1
            trail.marks[time] = SLIPPED if state == source else JUMPED
            if state != NO_STATE and state != source:
                link.other_tries += 1 if link.other == state else -1
                if link.other_tries <= 0:
                    link.other, link.other_tries = state, 1
    for link in chart.links.ravel():
        if link.other_tries > max(2.0, CHANCE_SHARE * (link.tries + link.other_tries)):
            link.switches, accidents = link.other_tries, accidents - link.other_tries
        if link.tries >= ENOUGH_TRIES and link.trust > 1.0 / (1.0 + n_symbols):
            link.wanted, link.trust = 0, 1.0
    for time in range(1, len(each)):
        if trail.marks[time] and chart.links[trail.states[time - 1], steps.actions[time]].switches:
            trail.marks[time] = SECOND
    return accidents
