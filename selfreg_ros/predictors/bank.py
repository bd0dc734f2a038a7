"""The pairs of one kind, and the examples that they learn from (section 3.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.predictors.adapter import Inputs, Row
from selfreg_ros.predictors.competition import Competition, situations
from selfreg_ros.predictors.inputs import MAX_VARIABLES
from selfreg_ros.predictors.network import Network, Regressor
from selfreg_ros.predictors.pair import Pair, Part

MAX_EXAMPLES = 600  # finding inputs compares every two of them
CONFIRMATIONS_KEPT = 48  # per pair: rightly predicted examples, which guard against forgetting
MAX_TRUST = 8  # contradictions that it takes to overturn a well-confirmed example
# Noise surprises for ever, so competitions are rationed: a stock, refilled as transitions pass.
COMPETITION_STOCK, TRANSITIONS_PER_COMPETITION = 200, 500
MAX_CACHED = 200_000  # answers kept, which bounds the memory of a long run


@dataclass
class Example:
    row: Row
    outcome: Row
    trust: int = 1


@dataclass(slots=True)
class Answer:
    pair: Pair
    outcome: Row
    confirmed: bool = False


def picker(columns: Sequence[int]) -> Callable[[Row], Any]:
    """A fast function from a row to a hashable key of these columns."""
    return itemgetter(*columns) if columns else lambda row: ()


class Bank:
    """Predicts an outcome from a row of named variables, by whichever pair its selectors choose.

    It remembers the transitions that surprised it and a few that did not. Only a surprise starts
    a competition.
    """

    def __init__(
        self,
        names: Sequence[str],
        n_outputs: int = 1,
        inputs: Inputs | None = None,
        make_regressor: Callable[[], Regressor] = Network,
    ) -> None:
        self.names, self.n_outputs = tuple(names), n_outputs
        if len(set(names)) < len(names) or len(names) > MAX_VARIABLES:
            raise InputError(f"expected at most {MAX_VARIABLES} distinct variables, not {names}")
        self._given = None
        if inputs is not None:
            self._given = self._find(inputs.predictor), self._find(inputs.selector)
        self.make_regressor = make_regressor
        self.pairs: list[Pair] = []
        self.version = 0  # counts up whenever a prediction may have changed
        given = self.names if inputs is None else (*inputs.predictor, *inputs.selector)
        self._identity = picker(self._find(given))
        self._examples: dict[Any, Example] = {}
        self._doubted: dict[Any, Example] = {}
        self._transitions = 0
        self._rested_at = 0  # the transition at which the stock of competitions is full again
        self._refresh()

    @property
    def examples(self) -> list[Example]:
        return list(self._examples.values())

    def names_of(self, part: Part) -> list[str]:
        """The variables that a predictor or selector reads."""
        return [self.names[column] for column in part.columns]

    def predict(self, row: Row) -> Row | None:
        answer = self._answers.get(self._key(row)) or self._answer(row)
        return None if answer is None else answer.outcome

    def has_seen(self, row: Row) -> bool:
        """Whether it recalls a real row that looks the same to every pair."""
        return self._key(row) in self._seen

    def learn(self, row: Row, outcome: Row) -> None:
        self._transitions += 1
        answer = self._answers.get(self._key(row)) or self._answer(row)
        if answer is None or answer.outcome != outcome:
            self._surprise(row, outcome)
            return
        pair = answer.pair
        pair.wins += 1
        pair.streak += 1
        if not answer.confirmed:
            answer.confirmed = True
            if pair.n_examples < CONFIRMATIONS_KEPT and not self.has_seen(row):
                pair.n_examples += 1
                self._remember(Example(row, outcome, MAX_TRUST))
            self._seen.add(self._key(row))
        elif self._doubted and (example := self._doubted.pop(self._identity(row), None)):
            example.trust = MAX_TRUST

    def restore(self, pairs: list[Pair], examples: list[Example]) -> None:
        """Replace all that it knows."""
        self.pairs = pairs
        self._examples = {self._identity(example.row): example for example in examples}
        self._doubted.clear()
        self._refresh()

    def _remember(self, example: Example) -> None:
        self._examples[self._identity(example.row)] = example
        if len(self._examples) > MAX_EXAMPLES:
            # The oldest of the commonest situation goes, so that rare laws outlive long tasks.
            rows = np.array([kept.row for kept in self._examples.values()])
            oldest = list(self._examples)[situations(rows, self._columns_of("selector"))[0][0]]
            del self._examples[oldest]
            self._doubted.pop(oldest, None)

    def _refresh(self) -> None:
        """Drop what was worked out from the pairs as they were."""
        self.version += 1
        self.columns = sorted({*self._columns_of("predictor"), *self._columns_of("selector")})
        self._key = picker(self.columns)
        self._answers: dict[Any, Answer] = {}
        self._seen = {self._key(example.row) for example in self._examples.values()}

    def _find(self, names: Sequence[str]) -> tuple[int, ...]:
        for name in names:
            if name not in self.names:
                raise InputError(f"no variable is called {name!r}; choose from {self.names}")
        return tuple(self.names.index(name) for name in names)

    def _columns_of(self, part: str) -> list[int]:
        return sorted({column for pair in self.pairs for column in getattr(pair, part).columns})

    def _answer(self, row: Row) -> Answer | None:
        if len(row) != len(self.names) or any(value % 1 for value in row):
            raise InputError(f"expected whole numbers for {', '.join(self.names)}, not {row}")
        if not self.pairs:
            return None
        if len(self._answers) >= MAX_CACHED:
            self._refresh()
        rows = np.array([row], dtype=np.int64)
        pair = max(self.pairs, key=lambda pair: pair.selector(rows)[0, 0])
        answer = Answer(pair, tuple(pair.predictor.rounded(rows)[0].tolist()))
        self._answers[self._key(row)] = answer
        return answer

    def _surprise(self, row: Row, outcome: Row) -> None:
        if len(outcome) != self.n_outputs or any(value % 1 for value in outcome):
            raise InputError(f"expected a change of {self.n_outputs} whole numbers, not {outcome}")
        known = self._examples.get(self._identity(row))
        if known is not None and known.outcome != outcome and known.trust > 1:
            known.trust -= 1
            self._doubted[self._identity(row)] = known
            return
        self._remember(Example(row, outcome))
        self._rested_at = max(self._rested_at, self._transitions)
        if self._rested_at - self._transitions < COMPETITION_STOCK * TRANSITIONS_PER_COMPETITION:
            self._rested_at += TRANSITIONS_PER_COMPETITION
            self._compete()

    def _compete(self) -> None:
        rows = np.array([example.row for example in self._examples.values()], dtype=np.int64)
        outcomes = np.array([example.outcome for example in self._examples.values()], np.int64)
        self.pairs = Competition(self.pairs, rows, outcomes, self._given, self.make_regressor).run()
        self._refresh()
