"""A copy of the learned model. Only the learner's updates change it."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.graph import Graph, equivalents, reachable
from selfreg_ros.model.hmm import NO_STATE, Hmm
from selfreg_ros.model.messages import NOWHERE, Outlook, Update, Verdict
from selfreg_ros.model.rows import (
    ANY_SYMBOL,
    CERTAIN,
    EDGE,
    PROVISIONAL,
    SETTLED,
    STATE,
    grown,
)

JUMP = 1e-5  # chance a step of being moved without notice
_TABLES = ("states", "edges", "targets", "weights", "symbols", "emits")


class Model:
    _applied: Update | None = None

    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self.version = 0
        self.outlook = Outlook()
        self.belief = NOWHERE
        self.known = False
        self.states = np.zeros(0, STATE)
        self.edges = np.zeros((0, n_actions), EDGE)
        self.targets = np.zeros((0, n_actions, 2), np.int32)
        self.weights = np.zeros((0, n_actions, 2))
        self.symbols = np.zeros((0, 1), np.int32)
        self.emits = np.zeros((0, 1))
        self.open_ends = np.zeros(SETTLED + 1, np.int64)  # how many of each kind
        self.retired: dict[int, int] = {}  # merged state ids, and their successors

    def apply(self, update: Update) -> None:
        """Take in an update, once even if several objects share this copy."""
        if update is self._applied:
            return
        size, outlook = update.outlook.size, update.outlook
        if update.edges.shape[1] != self.n_actions:
            raise ValueError(f"the update is for {update.edges.shape[1]} actions")
        if not _in_range(size, update.rows, update.edges, update.belief.rows):
            raise ValueError("the update names a state outside the model")
        if size > len(self.states):
            for name in _TABLES:
                setattr(self, name, grown(getattr(self, name), size))
        _write(
            self.states, self.edges, self.targets, self.weights, self.symbols, self.emits,
            self.open_ends, self.outlook.size, size, update.whole,
            update.rows, update.states, update.edges,
        )  # fmt: skip
        if len(update.merges):
            self.retired.update(update.merges.reshape(-1, 2).tolist())
        self.version, self.outlook, self._applied = update.version, outlook, update
        self.belief, self.known = update.belief, update.known

    @property
    def done(self) -> bool:
        return self.outlook.verdict in (Verdict.DONE, Verdict.TRAPPED)

    @property
    def row(self) -> int:
        """The likeliest current state, or NO_STATE."""
        return int(self.belief.rows[0]) if len(self.belief.rows) else NO_STATE

    @property
    def provisional(self) -> bool:
        """Whether the current state may yet turn out to be another."""
        return bool(self.states["flags"][self.row] & PROVISIONAL)

    def hmm(self, within: np.ndarray | None = None) -> Hmm:
        """Given the states `within` reach, all others are taken to show nothing in particular."""
        size, outlook = self.outlook.size, self.outlook
        emits = self.emits[:size] if within is None else self.emits[:size] * within[:, None]
        return Hmm(
            self.targets[:size], self.weights[:size], self.symbols[:size], emits,
            outlook.n_symbols, outlook.noise, outlook.slip, JUMP,
        )  # fmt: skip

    def id_of(self, row: int) -> int:
        return NO_STATE if row == NO_STATE else int(self.states["id"][row])

    def row_of(self, state_id: int) -> int:
        """Follows merges; NO_STATE for an id that the model does not have."""
        while state_id in self.retired:
            state_id = self.retired[state_id]
        states = self.states[: self.outlook.size]
        rows = np.flatnonzero(states["id"] == state_id)
        return int(rows[0]) if len(rows) else NO_STATE

    def reachable(self) -> np.ndarray:
        """(rows,) whether each can be reached; every state counts while the agent is lost."""
        size = self.outlook.size
        if self.row == NO_STATE:
            return np.ones(size, bool)
        return reachable(self.targets[:size].reshape(size, -1), self.row)

    def graph(self, *, unreachable: bool = False) -> Graph:
        """The states that can be reached from here or, with `unreachable`, all that are kept."""
        size, within = self.outlook.size, self.reachable()
        rows = np.flatnonzero(within | unreachable)
        number = np.full(size + 1, NO_STATE, np.int32)  # the spare entry maps NO_STATE to itself
        number[rows] = np.arange(len(rows))
        successors = number[self.targets[rows, :, 0]]
        if len(rows) and successors.min() != NO_STATE and self.targets[rows, :, 1].max() < 0:
            first = equivalents(self.symbols[rows, 0], successors)
            kept, number[rows] = np.unique(first, return_inverse=True)
            rows = rows[kept]
        states, edges = self.states[rows], self.edges[rows]
        symbols = states["symbol"].astype(np.uint32).astype(np.int64)
        return Graph(
            symbols=np.where(states["flags"] & ANY_SYMBOL, -1, symbols),
            successors=number[edges["target"]],
            ids=states["id"].copy(),
            tries=edges["tries"].copy(),
            provisional=states["flags"] & PROVISIONAL > 0,
            reachable=within[rows],
            probabilities=edges["share"] / CERTAIN,
            second_successors=number[edges["second"]],
            second_probabilities=edges["second_share"] / CERTAIN,
            open_ends=edges["need"] != SETTLED,
        )


@kernel
def _in_range(size: int, rows: np.ndarray, edges: np.ndarray, places: np.ndarray) -> bool:
    fits = size >= 0
    for row in places:
        fits &= 0 <= row < size
    for i in range(len(rows)):
        fits &= 0 <= rows[i] < size
        for edge in edges[i]:
            fits &= 0 <= edge.need <= SETTLED
            for target in (edge.target, edge.second, edge.lookalike):
                fits &= NO_STATE <= target < size
    return fits


@kernel
def _write(
    states: np.ndarray,
    edges: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    symbols: np.ndarray,
    emits: np.ndarray,
    open_ends: np.ndarray,
    old_size: int,
    size: int,
    whole: bool,
    rows: np.ndarray,
    new_states: np.ndarray,
    new_edges: np.ndarray,
) -> None:
    n_actions = edges.shape[1]
    for row in range(0 if whole else min(size, old_size), max(size, old_size)):
        for action in range(n_actions):
            open_ends[edges[row, action].need] += -1 if row < old_size else 0
            edges[row, action].need = SETTLED
            open_ends[SETTLED] += 1 if row < size else 0
    for i, row in enumerate(rows):
        state = new_states[i]
        states[row], symbols[row, 0] = state, state.symbol
        emits[row, 0] = 0.0 if state.flags & ANY_SYMBOL else 1.0
        for action in range(n_actions):
            edge = new_edges[i, action]
            open_ends[edges[row, action].need] -= 1
            open_ends[edge.need] += 1
            edges[row, action] = edge
            targets[row, action, 0], targets[row, action, 1] = edge.target, edge.second
            weights[row, action, 0] = edge.share / CERTAIN
            weights[row, action, 1] = edge.second_share / CERTAIN
