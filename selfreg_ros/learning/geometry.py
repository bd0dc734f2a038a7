"""Laws about words of actions that lead back, and the poses that follow from them.

A *turn* is an action that leads back after a few repeats, so that it cycles a *phase*. Every other
action is a *move*, which may differ from phase to phase. A *loop* is a few moves that lead back. If
moves add up, a pose is a phase and a sum of moves, with each loop adding up to nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import lcm, log

import numpy as np

from selfreg_ros.learning.log import Steps
from selfreg_ros.model.hmm import NO_ACTION

Move = tuple[int, int]  # a phase and an action
Loop = tuple[Move, ...]

LONGEST_CYCLE = 8  # repeats after which a turn leads back
EVIDENCE = 5.0  # nats that make a law of two moves, and that each further move adds
TURN_EVIDENCE = 8.0
# How often a shorter cycle must hold, beside a longer one. A half turn often changes nothing.
DIVIDES = 0.85, 0.55
ECHOES = 2  # the same symbols probably mean the same place, so further ones count for less


@dataclass
class Record:
    """How a word has done: it held when the symbol came back."""

    held: int = 0
    tried: int = 0
    evidence: float = 0.0  # nats, against chance
    _echoes: Counter[tuple[int, ...]] = field(default_factory=Counter, compare=False)

    def note(self, seen: tuple[int, ...], chance: float, reliability: float) -> None:
        held, chance = seen[0] == seen[-1], min(chance, 0.9 * reliability)
        self.held, self.tried = self.held + held, self.tried + 1
        self._echoes[seen] += 1
        odds = reliability / chance if held else (1 - reliability) / (1 - chance)
        self.evidence += log(odds) * min(1.0, ECHOES / self._echoes[seen])


@dataclass(frozen=True)
class Geometry:
    phases: int
    turns: tuple[int, ...]  # for each action, how far it turns; 0 for a move
    loops: tuple[Loop, ...]

    @property
    def undoers(self) -> np.ndarray:
        """(actions,) the action that undoes each, or NO_ACTION."""
        undoers = np.full(len(self.turns), NO_ACTION, np.int32)
        for first, turn in enumerate(self.turns):
            if turn and self.phases - turn in self.turns:
                undoers[first] = self.turns.index(self.phases - turn)
        for loop in self.loops:
            if len(loop) == 2 and loop[0][0] == loop[1][0]:
                undoers[loop[0][1]], undoers[loop[1][1]] = loop[1][1], loop[0][1]
        return undoers

    def explains(self, action: int) -> bool:
        return bool(self.turns[action]) or any(a == action for loop in self.loops for _, a in loop)

    def displacements(self) -> np.ndarray:
        """(phases, actions, dimensions) whole-number vectors that make every loop add up to 0."""
        shape = self.phases, len(self.turns)
        equations = []
        for phase in range(self.phases):
            turns = [((0, action),) for action, turn in enumerate(self.turns) if turn]
            for loop in (*turns, *self.loops):
                equation = np.zeros(shape, int)
                for offset, action in loop:
                    equation[(phase + offset) % self.phases, action] += 1
                equations.append(equation.ravel().tolist())
        return _null_space(equations, shape[0] * shape[1]).reshape(*shape, -1)


class Evidence:
    """Every short word's record on a log. It needs no hidden state, only the symbols."""

    def __init__(
        self, steps: Steps, blocked: np.ndarray, reliability: float, longest: int = 3
    ) -> None:
        """`blocked[symbol, action]` tells where an action is thought to have no effect."""
        self.steps, self.reliability, self.n_actions = steps, reliability, blocked.shape[1]
        self.longest = longest  # moves in a loop
        actions, symbols = steps
        self.changed = (symbols != np.roll(symbols, 1)) & (actions != NO_ACTION)
        self.idle = blocked[np.roll(symbols, 1), actions] & ~self.changed & (actions != NO_ACTION)
        counts = np.bincount(symbols[~self.idle], minlength=len(blocked))
        self.chances = ((counts + 1) / (counts.sum() + 2)).tolist()
        self.flawless = False  # no loop of the last geometry ever failed

    @cached_property
    def plain(self) -> dict[Loop, Record]:
        """The records if no action is a turn."""
        return self.loops(1, (0,) * self.n_actions)

    def geometry(self, trusted: Geometry | None = None) -> Geometry | None:
        """The laws that the log supports. Trusted ones stand until the log speaks against them."""
        phases, turns = self._turns(trusted)
        records = self.loops(phases, turns) if phases > 1 else self.plain
        kept = trusted.loops if trusted and trusted.turns == turns else ()
        support = {loop: records[loop].evidence + EVIDENCE * len(loop) for loop in kept}
        support = {loop: record.evidence for loop, record in records.items()} | support
        loops: list[Loop] = []
        for loop in sorted(support, key=lambda loop: (len(loop), -support[loop], loop)):
            if support[loop] < EVIDENCE * (len(loop) - 1) or len(set(loop)) < len(loop):
                continue
            pairs = [_normal(pair, phases) for pair in combinations(loop, 2)]
            taken = {action for other in loops for _, action in other}
            rival = phases == 1 and len(loop) == 2 and not taken.isdisjoint(a for _, a in loop)
            if not rival and not set(pairs) & set(loops):
                loops.append(loop)
        self.flawless = bool(loops) and all(records[k].held == records[k].tried for k in loops)
        return Geometry(phases, turns, tuple(sorted(loops))) if loops or phases > 1 else None

    def cycles(self) -> dict[tuple[int, int], Record]:
        """The record of each action repeated so many times."""
        records: dict[tuple[int, int], Record] = defaultdict(Record)
        actions, symbols = (column.tolist() for column in self.steps)
        # A run that has fallen into a cycle repeats itself, so only its beginning is evidence.
        runs = np.cumsum(np.diff(self.steps.actions, prepend=NO_ACTION) != 0)
        changes = np.flatnonzero(self.changed)
        for start in changes[np.diff(runs[changes], prepend=-1) > 0].tolist():
            for end in range(start + 1, min(start + LONGEST_CYCLE, len(actions))):
                if actions[end] != actions[start]:
                    break
                seen = symbols[start - 1], symbols[start], symbols[end]
                if seen[0] == seen[2] and symbols[start + 1 : end + 2].count(seen[0]) > (
                    end - start + 1
                ) // 2 + (end > start + 1):
                    continue  # the one change may have been noise
                chance = self.chances[seen[0]]
                if end + 1 < len(actions) and actions[end + 1] == actions[start]:
                    chance *= self.chances[seen[1]]
                    seen = seen if symbols[end + 1] == seen[1] else (*seen[:2], -1)
                records[actions[start], end - start + 1].note(seen, chance, self.reliability)
        return records

    def loops(self, phases: int, turns: tuple[int, ...]) -> dict[Loop, Record]:
        """The record of each two and three moves, whatever turns came between them."""
        records: dict[Loop, Record] = defaultdict(Record)
        phase, moves = 0, list[tuple[int, int, bool, int]]()
        views: list[dict[int, int]] = [{}]  # for each stay between moves, the symbol by phase
        columns = (*self.steps, self.changed, np.cumsum(self.idle))
        for action, symbol, changed, idled in zip(
            *(c[~self.idle].tolist() for c in columns), strict=True
        ):
            if action == NO_ACTION:
                moves, views = [], [{}]
            elif turns[action]:
                phase = (phase + turns[action]) % phases
            else:
                moves.append((phase, action, changed, idled))
                views.append({})
            if phase in views[-1]:
                continue
            views[-1][phase] = symbol
            for length in range(2, min(self.longest, len(moves)) + 1):
                word, before = moves[-length:], views[-length - 1].get(phase)
                # Unless the symbol changed on the way, its return would say nothing; and a step
                # in between that seemed to do nothing may have gone along a wall.
                if before is not None and word[0][2] and word[-2][2] and word[0][3] == word[-1][3]:
                    seen = before, views[-2].get(word[-2][0], -1), symbol
                    loop = _normal([move[:2] for move in word], phases)
                    records[loop].note(seen, self.chances[before], self.reliability)
        return records

    def _turns(self, trusted: Geometry | None) -> tuple[int, tuple[int, ...]]:
        cycles = self.cycles()
        support = {key: record.evidence for key, record in cycles.items()}
        if trusted and trusted.phases > 1:
            key = trusted.turns.index(1), trusted.phases
            support[key] = cycles[key].evidence + TURN_EVIDENCE
        orders: dict[int, int] = {}
        # A multiple of the true order holds too, but is tried less often and is worth less.
        for action, order in sorted(support, key=lambda key: (0.1 * key[1] - support[key], key)):
            if support[action, order] >= TURN_EVIDENCE:
                orders.setdefault(action, order)
        for action, order in orders.items():
            rates = {
                n: cycles[action, n].held / max(1, cycles[action, n].tried)
                for n in range(2, order + 1)
            }
            orders[action] = min(
                n for n in rates if order % n == 0 and rates[n] >= DIVIDES[n > 2] * rates[order]
            )
        turns = [0] * self.n_actions
        if not orders:
            return 1, tuple(turns)
        leader = max(orders, key=lambda action: (orders[action], -action))
        phases = orders[leader]
        for action in range(self.n_actions):
            undoes = self.plain[_normal([(0, action), (0, leader)], 1)].evidence >= EVIDENCE
            if action == leader or undoes:
                turns[action] = 1 if action == leader else phases - 1
            elif orders.get(action) == 2 and phases % 2 == 0 and phases > 2:
                turns[action] = phases // 2
        if trusted and trusted.phases == phases and trusted.turns[leader]:
            turns = [
                old or new * trusted.turns[leader] % phases
                for old, new in zip(trusted.turns, turns, strict=True)
            ]
        return phases, tuple(turns)


def _normal(moves: Iterable[Move], phases: int) -> Loop:
    """One spelling for all orders and starting phases."""
    moves = sorted(moves)
    if phases == 1:
        return tuple(moves)
    return min(tuple(sorted(((p - zero) % phases, a) for p, a in moves)) for zero, _ in moves)


def _null_space(equations: list[list[int]], unknowns: int) -> np.ndarray:
    """(unknowns, dimensions), exactly: floating point would make equal poses differ."""
    pivots: dict[int, list[Fraction]] = {}
    for equation in equations:
        row = [Fraction(value) for value in equation]
        for column, pivot in pivots.items():
            row = _eliminated(row, pivot, column)
        lead = next((column for column, value in enumerate(row) if value), None)
        if lead is not None:
            row = [value / row[lead] for value in row]
            pivots = {c: _eliminated(pivot, row, lead) for c, pivot in pivots.items()} | {lead: row}
    free = [column for column in range(unknowns) if column not in pivots]
    scale = lcm(*(value.denominator for row in pivots.values() for value in row))
    basis = np.zeros((unknowns, len(free)), np.int64)
    basis[free, range(len(free))] = scale
    for column, row in pivots.items():
        basis[column] = [int(-row[other] * scale) for other in free]
    return basis


def _eliminated(row: list[Fraction], pivot: list[Fraction], column: int) -> list[Fraction]:
    factor = row[column]
    return [a - factor * b for a, b in zip(row, pivot, strict=True)] if factor else row
