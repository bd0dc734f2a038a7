"""How concepts follow one another (section 2.4), and plans over them (section 3.2).

A symbol is a place concept with the object concept of one noisy look. An action is the integrated
concept of a step, such as "move in the corridor".
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from selfreg_ros.concepts.corpus import tally
from selfreg_ros.concepts.experience import NONE, Experience, Step
from selfreg_ros.concepts.formation import Concepts
from selfreg_ros.concepts.hdp import HDPHMM, MAX_STATES
from selfreg_ros.estimation.metacognition import entropy, is_known
from selfreg_ros.model.baum_welch import baum_welch, expected_counts
from selfreg_ros.model.hmm import NO_ACTION, Hmm, forward

EM_PASSES = 3  # the start is counted from voted objects, and is already close
WINDOW = 4  # steps that the filter looks back over
EXPLAINED = 1e-4  # a symbol that was less likely than this is a surprise
FEWEST_CROSSINGS = 0.5  # expected uses below which a transition is put down to noise
# Paths this probable, relative to the best, stay in a plan: the likeliest sequence of rooms is
# not always the shortest walk.
BEAM = 0.005
HDP_SWEEPS = 60


class Dynamics:
    """`states` is (n, 2): the place and object concept of each state of the `hmm`.

    States are the combinations that occur, or with `hdp` whatever the HDP-HMM finds.
    """

    def __init__(self, experience: Experience, concepts: Concepts, hdp: bool, seed: int) -> None:
        self._concepts = concepts
        steps = list(experience.path)
        for (motion, cell), look in experience.moves.items():  # also the doors that are seldom used
            after = experience.cells[cell].successors[motion]
            steps += Step(NONE, cell, look), Step(motion, after, experience.cells[after].looks[-1])
        actions, symbols = self._encode(steps)
        if hdp:
            states = _hdp_states(actions, symbols, seed)
        else:
            voted = np.array([concepts.voted_object(cell.looks) for cell in experience.cells])
            combined = np.array(concepts.places) * concepts.n_objects + voted
            states = np.unique(combined[[step.cell for step in steps]], return_inverse=True)[1]
        self.hmm = self._counted(actions, symbols, states)
        likeliest = self.hmm.emits.argmax(axis=1)
        for _ in range(EM_PASSES):
            self.hmm, _ = baum_welch(self.hmm, actions, symbols, pseudocount=0.01)
        shown = np.take_along_axis(self.hmm.symbols, likeliest[:, None], axis=1)[:, 0]
        self.states = np.column_stack(np.divmod(shown, concepts.n_objects))
        self._leads, self._by = self._exits(expected_counts(self.hmm, actions, symbols).transitions)

    def estimate(self, experience: Experience) -> tuple[np.ndarray, bool]:
        """The belief over states, and whether the situation is known in Hoshino's sense."""
        recent: list[Step] = []
        for step in islice(reversed(experience.path), WINDOW):
            if self._concepts.place(step.cell) == NONE:
                break
            recent.insert(0, step)
        if not recent:
            return np.zeros(len(self.states)), False
        trellis = forward(self.hmm, *self._encode(recent))
        belief = trellis.belief(-1, len(self.states))
        # Doubt about one look is everyday noise, so only doubt about the place counts.
        bits = entropy(np.bincount(self.states[:, 0], belief))
        return belief, is_known(bits, bool(trellis.evidence[-1] > EXPLAINED))

    def plan(self, belief: np.ndarray, goals: np.ndarray) -> dict[int, int]:
        """The states on the Viterbi path to a goal or a close rival, and the action for each.

        A goal's action is NO_ACTION. The plan is empty when no goal can be reached.
        """
        from_here, _ = viterbi_scores(self._leads, belief)
        to_goal, onward = viterbi_scores(self._leads.T, goals.astype(float))
        through = from_here * to_goal
        return {
            state: NO_ACTION if onward[state] == NONE else int(self._by[state, onward[state]])
            for state in np.flatnonzero(through > BEAM * through.max()).tolist()
        }

    def _encode(self, steps: Sequence[Step]) -> tuple[np.ndarray, np.ndarray]:
        concepts = self._concepts
        places = np.array([concepts.places[step.cell] for step in steps])
        objects = np.array([concepts.objects[step.look] for step in steps])
        motions = np.array([step.motion for step in steps])
        actions = np.full(len(steps), NO_ACTION)
        done = concepts.integrated[places[:-1], concepts.motions[motions[1:]], objects[:-1]]
        actions[1:] = np.where(motions[1:] == NONE, NO_ACTION, done)
        return actions, places * concepts.n_objects + objects

    def _counted(self, actions: np.ndarray, symbols: np.ndarray, states: np.ndarray) -> Hmm:
        n, n_actions = int(states.max()) + 1, len(self._concepts.joint)
        n_symbols = self._concepts.n_places * self._concepts.n_objects
        later = np.flatnonzero(actions != NO_ACTION)
        moves = tally(
            states[later - 1] * n_actions + actions[later], states[later], (n * n_actions, n)
        )
        targets, weights = _sparse_rows(moves.reshape(n, n_actions, n))
        shown, emits = _sparse_rows(tally(states, symbols, (n, n_symbols)))
        return Hmm(targets, weights, shown, emits, n_symbols, EXPLAINED, 0.0, EXPLAINED)

    def _exits(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(states, states): the chance that a state is left for another, and the best action.

        An abstract action lasts until the state changes, so staying put is left out.
        """
        n, n_actions, _ = used.shape
        crossings = np.zeros((n, n_actions, n))
        np.put_along_axis(crossings, self.hmm.targets, used, axis=2)
        crossings[np.arange(n), :, np.arange(n)] = 0
        leaving = crossings.sum(axis=1)
        leaving[leaving < FEWEST_CROSSINGS] = 0
        return leaving / leaving.sum(axis=1, keepdims=True).clip(
            FEWEST_CROSSINGS
        ), crossings.argmax(axis=1)


def viterbi_scores(leads: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of the best path of any length to each state, and the state before it.

    `leads[i, j]` is the chance of going from i to j. The trellis grows until no path improves.
    """
    best, parents = start.copy(), np.full(len(start), NONE)
    while True:
        scores = best[:, None] * leads
        better = scores.max(axis=0) > best
        if not better.any():
            return best, parents
        best[better], parents[better] = scores.max(axis=0)[better], scores.argmax(axis=0)[better]


def _sparse_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = max(1, int((counts > 0).sum(axis=-1).max()))
    listed = np.argsort(-counts, axis=-1, kind="stable")[..., :width]
    kept = np.take_along_axis(counts, listed, axis=-1)
    shares = kept / kept.sum(axis=-1, keepdims=True).clip(1)
    return np.ascontiguousarray(listed, np.int32), np.ascontiguousarray(shares)


def _hdp_states(actions: np.ndarray, symbols: np.ndarray, seed: int) -> np.ndarray:
    starts = np.flatnonzero(actions == NO_ACTION)[1:]
    episodes = zip(np.split(symbols, starts), np.split(actions, starts), strict=True)
    room = min(MAX_STATES, len(np.unique(symbols)))
    model = HDPHMM(room, n_sweeps=HDP_SWEEPS, random_state=seed)
    return model.fit([(seen, done[1:]) for seen, done in episodes]).states_
