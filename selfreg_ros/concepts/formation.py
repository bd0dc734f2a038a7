"""Object, motion and place concepts, formed from experience by the mMLDA (section 3.1)."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from selfreg_ros.concepts.corpus import normalised
from selfreg_ros.concepts.experience import KEPT_MEALS, NONE, Experience, Step
from selfreg_ros.concepts.mmlda import MultilayerLDA
from selfreg_ros.concepts.words import Lexicon
from selfreg_ros.worlds.percept import MAX_LOOKS

PLACE, MOTION, OBJECT = "place", "motion", "object"
TALLEST_BAR = 6  # of a place histogram: sets how much a place weighs against one motion or look
POOLING_STEPS = 14  # of a random walk: about enough to cross a room
LIKELY_OBJECT = 0.25  # relative to the likeliest; after a few meals each kind may be a concept
SWEEPS = 20  # the seeded start is already close


def place_histograms(experience: Experience) -> np.ndarray:
    """(cells, reference points): what is closer than usual around a cell, short of any door."""
    pooled = normalised(np.array([cell.closeness for cell in experience.cells], float))
    neighbours = _neighbours_short_of_doorways(experience)
    for _ in range(POOLING_STEPS):
        pooled = pooled[neighbours].mean(axis=1)
    contrast = (pooled - pooled.mean(axis=0)).clip(0) + 1e-12
    return np.rint(TALLEST_BAR * contrast / contrast.max(axis=1, keepdims=True))


def _neighbours_short_of_doorways(experience: Experience) -> np.ndarray:
    """(cells, k): each cell and its neighbours, padded with itself.

    On open floor there is a way round each step in three others. A doorway is a step that leads
    off open floor and has no such way round.
    """
    beside: list[set[int]] = [set() for _ in experience.cells]
    for motion, cell in experience.moves:
        after = experience.cells[cell].successors[motion]
        beside[cell].add(after)
        beside[after].add(cell)
    floor = [
        {b for b in around if any(beside[c] & beside[b] - {a} for c in around - {b})}
        for a, around in enumerate(beside)
    ]
    kept = [floor[a] or {b for b in around if not floor[b]} for a, around in enumerate(beside)]
    width = 1 + max(map(len, beside))
    return np.array([sorted(cells) + [a] * (width - len(cells)) for a, cells in enumerate(kept)])


def documents(experience: Experience) -> dict[str, np.ndarray]:
    """One document for each distinct move and each recent meal. Words and rewards stay out.

    Counting every step instead would make the concepts follow the robot's habits. Meals are
    repeated up to their quota, or the many moves would absorb them.
    """
    steps = [Step(motion, cell, look) for (motion, cell), look in experience.moves.items()]
    for meals in experience.meals.values():
        steps += islice(cycle(meals), KEPT_MEALS)
    motions, cells, looks = np.array(steps).T
    return {
        PLACE: place_histograms(experience)[cells],
        MOTION: np.eye(experience.n_motions)[motions],
        OBJECT: np.eye(looks.max() + 1)[looks],
    }


class Concepts:
    """A fitted mMLDA, and its answers about each cell, look and motion as look-up tables."""

    def __init__(self, experience: Experience, seed: int) -> None:
        self.model = MultilayerLDA(n_sweeps=SWEEPS, random_state=seed).fit(documents(experience))
        links, widths = self.model.links_, self.model.widths_
        self.places: list[int] = self._recognise(PLACE, place_histograms(experience)).tolist()
        self.motions = self._recognise(MOTION, np.eye(widths[MOTION]))
        seen = self._recognise(OBJECT, np.eye(widths[OBJECT])).tolist()
        # An object too new to have a concept counts as the usual sight, which is nothing.
        usual = int(np.bincount([seen[look] for look in experience.moves.values()]).argmax())
        self.objects: list[int] = seen + [usual] * (MAX_LOOKS - len(seen))
        self.usual_object = usual
        self.n_places, self.n_objects = links[PLACE].shape[1], links[OBJECT].shape[1]
        factors = self.model.weights_, links[PLACE], links[MOTION], links[OBJECT]
        self.joint = np.einsum("z,zp,zm,zo->zpmo", *factors)  # integrated, place, motion, object
        self.integrated = self.joint.argmax(axis=0)
        self.motion_chances = links[MOTION] @ self.model.components_[MOTION]  # p(motion | z)

    def place(self, cell: int) -> int:
        return self.places[cell] if cell < len(self.places) else NONE

    def voted_object(self, looks: Sequence[int]) -> int:
        """The concept that most looks show; the later look breaks a tie."""
        votes = Counter(self.objects[look] for look in reversed(looks))
        return max(votes, key=votes.__getitem__, default=self.usual_object)

    def objects_for(self, motion_concept: int) -> frozenset[int]:
        """The object concepts that a motion concept predicts, beyond the usual sight."""
        chances = self.joint[:, :, motion_concept].sum(axis=(0, 1))
        likely = np.flatnonzero(chances >= LIKELY_OBJECT * chances.max())
        return frozenset(likely.tolist()) - {self.usual_object}

    def place_chances(self, objects: frozenset[int]) -> np.ndarray:
        """Where such objects are to be expected."""
        return normalised(self.joint[..., sorted(objects)].sum(axis=(0, 2, 3)))

    def motion_for(self, motion_concept: int) -> int:
        """Section 3.3: given its concept, a motion is independent of all the other concepts."""
        return int(self.model.components_[MOTION][motion_concept].argmax())

    def lexicon(self, experience: Experience) -> Lexicon:
        described = [
            (step, text) for step, text in experience.described if step.cell < len(self.places)
        ]
        motions, cells, looks = np.array([step for step, _ in described], int).reshape(-1, 3).T
        about = {
            PLACE: np.take(self.places, cells),
            MOTION: np.where(motions == NONE, NONE, self.motions[motions]),
            OBJECT: np.take(self.objects, looks),
        }
        return Lexicon([text for _, text in described], about)

    def _recognise(self, layer: str, counts: np.ndarray) -> np.ndarray:
        return self.model.transform_lower({layer: counts})[layer].argmax(axis=1)
