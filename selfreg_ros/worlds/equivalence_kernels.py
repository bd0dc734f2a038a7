"""The loops of `equivalence`. They stand apart so that loading a world needs no numba."""

import numpy as np

from selfreg_ros.jit import kernel


@kernel
def pair(
    symbols: np.ndarray,
    successors: np.ndarray,
    seen: np.ndarray,
    learned: np.ndarray,
    anchor: int,
) -> np.ndarray:
    """Try each learned state as the anchor's twin. All -1 if none fits everywhere."""
    twin = np.full(len(symbols), -1)
    queue = np.full(len(symbols), anchor)
    for candidate in range(len(seen)):
        twin[anchor] = candidate
        head, tail, fits = 0, 1, True
        while fits and head < tail:
            state = queue[head]
            head += 1
            fits = seen[twin[state]] == symbols[state]
            for action in range(successors.shape[1] if fits else 0):
                target, guess = successors[state, action], learned[twin[state], action]
                if twin[target] < 0 <= guess:
                    twin[target] = guess
                    queue[tail] = target
                    tail += 1
                elif guess < 0 or twin[target] != guess:
                    fits = False
        if fits:
            break
        for index in range(tail):
            twin[queue[index]] = -1
    return twin


@kernel
def refine(
    block: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
    end: np.ndarray,
    n_blocks: int,
    sources: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Hopcroft's refinement of `block`, in place. Block b is order[begin[b]:end[b]].

    `place` is the inverse of `order`. Action a leads to state s from the `sources` that start at
    offsets[s * actions + a].
    """
    n_actions = len(sources) // len(block)
    begin, marked = np.zeros(len(block), np.int64), np.zeros(len(block), np.int64)
    members, touched = np.zeros(len(block), np.int64), np.zeros(len(block), np.int64)
    for b in range(1, n_blocks):
        begin[b] = end[b - 1]
    splitter = 0
    while splitter < n_blocks:
        size = end[splitter] - begin[splitter]
        for index in range(size):
            members[index] = order[begin[splitter] + index]
        for action in range(n_actions):
            n_touched = 0
            for index in range(size):
                key = members[index] * n_actions + action
                for edge in range(offsets[key], offsets[key + 1]):
                    state = sources[edge]
                    b = block[state]
                    if marked[b] == 0:
                        touched[n_touched] = b
                        n_touched += 1
                    front = begin[b] + marked[b]  # marked states gather at their block's front
                    other = order[front]
                    order[front], order[place[state]] = state, other
                    place[other], place[state] = place[state], front
                    marked[b] += 1
            for index in range(n_touched):
                b = touched[index]
                cut, marked[b] = begin[b] + marked[b], 0
                if cut == end[b]:
                    continue
                if cut - begin[b] <= end[b] - cut:  # the smaller half becomes the new block
                    begin[n_blocks], end[n_blocks], begin[b] = begin[b], cut, cut
                else:
                    begin[n_blocks], end[n_blocks], end[b] = cut, end[b], cut
                for moved in range(begin[n_blocks], end[n_blocks]):
                    block[order[moved]] = n_blocks
                n_blocks += 1
        splitter += 1
