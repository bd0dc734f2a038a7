"""The draft for a world with laws of place: rivals extend the chart, and reviews repair it."""

from __future__ import annotations

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.jit import kernel, widen
from selfreg_ros.learning.anchoring import anchor, find_periods, spanning_forest
from selfreg_ros.learning.chart import CHANCE_SHARE, CHANCE_SWITCHES, Chart
from selfreg_ros.learning.commit import NOISY, SECOND, UPSET
from selfreg_ros.learning.contradictions import (
    BROKE,
    HELD,
    Contradiction,
    clear_doubts,
    contradictions,
    retrace,
)
from selfreg_ros.learning.draft import Draft, blank_trail
from selfreg_ros.learning.flaws import TROUBLED, surroundings, troubled
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.merging import find_double, find_twin, zip_together
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.questions import consult
from selfreg_ros.learning.redirecting import redirect
from selfreg_ros.learning.rivals import (
    VIGILANCE,
    Rivals,
    advance,
    commit_oldest,
    rewind,
    room_for_offers,
)
from selfreg_ros.learning.runs import MISTIMED, judge_stalls
from selfreg_ros.learning.splitting import branch_off
from selfreg_ros.learning.stretching import is_corridor, shrink, stretch
from selfreg_ros.learning.walls import OVERTURNED
from selfreg_ros.learning.witnesses import count_witnesses
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOTHING, Belief, Estimate
from selfreg_ros.model.model import Model

SURE_ENOUGH = 0.55  # belief in one state at which the agent acts on it
HINDSIGHT = 8  # steps after a surprise from which the rivals' account of it is believed
DECIDED = 1e-3  # weight of all other rivals, beside the best, at which that account is committed
MOST_MERGES = 8  # in one step; the next review finds the rest
FOLLOWED = 0.9  # share of the moves; the others begin an episode, or were forgotten
SWEPT = 150  # states from which a finished draft is searched for twins


class Charted(Draft):
    def __init__(self, laws: Laws, log: Log, config: AgentConfig) -> None:
        super().__init__(laws, Chart.blank(log.tallies.shape[1]), blank_trail(0))
        self.rivals = Rivals.blank(config.rivals, config.lag)
        self.overturned = False  # a law that shaped the chart has fallen
        laws.refit(log)

    @property
    def path(self) -> np.ndarray:
        return self.rivals.best

    @property
    def cursor(self) -> int:
        """How much of the log has been explained."""
        return self.rivals.progress.item(0)[3]

    @property
    def committed(self) -> np.ndarray:
        """The state of each step that is no longer open to revision."""
        return self.trail.states[: self.cursor - len(self.path) + 1]

    def advance(self, log: Log, until: int) -> None:
        self.chart = self.chart.with_room(until - self.cursor + self.rivals.lag + 2)
        self._extend_trail(until)
        offers = room_for_offers(self.rivals.heads.shape[1])
        advance(self.chart, self.laws.priors, self.rivals, log.steps, self.trail, offers, until)

    def absorb(self, log: Log, estimate: Estimate, model: Model) -> bool:
        found = self.laws.follow(log)
        if found:
            self.overturned |= bool(found & OVERTURNED)
            shown = self.chart.cells["symbol"][: self.chart.size]
            latest = log.symbols[max(0, log.length - 2) : log.length]
            self.stale += np.flatnonzero((shown == latest[0]) | (shown == latest[-1])).tolist()
        self.advance(log, log.length)
        side, count, base, _, _, surprised_at, _ = self.rivals.progress.item(0)
        if self.laws.priors.noise:
            # A burst of noise raises the alarm too; only what follows tells the two apart.
            return surprised_at == log.length - HINDSIGHT and bool(
                (self.path["marks"] & UPSET).any()
            )
        if base < surprised_at <= log.length - HINDSIGHT:
            # Retries come soon, and the rivals must know by then what is being retried.
            weights = self.rivals.heads["weight"][side, :count]
            if weights[1:].sum() < DECIDED * weights[0]:
                self.settle(log, surprised_at - base)
        return surprised_at == log.length - 1 or (surprised_at >= 0 and self._relapsed(log))

    def _relapsed(self, log: Log) -> bool:
        """Whether an outcome that was taken for an accident has come again."""
        path = self.path
        if len(path) < 2 or not path["marks"][-1] & SECOND:
            return False
        link = self.chart.links[path["state"][-2], log.actions[log.length - 1]]
        return bool(
            link["switches"] < CHANCE_SWITCHES or link["other_tries"] < CHANCE_SHARE * link["tries"]
        )

    def whereabouts(self, log: Log, estimate: Estimate) -> tuple[Belief, bool, np.ndarray]:
        rows, weights, question = consult(self.chart, self.laws.priors, self.rivals, log.actions)
        # A doubt among many charted states is left to the planner, which weighs them all at once.
        if weights[0] < SURE_ENOUGH and (old := (rows[1:4] < self.chart.size).sum()):
            return Belief(rows, weights), False, NOTHING if old == 3 else question
        known = len(question) == 0
        return Belief(rows, weights), known, question

    def second_look(self, model: Model) -> int:
        """Under noise, after a strange symbol or alarm, an action that stays; or NO_ACTION."""
        step, (*_, cursor, _, surprised_at, _) = self.path[-1], self.rivals.progress.item(0)
        state, alarmed = step["state"], surprised_at == cursor - 1 and self.laws.priors.noise
        if not (step["marks"] & NOISY or alarmed) or state >= model.outlook.size:
            return NO_ACTION
        stays = np.flatnonzero(model.targets[state, :, 0] == state)
        return int(stays[0]) if len(stays) else NO_ACTION

    def keep_steps(self, times: np.ndarray, old_length: int) -> None:
        super().keep_steps(times, old_length)
        for name in ("base", "cursor", "wide_until", "surprised_at"):
            self.rivals.progress[name] -= old_length - len(times)

    def refit(self, log: Log, recount: bool = True) -> None:
        """Judge the laws again. Under noise the chart's cleaned symbols have a say in that."""
        if self.laws.priors.noise and recount:
            priors = self.laws.priors
            firm = count_witnesses(self.chart, priors, log.steps, self.committed)
            new, old = ((each["alike"] + each["unlike"]).sum() for each in (firm, priors.firm))
            if new > 0.8 * old:
                self.laws.priors = priors._replace(firm=firm)
        self.overturned |= bool(self.laws.refit(log) & OVERTURNED)

    def settle(self, log: Log, steps: int | None = None) -> None:
        """Commit the best rival's open steps, or the oldest of them."""
        for _ in range(len(self.path) - 1 if steps is None else steps):
            commit_oldest(self.chart, self.laws.priors, self.rivals, log.steps, self.trail)
        self.all_stale = True  # the best rival may be new, and its steps never published

    def reanchor(self, log: Log) -> None:
        """Work out the poses outward from the agent, and explain the open steps again."""
        states = self.path["state"]
        states = states[(states != NO_STATE) & (states < self.chart.size)]
        if len(states):
            priors = self.laws.priors
            forest = spanning_forest(self.chart, priors, int(states[-1]))
            anchor(self.chart, priors, forest)
            self.chart = self.chart.indexed(forest[:, 0].copy())
            find_periods(self.chart, priors)
            rewind(self.chart, self.rivals)
            self.advance(log, log.length)
            self.all_stale = True

    def merge(self, log: Log, state: int, twin: int) -> np.ndarray:
        """Merge two states, and the doubles that this shows. Returns each old state's number."""
        self.settle(log)
        self.chart.totals["seams"] += 1
        numbers = np.arange(self.chart.size, dtype=np.int32)
        for _ in range(MOST_MERGES):
            survivors = zip_together(self.chart, self.laws.priors, state, twin)
            numbers = self._keep_survivors(log, survivors)[numbers]
            state, twin = find_double(self.chart, self.laws.priors)
            if twin == NO_STATE:
                break
        return numbers

    def merge_doubles(self, log: Log) -> np.ndarray | None:
        state, twin = find_double(self.chart, self.laws.priors)
        return None if twin == NO_STATE else self.merge(log, state, twin)

    def merge_any(self, log: Log) -> bool:
        """With the whole log charted, it can veto what would have looked like one place."""
        state, twin = _any_twins(self.chart, self.laws.priors)
        if twin != NO_STATE:
            self.merge(log, state, twin)
        return twin != NO_STATE

    def relearn_trouble(self, log: Log) -> np.ndarray:
        """Forget the places that keep going wrong. Returns each old state's new number."""
        self.settle(log)
        return self.forget(log, surroundings(self.chart, troubled(self.chart, self.laws.priors)))

    def mend_run(self, log: Log) -> np.ndarray | None:
        """Correct the length of a corridor. Any other run of a wrong length is marked troubled."""
        targets, timing = self.chart.links["target"], self.timing(log)
        stalling = judge_stalls(self.chart, timing, self.laws.priors.slip)
        faults = [(state, action, self.lengthen) for state, action in np.argwhere(stalling)]
        for wrong, mend in ((timing.short, self.lengthen), (timing.long, self.shorten)):
            entries = np.argwhere(wrong > MISTIMED)
            faults += [(targets[entry, action], action, mend) for entry, action in entries]
        for state, action, mend in faults:
            if (number := mend(log, int(state), int(action))) is not None:
                return number
            self.chart.cells["trouble"][state] = TROUBLED
        return None

    def lengthen(self, log: Log, state: int, action: int) -> np.ndarray | None:
        """Add a state after this one, if it is in a corridor."""
        if not is_corridor(self.chart, self.laws, state, action):
            return None
        self.settle(log)
        self.chart = self.chart.with_room(1)
        stretch(self.chart, self.laws, state, action)
        self.chart.totals["seams"] += 1
        every = np.arange(self.chart.size, dtype=np.int32)
        return self._renumber(log, every, every)[:-1]

    def shorten(self, log: Log, state: int, action: int) -> np.ndarray | None:
        """Make one state of this and the next, if they are look-alikes in a corridor."""
        self.settle(log)
        gone = shrink(self.chart, self.laws, state, action)
        if gone == NO_STATE:
            return None
        self.chart.totals["seams"] += 1
        survivors = np.arange(self.chart.size)
        survivors[gone] = state
        return self._keep_survivors(log, survivors)

    def contradictions(self, log: Log) -> list[Contradiction]:
        return contradictions(self.chart, self.laws.blocked, log.steps, self.committed)

    def fits(self, log: Log) -> bool:
        """Whether the chart as it is now contradicts no step of the log, and follows nearly all."""
        results = retrace(self.chart, self.laws.blocked, log.steps, self.committed)[1]["result"]
        return bool(len(results) and BROKE not in results and np.mean(results == HELD) > FOLLOWED)

    def split(self, log: Log) -> np.ndarray | None:
        """Part two places that a way confuses, if the log proves that there are any."""
        if not any(found.certain for found in self.contradictions(log)):
            return None
        self.settle(log)
        size, found = self.chart.size, [each for each in self.contradictions(log) if each.certain]
        if not found:
            return None
        way = found[0].way[found[0].astray :]
        clear_doubts(self.chart, way)
        if not redirect(self.chart, self.laws.blocked, log.steps, self.committed, way):
            self.chart = self.chart.with_room(len(way))
            end = self.retraced(log)[way["time"][-1]]
            branch_off(self.chart, self.laws.priors, way, int(end))
        self.chart.totals["seams"] += 1
        rows = self.retraced(log)
        self.committed[rows != NO_STATE] = rows[rows != NO_STATE]
        self.path["state"] = self.committed[-1]
        every = np.arange(self.chart.size, dtype=np.int32)
        return self._renumber(log, every, every)[:size]

    def retraced(self, log: Log) -> np.ndarray:
        return retrace(self.chart, self.laws.blocked, log.steps, self.committed)[0]

    def begin_afresh(self, log: Log) -> np.ndarray:
        self.settle(log)
        self.born = log.length - 1
        if self.laws.priors.noise:  # a false wall steers the agent into steps that bear it out
            log.fade(self.laws.blocked)
        self.laws.priors = self.laws.priors._replace(firm=self.laws.priors.firm[:0])
        self.chart.totals[["seams", "upsets"]], self.chart.periods[:] = (0, 0), 0
        return self.forget(log, np.ones(self.chart.size, bool))

    def forget(self, log: Log, doomed: np.ndarray) -> np.ndarray:
        """Drop states of a settled chart, but not the agent's. Returns each one's new number."""
        here = self.path["state"][0]
        if doomed[here] and self.laws.priors.noise:  # a false wall may be what keeps it here
            self.chart.links[here] = Chart.blank(self.chart.links.shape[1], 1).links[0]
        doomed[here] = False
        self.chart.cells["trouble"][here] = 0
        kept = np.flatnonzero(~doomed)
        number = np.where(doomed, NO_STATE, np.cumsum(~doomed) - 1).astype(np.int32)
        self.rivals.progress["wide_until"] = log.length + VIGILANCE
        return self._renumber(log, kept, number)

    def _keep_survivors(self, log: Log, survivors: np.ndarray) -> np.ndarray:
        kept, number = np.unique(survivors, return_inverse=True)
        return self._renumber(log, kept, number.astype(np.int32))

    def _renumber(self, log: Log, kept: np.ndarray, number: np.ndarray) -> np.ndarray:
        self.chart = self.chart.renumbered(kept, number).with_room(self.rivals.lag + 2)
        self.trail.states[:] = np.append(number, NO_STATE)[self.trail.states]
        self.path["state"] = number[self.path["state"]]
        self.reanchor(log)
        return number


@kernel
def _any_twins(chart: Chart, priors: Priors) -> tuple[int, int]:
    size = chart.totals[0].size
    symbols = np.maximum(chart.cells["symbol"][:size], 0)
    lookalikes, stride = np.bincount(symbols)[symbols], max(3, size // SWEPT)
    for first in range(0, size, stride):
        state = first + widen(np.argmin(lookalikes[first : first + stride]))
        if lookalikes[state] <= max(2 * SWEPT, size // 8):
            twin = find_twin(chart, priors, state)
            if twin != NO_STATE:
                return state, twin
    return NO_STATE, NO_STATE
