"""A robot that gets hungry and thirsty in a home (Nagai et al., section 2.1)."""

import numpy as np

from selfreg_ros.worlds.home_plan import DRINK, FOOD, NOTHING, HomePlan
from selfreg_ros.worlds.percept import Percept

MOTIONS = ("north", "east", "south", "west", "eat", "drink")
MOTION_CLASSES = np.array([NOTHING] * 4 + [FOOD, DRINK])  # what each motion swallows
NEEDS = ("content", "hungry", "thirsty")  # need k is met by swallowing thing k
LOOKS = ("nothing", "apple", "bread", "rice", "water", "tea", "milk")
LOOK_CLASSES = np.array([NOTHING, FOOD, FOOD, FOOD, DRINK, DRINK, DRINK])
MEAL_REWARD, WALL_REWARD = 10, -1
CONTENT_STEPS = 20  # between a meal and the next need

CELLS_A_BEACON = 2  # reference points fall at random; this many leave few rooms without one
HALF_DISTANCE = 4.0  # cells at which a reference point counts half
THROUGH_WALL = 0.1  # what each wall in the way leaves of it, as with a radio beacon
NEAREST_COUNT = 6  # the histogram's tallest bar

VERBS, NOUNS = ("go", "eat", "drink"), ("", "food", "beverage")
FILLERS = ("the", "to", "in", "please")
# Chances that the tutor describes a step, says each true word, and adds each filler.
SPEAKS, MENTIONS, PADS = 0.5, 0.8, 0.3


class Home:
    """`noise` is the chance that a look, or a word of the tutor's, is replaced by another.

    Each meal is replaced at once by another of its class, of a kind drawn at random.
    """

    def __init__(
        self,
        plan: HomePlan,
        seed: int = 0,
        *,
        noise: float = 0.1,
        through_wall: float = THROUGH_WALL,
    ) -> None:
        self.plan, self.noise = plan, noise
        self.rng = np.random.default_rng([seed, 1])  # not the stream that drew the plan
        self.closeness = place_features(plan, through_wall, self.rng)
        self.kinds = np.array([self._kind_of(thing) for thing in plan.things])
        self.cell = plan.world.start
        self.need, self.meals, self._content_for = int(self.rng.integers(1, len(NEEDS))), 0, 0
        words = *VERBS, *NOUNS, *FILLERS, *plan.room_names
        self._vocabulary = list(dict.fromkeys(" ".join(words).split()))

    @property
    def things(self) -> np.ndarray:
        return LOOK_CLASSES[self.kinds]

    def sense(self, reward: int = 0, swallowed: bool = False, speech: str = "") -> Percept:
        look = int(self.kinds[self.cell])
        if self.rng.random() < self.noise:
            look = (look + int(self.rng.integers(1, len(LOOKS)))) % len(LOOKS)
        closeness = self.closeness[self.cell]
        return Percept(self.cell, closeness, look, self.need, reward, swallowed, speech)

    def step(self, motion: int) -> Percept:
        before, wanted = self.cell, MOTION_CLASSES[motion]
        thing, reward = LOOK_CLASSES[self.kinds[before]], 0
        swallowed = bool(wanted != NOTHING and wanted == thing)
        if wanted == NOTHING:
            self.cell = int(self.plan.world.successors[before, motion])
            reward = WALL_REWARD if self.cell == before else 0
        if swallowed:
            self.kinds[before] = self._kind_of(thing)
        if swallowed and thing == self.need:
            self.need, self.meals, self._content_for, reward = 0, self.meals + 1, 0, MEAL_REWARD
        elif self.need == 0:
            self._content_for += 1
            if self._content_for >= CONTENT_STEPS:
                self.need = int(self.rng.integers(1, len(NEEDS)))
        verb = VERBS[wanted] if swallowed or self.cell != before else ""
        room = self.plan.room_names[self.plan.rooms[before]]
        return self.sense(reward, swallowed, self._describe(f"{verb} {NOUNS[thing]} {room}"))

    def move_food(self) -> None:
        """Put each food on another empty cell of its room, where there is one."""
        empty = self.things == NOTHING
        for cell in np.flatnonzero(self.things == FOOD):
            spots = np.flatnonzero(empty & (self.plan.rooms == self.plan.rooms[cell]))
            if len(spots):
                spot = self.rng.choice(spots)
                self.kinds[spot], self.kinds[cell], empty[spot] = self.kinds[cell], 0, False

    def _kind_of(self, thing: int) -> int:
        return int(self.rng.choice(np.flatnonzero(thing == LOOK_CLASSES)))

    def _describe(self, truth: str) -> str:
        rng, vocabulary = self.rng, self._vocabulary
        if rng.random() >= SPEAKS:
            return ""
        words = [word for word in truth.split() if rng.random() < MENTIONS]
        words += [word for word in FILLERS if rng.random() < PADS]
        rng.shuffle(words)
        return " ".join(
            vocabulary[rng.integers(len(vocabulary))] if rng.random() < self.noise else word
            for word in words
        )


def place_features(
    plan: HomePlan, through_wall: float, rng: np.random.Generator
) -> list[tuple[int, ...]]:
    """Each cell's histogram of closeness to random reference points. Room labels play no part."""
    n_cells = len(plan.positions)
    beacons = plan.positions[rng.integers(n_cells, size=-(-n_cells // CELLS_A_BEACON))]
    beacons = beacons + rng.uniform(-0.5, 0.5, beacons.shape)
    walls = plan.grid.wall_segments()
    features = []
    for position in plan.positions:
        rays, ends = beacons - position, walls - position
        # A ray crosses a wall when each has the other's ends on opposite sides.
        first, second = (rays[:, ::-1] * (1, -1) @ ends[:, end].T for end in (0, 1))
        area = ends[:, 0, 0] * ends[:, 1, 1] - ends[:, 0, 1] * ends[:, 1, 0]
        crossings = ((first * second < 0) & (area * (area + second - first) < 0)).sum(axis=1)
        strength = through_wall**crossings / (1 + np.hypot(*rays.T) / HALF_DISTANCE)
        features.append(
            tuple(np.rint(NEAREST_COUNT * strength / strength.max()).astype(int).tolist())
        )
    return features
