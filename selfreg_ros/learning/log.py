"""Raw experience. Laws are judged on it, and any model can be rebuilt from it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.model.rows import as_int32, grown

MOST_SYMBOLS = 1 << 18  # any further symbols are taken for one, so that memory stays bounded
CONTEXT = 64  # steps before a surprise that stop being routine
FADED = 3  # tries
BACKOFF = 2.0  # observations' worth of trust in the less specific estimate

# What `Log.tallies` counts for each symbol and action.
SAME = 0  # the symbol stayed
CHANGED = 1
ARRIVED = 2  # the action led to this symbol from another
LONGEST = 3  # the longest run of the action through which the symbol stayed
RUN = 4  # the latest such run
LEFT_BY = 5  # one bit for each action that changed the symbol straight after it had stayed
USUAL = 6  # the symbol that it changed to most, if one has a majority
LEAD = 7  # by how many
ENTERED = 8  # as ARRIVED, with both symbols seen twice, so that noise seldom counts
BITS = 62


class Steps(NamedTuple):
    """`symbols[t]`, numbered from 0, was seen after `actions[t]`."""

    actions: np.ndarray
    symbols: np.ndarray

    def picked(self, times: np.ndarray) -> Steps:
        """Some of the steps; each gap starts an episode."""
        follows = np.diff(times, prepend=-2) == 1
        actions = np.where(follows, self.actions[times], NO_ACTION).astype(np.int32)
        return Steps(actions, self.symbols[times])

    def surprisals(self) -> np.ndarray:
        """Nats for each symbol, given only the symbol and action before it (leave one out)."""
        actions, symbols = self.actions + np.int64(1), self.symbols.astype(np.int64)
        n_symbols = symbols.max() + 1
        chance = 1.0 / n_symbols
        for context in (0 * actions, actions, actions * n_symbols + np.roll(symbols, 1)):
            matches = _others_like(context * n_symbols + symbols)
            chance = (matches + BACKOFF * chance) / (_others_like(context) + BACKOFF)
        return -np.log(chance)


class Log:
    def __init__(self, n_actions: int) -> None:
        self.length = 0
        self.whole = True  # nothing but routine has been dropped
        self.actions, self.symbols = np.zeros(0, np.int32), np.zeros(0, np.int32)
        self.routine = np.zeros(0, bool)  # steps of a finished agent, which taught nothing
        self.alphabet = np.zeros(0, np.int32)
        self.numbers: dict[int, int] = {}
        self.tallies = np.zeros((0, n_actions, ENTERED + 1), np.int64)

    @property
    def n_symbols(self) -> int:
        return len(self.numbers)

    @property
    def steps(self) -> Steps:
        return Steps(self.actions[: self.length], self.symbols[: self.length])

    def latest(self, count: int) -> Steps:
        return self.steps.picked(np.arange(max(0, self.length - count), self.length))

    def instructive(self, count: int) -> np.ndarray:
        """The times of the latest steps that were not routine."""
        routine = self.routine[: self.length].copy()
        routine[-CONTEXT:] = False
        return np.flatnonzero(~routine)[-count:]

    def append(self, action: int, symbol: int, routine: bool = False) -> None:
        number = self.numbers.get(symbol)
        if number is None:
            number = self._learn_symbol(symbol)
        time = self.length
        if time == len(self.actions):
            self.actions, self.symbols, self.routine = (
                grown(column, time + 64) for column in (self.actions, self.symbols, self.routine)
            )
        self.routine[time] = routine
        _record(self.actions, self.symbols, self.tallies, time, action if time else -1, number)
        self.length += 1

    def inherit(self, other: Log) -> None:
        """Start with another log's symbols, and its counts of what each action does at them."""
        self.alphabet, self.tallies = other.alphabet.copy(), other.tallies.copy()
        self.numbers = dict(other.numbers)

    def fade(self, rules: np.ndarray) -> None:
        """Keep only a few tries' worth of what some (symbols, actions) were seen to do."""
        counts = self.tallies[: len(rules), :, SAME : CHANGED + 1]
        share = FADED / np.maximum(FADED, counts[rules].sum(1, keepdims=True))
        counts[rules] = np.round(counts[rules] * share)

    def note_surprise(self) -> None:
        self.routine[max(0, self.length - CONTEXT) : self.length] = False

    def halve(self) -> np.ndarray:
        """Drop routine first, then the oldest steps. Returns the times that are kept."""
        self.routine[self.length - self.length // 8 : self.length] = False
        times = self.instructive(self.length // 2)
        self.whole &= len(times) < self.length // 2
        self.actions, self.symbols = self.steps.picked(times)
        self.routine, self.length = np.zeros(len(times), bool), len(times)
        return times

    def _learn_symbol(self, symbol: int) -> int:
        number = self.n_symbols
        if number == MOST_SYMBOLS:
            return number - 1
        self.alphabet, self.tallies = (grown(a, number + 1) for a in (self.alphabet, self.tallies))
        self.numbers[symbol], self.alphabet[number] = number, as_int32(symbol)
        return number


def _others_like(keys: np.ndarray) -> np.ndarray:
    if keys.max() > 16 * len(keys):
        keys = np.unique(keys, return_inverse=True)[1]
    return np.bincount(keys)[keys] - 1


@kernel
def _record(
    actions: np.ndarray,
    symbols: np.ndarray,
    tallies: np.ndarray,
    time: int,
    action: int,
    symbol: int,
) -> None:
    actions[time], symbols[time] = action, symbol
    if action == NO_ACTION:
        return
    before, last = symbols[time - 1], actions[time - 1]
    tally, stayed = tallies[before, action], last != NO_ACTION and symbols[time - 2] == before
    if before == symbol:
        if time > 2 and not stayed and min(last, actions[time - 2]) != NO_ACTION:
            tallies[symbol, last, ENTERED] += symbols[time - 3] == symbols[time - 2]
        tally[SAME] += 1
        tally[RUN] = tally[RUN] + 1 if stayed and last == action else 1
        tally[LONGEST] = max(tally[LONGEST], tally[RUN])
    else:
        tally[CHANGED] += 1
        tallies[symbol, action, ARRIVED] += 1
        tally[USUAL] = tally[USUAL] if tally[LEAD] else symbol
        tally[LEAD] += 1 if tally[USUAL] == symbol else -1
        if stayed and action < BITS:
            tallies[before, last, LEFT_BY] |= 1 << action
