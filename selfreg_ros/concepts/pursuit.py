"""From a goal in concepts to the next motion (sections 3.2 and 3.3)."""

from dataclasses import dataclass

import numpy as np

from selfreg_ros.concepts.dynamics import Dynamics
from selfreg_ros.concepts.experience import NONE, Experience, Step
from selfreg_ros.concepts.formation import Concepts

# Each round of a search covers the places that are this likely, relative to the likeliest. A look
# can miss, so an area is gone over more than once.
SEARCH_ROUNDS = (0.6, 0.6, 0.15, 0.0, 0.0)


@dataclass(frozen=True)
class Goal:
    """Be in one of `places`, at one of `objects`, and do `motion` there. Each may be left open."""

    places: frozenset[int] = frozenset()
    objects: frozenset[int] = frozenset()
    motion: int = NONE  # a motion concept
    place_words: tuple[str, ...] = ()  # what the command called the places
    elsewhere: frozenset[int] = frozenset()  # their cells that go by another name


class Pursuit:
    """Follows a plan for as long as the world does what it predicts, and then plans again."""

    def __init__(
        self, goal: Goal, experience: Experience, concepts: Concepts, dynamics: Dynamics
    ) -> None:
        self.goal, self.experience = goal, experience
        self.concepts, self.dynamics = concepts, dynamics
        self.route: list[tuple[int, int]] = []  # (motion, predicted cell) still ahead
        self.searching = False
        self.exhausted = False  # it has looked everywhere, in vain
        self._expected = NONE
        self._tried: set[int] = set()  # cells where the goal's motion has been made this round
        self._larder = {
            cell for done, cell in experience.larder if concepts.motions[done] == goal.motion
        }
        self._round, self._round_began = 0, experience.clock
        self._area = self._search_area()

    def is_done(self, here: int, meal: Step | None) -> bool:
        """`meal` is the last step, if it swallowed something."""
        goal = self.goal
        if goal.motion == NONE:
            return self._is_target(here) and (not goal.objects or self._in_sight(here))
        is_deed = meal is not None and self.concepts.motions[meal.motion] == goal.motion
        return is_deed and self._in_place(here)

    def is_on_track(self, here: int) -> bool:
        return here == self._expected

    def next_motion(self, here: int, belief: np.ndarray) -> int | None:
        """None when the model offers no way."""
        glimpsed = here in self._area and here not in self._tried and self._in_sight(here)
        if self.goal.motion != NONE and (glimpsed or self._is_target(here)):
            self.route, self._expected = [], here
            self._tried.add(here)
            return self.concepts.motion_for(self.goal.motion)
        if self.goal.motion == NONE and self.goal.objects and self._is_target(here):
            self._tried.add(here)  # it should be here, but is not to be seen
        stale = not self.route or not (self.searching or self._is_target(self.route[-1][1]))
        if stale or not self.is_on_track(here):
            self.route = self._plan(here, belief)
        if not self.route:
            self._expected = NONE
            return None
        motion, self._expected = self.route.pop(0)
        return motion

    def _in_sight(self, here: int) -> bool:
        return self.concepts.objects[self.experience.cells[here].looks[-1]] in self.goal.objects

    def _in_place(self, cell: int) -> bool:
        goal = self.goal
        return not goal.places or (
            self.concepts.place(cell) in goal.places and cell not in goal.elsewhere
        )

    def _is_target(self, cell: int) -> bool:
        goal, concepts = self.goal, self.concepts
        place = concepts.place(cell)
        if place == NONE or cell in self._tried or not self._in_place(cell):
            return False
        if cell in self._larder or not goal.objects:
            return True
        return concepts.voted_object(self.experience.cells[cell].looks) in goal.objects

    def _search_area(self) -> set[int]:
        """The places asked for, or else those where the mMLDA expects such objects."""
        goal, concepts = self.goal, self.concepts
        if goal.places or not goal.objects:
            return set(filter(self._in_place, range(len(concepts.places))))
        chances = concepts.place_chances(goal.objects)
        likely = chances >= SEARCH_ROUNDS[self._round] * chances.max()
        area = set(np.flatnonzero(likely[concepts.places]).tolist())
        if self._round:  # a doorway may have been given to the next room
            area |= {after for cell in area for after in self.experience.cells[cell].successors}
        return area - {NONE}

    def _plan(self, here: int, belief: np.ndarray) -> list[tuple[int, int]]:
        cells = self.experience.cells
        targets = {cell for cell in range(len(cells)) if self._is_target(cell)}
        route = self._route_to(targets - {here}, here, belief)
        self.searching = not targets and bool(self.goal.objects)
        while self.searching and not route:
            unseen = {cell for cell in self._area if cells[cell].seen_at <= self._round_began}
            glimpsed = {cell for cell in self._area - unseen - self._tried if self._in_sight(cell)}
            route = self._route_to((glimpsed - {here}) or (unseen - {here}), here, belief)
            if not route and not self._next_round():
                break
        return route

    def _next_round(self) -> bool:
        self.exhausted = self._round + 1 == len(SEARCH_ROUNDS)
        if not self.exhausted:
            self._round, self._round_began = self._round + 1, self.experience.clock
            self._larder, self._tried = self._larder - self._tried, set()
            self._area = self._search_area()
        return not self.exhausted

    def _route_to(self, targets: set[int], here: int, belief: np.ndarray) -> list[tuple[int, int]]:
        """Plan over concepts, then find the motions that carry that plan out."""
        if not targets:
            return []
        concepts, states = self.concepts, self.dynamics.states
        goals = np.isin(states[:, 0], [concepts.place(cell) for cell in targets])
        ranked = {NONE: list(range(self.experience.n_motions))}  # by place: p(motion | action)
        for state, action in self.dynamics.plan(belief, goals).items():
            order = np.argsort(-concepts.motion_chances[action]).tolist()
            ranked.setdefault(states[state, 0], ranked[NONE] if action == NONE else order)

        def motions_at(cell: int) -> list[int]:
            return ranked.get(concepts.place(cell), [])

        route = self.experience.route(here, targets.__contains__, motions_at)
        # A concept that lies in two pieces can promise a way that the floor does not have.
        return route or self.experience.route(here, targets.__contains__) or []
