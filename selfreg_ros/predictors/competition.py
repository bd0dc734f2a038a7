"""Pairs compete for the remembered transitions, and the winners learn (section 3.1)."""

from collections.abc import Callable, Sequence

import numpy as np

from selfreg_ros.predictors.inputs import column_costs, find_inputs
from selfreg_ros.predictors.network import Regressor
from selfreg_ros.predictors.pair import Pair, Part

MAX_PAIRS = 32  # of one kind: noise must not add pairs without end
FOREIGN_ERROR = 0.5  # a pair that gets this share of a situation wrong is not about that situation

Columns = tuple[int, ...]


def situations(rows: np.ndarray, switches: Sequence[int]) -> list[list[int]]:
    """Row numbers grouped by the values of the switch columns, largest group first."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for index, values in enumerate(rows[:, list(switches)].tolist()):
        groups.setdefault(tuple(values), []).append(index)
    return sorted(groups.values(), key=len, reverse=True)


def _on_off(rows: np.ndarray, column: int) -> bool:
    return bool(np.isin(rows[:, column], (0, 1)).all())


class Competition:
    """Gives each *situation*, the rows that look alike to the selectors, to one pair.

    `given` holds the predictors' and the selectors' columns. Without it, the columns that determine
    the outcome are found first. Selectors then choose among the on/off ones, predictors among the
    rest.
    """

    def __init__(
        self,
        pairs: list[Pair],
        rows: np.ndarray,
        outcomes: np.ndarray,
        given: tuple[Columns, Columns] | None,
        make_regressor: Callable[[], Regressor],
    ) -> None:
        self._rows, self._outcomes, self._make_regressor = rows, outcomes, make_regressor
        self._costs = None
        if given is None:
            self._costs = column_costs(rows)
            # Switches in use stay: a sparse memory could do without them by coincidence.
            in_use = {column for pair in pairs for column in pair.selector.columns}
            kept = {column: 0.0 for column in in_use if _on_off(rows, column)}
            relevant = sorted({*kept, *find_inputs(rows, outcomes, self._costs | kept)})
            given = (
                tuple(c for c in relevant if not _on_off(rows, c)),
                tuple(c for c in relevant if _on_off(rows, c) or c in in_use),
            )
        self._quantities, self._switches = given
        self._held: dict[Pair, list[int]] = {pair: [] for pair in pairs}

    def run(self) -> list[Pair]:
        """Train the pairs where needed, and return those that won anything."""
        unexplained = []
        for situation in situations(self._rows, self._switches):
            if not self._claim(situation):
                unexplained.append(situation)
        for situation in unexplained:
            self._teach(situation, may_split=self._costs is not None)
        winners = {pair: members for pair, members in self._held.items() if members}
        for pair, members in winners.items():
            won = np.zeros((len(self._rows), 1), dtype=np.int64)
            won[members] = 1
            pair.n_examples = len(members)
            if pair.selector.error(self._rows, won) > 0:
                pair.selector = self._train(self._rows, won, self._switches)
        return list(winners)

    def _claim(self, situation: list[int]) -> bool:
        """Give it to the oldest pair that already predicts all of it."""
        for pair, members in self._held.items():
            if self._error(pair.predictor, situation) == 0:
                members += situation
                return True
        return False

    def _teach(self, situation: list[int], may_split: bool) -> None:
        """Give it to the nearest pair that can learn it and forget nothing, or to a new pair."""
        held = self._held
        errors = {pair: self._error(pair.predictor, situation) for pair in held}
        ranked = sorted(held, key=lambda pair: (errors[pair], bool(held[pair])))
        for pair in ranked:
            if not held[pair]:
                break  # an idle pair is as good as a new one
            members = held[pair] + situation
            if (pair.settled and errors[pair] >= FOREIGN_ERROR) or self._contradict(members):
                continue
            predictor = self._train_predictor(members)
            if self._error(predictor, members) == 0:
                pair.relearn(predictor)
                held[pair] = members
                return
        predictor = self._train_predictor(situation)
        if may_split and predictor.columns and self._error(predictor, situation) > 0:
            self._split(situation, predictor.columns)
        elif idle := [pair for pair in ranked if not held[pair]]:
            idle[0].relearn(predictor)
            held[idle[0]] += situation
        elif len(held) < MAX_PAIRS:
            silent = self._train(self._rows[:1], np.zeros((1, 1), dtype=np.int64), ())
            number = max((pair.number + 1 for pair in held), default=0)
            held[Pair(number, predictor, silent)] = situation
        else:
            held[ranked[0]] += situation

    def _split(self, situation: list[int], columns: Columns) -> None:
        """It is too much for one predictor: split it on the input that leaves the plainest laws."""
        rows, outcomes = self._rows[situation], self._outcomes[situation]
        inputs = np.column_stack([rows[:, columns], np.ones(len(rows))])

        def curvature(column: int) -> tuple[float, int]:
            parts, left = situations(rows, [column]), 0.0
            for part in parts:
                weights = np.linalg.lstsq(inputs[part], outcomes[part], rcond=None)[0]
                left += np.abs(inputs[part] @ weights - outcomes[part]).sum()
            return round(left, 6), len(parts)

        switch = min(columns, key=curvature)
        self._switches = tuple(sorted({*self._switches, switch}))
        for part in situations(rows, [switch]):
            members = [situation[index] for index in part]
            if not self._claim(members):
                self._teach(members, may_split=False)

    def _contradict(self, members: list[int]) -> bool:
        """Whether the same inputs have different outcomes, which no training could reconcile."""
        groups = situations(self._rows[members], self._quantities)
        outcomes = self._outcomes[members]
        return any((outcomes[group] != outcomes[group[0]]).any() for group in groups)

    def _train_predictor(self, members: list[int]) -> Part:
        rows, outcomes = self._rows[members], self._outcomes[members]
        predictor = self._train(rows, outcomes, self._quantities)
        if predictor.columns != self._quantities and self._error(predictor, members) > 0:
            # Few examples can be told apart by inputs that do not explain them.
            return Part(rows, outcomes, self._quantities, self._make_regressor)
        return predictor

    def _train(self, rows: np.ndarray, targets: np.ndarray, columns: Columns) -> Part:
        if self._costs is not None:
            columns = find_inputs(rows, targets, {c: self._costs[c] for c in columns})
        return Part(rows, targets, columns, self._make_regressor)

    def _error(self, predictor: Part, members: list[int]) -> float:
        return predictor.error(self._rows[members], self._outcomes[members])
