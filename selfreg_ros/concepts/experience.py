"""What the robot has lived through, kept free of concepts so that they can be formed anew."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import mode
from typing import NamedTuple

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.percept import Percept

NONE = -1  # no motion, no successor, no concept
MAX_CELLS = 4096
SAME_SPOT = 0.3  # the cosine below which two place histograms cannot come from one cell
KEPT_STEPS = 4000  # for the concept dynamics; the map itself is never forgotten
KEPT_DESCRIPTIONS = 8  # of each move, so that the rooms of every day do not crowd out the others
KEPT_LOOKS = 9  # a cell's object is put to a vote among this many
KEPT_MEALS = 40  # of each motion: enough to show that kinds of food are alike


@dataclass
class Cell:
    symbol: int
    closeness: np.ndarray  # summed over visits
    successors: list[int]  # for each motion, where it last led, or NONE if untried
    visits: int = 0
    seen_at: int = 0
    looks: deque[int] = field(default_factory=lambda: deque(maxlen=KEPT_LOOKS))


class Step(NamedTuple):
    """A motion, the cell where it was made or led to, and the object seen there."""

    motion: int
    cell: int
    look: int


class Experience:
    """Cells are numbered in the order in which they were first seen."""

    def __init__(self, n_motions: int) -> None:
        self.n_motions = n_motions
        self.clock = 0
        self.cells: list[Cell] = []
        self.numbers: dict[int, int] = {}
        self.moves: dict[tuple[int, int], int] = {}  # (motion, cell): the look before that move
        self.meals: dict[int, deque[Step]] = {}  # by motion
        self.larder: dict[tuple[int, int], int] = {}  # (motion, cell): meals since it last failed
        self.remedies: dict[tuple[int, int], int] = {}  # (need, motion): that meal's last reward
        self.path: deque[Step] = deque(maxlen=KEPT_STEPS)  # arrivals; NONE starts an episode
        self._described: dict[tuple[int, int], deque[tuple[Step, str]]] = {}
        self.news = 0  # things learned since concepts were last formed
        self.moving: set[int] = set()  # motions that have ever led to another cell
        self._tour: list[tuple[int, int]] = []  # the route being explored, from the last step on

    def check(self, percept: Percept) -> None:
        if self.cells and len(percept.closeness) != len(self.cells[0].closeness):
            raise InputError(
                f"{len(percept.closeness)} reference points, where this model has"
                f" {len(self.cells[0].closeness)}: it belongs to another home"
            )
        if percept.cell not in self.numbers:
            if len(self.cells) >= MAX_CELLS:
                raise InputError(f"a home has at most {MAX_CELLS:,} cells")
            return
        old, new = self.cells[self.numbers[percept.cell]].closeness, np.array(percept.closeness)
        if old @ new < SAME_SPOT * np.linalg.norm(old) * np.linalg.norm(new):
            raise InputError(
                f"cell {percept.cell} looks nothing like it did: this model belongs to another home"
            )

    def record(self, before: Step | None, need: int, percept: Percept) -> int:
        """Add a percept, and the step `before` that led to it under a need. Returns its cell."""
        here = self.numbers.setdefault(percept.cell, len(self.cells))
        if here == len(self.cells):
            empty = np.zeros(len(percept.closeness), np.int64)
            self.cells.append(Cell(percept.cell, empty, [NONE] * self.n_motions))
        self.clock += 1
        cell = self.cells[here]
        cell.closeness += percept.closeness
        cell.visits, cell.seen_at = cell.visits + 1, self.clock
        cell.looks.append(percept.look)
        if before is None:
            self.path.append(Step(NONE, here, percept.look))
            return here
        motion, moved = before.motion, here != before.cell
        successors = self.cells[before.cell].successors
        self.news += successors[motion] != here and (moved or successors[motion] != NONE)
        successors[motion] = here
        if moved:
            self.moving.add(motion)
            self.moves[motion, before.cell] = before.look
        else:
            self.moves.pop((motion, before.cell), None)
        if percept.swallowed:
            meals = self.meals.setdefault(motion, deque(maxlen=KEPT_MEALS))
            self.news += len(meals) < KEPT_MEALS or all(m.cell != before.cell for m in meals)
            meals.append(before)
            self.larder[motion, before.cell] = self.larder.get((motion, before.cell), 0) + 1
            self.remedies[need, motion] = percept.reward
        else:
            self.larder.pop((motion, before.cell), None)
        if moved or percept.swallowed:
            self.path.append(Step(motion, here, percept.look))
        if percept.speech:
            done = motion if moved or percept.swallowed else NONE
            usual_look = mode(self.cells[before.cell].looks or [before.look])
            self.hear(Step(done, before.cell, usual_look), percept.speech)
        return here

    def hear(self, step: Step, description: str) -> None:
        room = KEPT_MEALS if step.motion in self.meals else KEPT_DESCRIPTIONS
        self._described.setdefault(step[:2], deque(maxlen=room)).append((step, description))

    @property
    def described(self) -> list[tuple[Step, str]]:
        """Steps with what was said about them. A step without effect has the motion NONE."""
        return [entry for entries in self._described.values() for entry in entries]

    def remedy(self, need: int) -> int | None:
        """The meal that has met a need, or else one that has yet to be tried for it."""
        hopes = {motion: self.remedies.get((need, motion), 0.5) for motion in self.meals}
        return max(
            (motion for motion in hopes if hopes[motion] > 0), key=hopes.__getitem__, default=None
        )

    def untried(self, cell: int) -> list[int]:
        """The open ends of a cell. Motions that only ever swallow are left to the concepts."""
        return [
            motion
            for motion, successor in enumerate(self.cells[cell].successors)
            if successor == NONE and (motion in self.moving or motion not in self.meals)
        ]

    def explore(self, here: int, patrol: bool) -> int | None:
        """A motion towards the nearest open end, or on patrol the cell seen longest ago."""
        if untried := self.untried(here):
            return untried[0]
        if self._tour and self._tour.pop(0)[1] == here and self._tour:
            return self._tour[0][0]
        self._tour = self.route(here, lambda cell: bool(self.untried(cell))) or []
        if patrol and not self._tour:
            by_age = sorted(range(len(self.cells)), key=lambda cell: self.cells[cell].seen_at)
            self._tour = next(filter(None, (self.route(here, cell.__eq__) for cell in by_age)), [])
        return self._tour[0][0] if self._tour else None

    def route(
        self,
        start: int,
        is_target: Callable[[int], bool],
        motions_at: Callable[[int], list[int]] | None = None,
    ) -> list[tuple[int, int]] | None:
        """The fewest (motion, cell reached) to a target. `motions_at` ranks a cell's motions."""
        came: dict[int, tuple[int, int]] = {start: (NONE, NONE)}
        queue = deque([start])
        while queue:
            cell = queue.popleft()
            if is_target(cell):
                steps = []
                while cell != start:
                    steps.append((came[cell][0], cell))
                    cell = came[cell][1]
                return steps[::-1]
            for motion in motions_at(cell) if motions_at else range(self.n_motions):
                successor = self.cells[cell].successors[motion]
                if successor != NONE and successor not in came:
                    came[successor] = motion, cell
                    queue.append(successor)
        return None
