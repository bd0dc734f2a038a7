"""Follow a log through a learned graph, and measure how well the graph predicts it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selfreg_ros.logs.log import NO_ACTION, Episode
from selfreg_ros.model.hmm import Hmm, forward
from selfreg_ros.model.viterbi import viterbi
from selfreg_ros.worlds.equivalence import Tables

TOLERANCE = 0.05  # noise and slip allowed for while following; the result hardly depends on it
JUMP = 1e-3  # lets the filter find itself again where the graph is wrong
PRUNE = 1e-4  # coarse, to bound the memory of a filter that is lost among many states
PIECE = 2000  # steps decoded at a time, for the same reason


@dataclass(frozen=True)
class Prediction:
    steps: int
    accuracy: float  # share of next observations that the model named before seeing them
    baseline: float  # the same for a table of the last observation and action, without memory


def predict(graph: Tables, seen: Sequence[Episode], held_out: Sequence[Episode]) -> Prediction:
    """The model starts each held-out episode not knowing where it is. `seen` trains the table."""
    actions, symbols = joined(held_out)
    scored = np.flatnonzero(actions != NO_ACTION)
    trellis = forward(_tolerant(graph), actions, symbols, PRUNE)
    alphabet, shown = np.unique(graph.symbols, return_inverse=True)
    right = 0
    for step in scored:
        live = slice(trellis.starts[step - 1], trellis.starts[step])
        targets = graph.successors[trellis.states[live], actions[step]]
        if (known := targets >= 0).any():
            votes = np.bincount(shown[targets[known]], trellis.beliefs[live][known])
            right += int(alphabet[votes.argmax()] == symbols[step])

    table: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for (before, action, after), times in _triples(seen).items():
        table[before, action][after] = times
    remembered = sum(
        times
        for (before, action, after), times in _triples(held_out).items()
        if (options := table[before, action]) and options.most_common(1)[0][0] == after
    )
    return Prediction(len(scored), right / len(scored), remembered / len(scored))


def follow(graph: Tables, episodes: Sequence[Episode]) -> np.ndarray:
    """The graph's likeliest row at each observation of the episodes, or -1."""
    hmm, (actions, symbols) = _tolerant(graph), joined(episodes)
    pieces = [slice(first, first + PIECE) for first in range(0, len(symbols), PIECE)]
    return np.concatenate([viterbi(hmm, actions[p], symbols[p], PRUNE)[0] for p in pieces])


def joined(episodes: Sequence[Episode]) -> tuple[np.ndarray, np.ndarray]:
    """The action before each observation (NO_ACTION at a start), and the observations."""
    actions = np.concatenate([np.append(NO_ACTION, actions) for _, actions in episodes])
    return actions.astype(np.int64), np.concatenate([symbols for symbols, _ in episodes])


def _tolerant(graph: Tables) -> Hmm:
    hmm = Hmm.from_tables(graph.symbols, graph.successors)
    return hmm._replace(noise=TOLERANCE, slip=TOLERANCE, jump=JUMP)


def _triples(episodes: Sequence[Episode]) -> Counter[tuple[int, int, int]]:
    counts: Counter[tuple[int, int, int]] = Counter()
    for symbols, actions in episodes:
        counts.update(zip(symbols.tolist(), actions.tolist(), symbols[1:].tolist(), strict=False))
    return counts
