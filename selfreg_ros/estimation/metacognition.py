"""The known/unknown judgement (section 2.2 and appendix B)."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.messages import Belief

KNOWN_ENTROPY = 0.3  # bits; the paper's 1.0 lets two equally likely states pass as known


@kernel
def entropy(beliefs: np.ndarray) -> float:
    """In bits. What the beliefs leave of 1 counts as one more possibility."""
    rest = 1.0 - beliefs.sum()
    total = -rest * np.log2(rest) if rest > 1e-12 else 0.0
    for belief in beliefs:
        if belief > 0.0:
            total -= belief * np.log2(belief)
    return total


def is_known(bits: float, explained: bool, threshold: float = KNOWN_ENTROPY) -> bool:
    """Known means that the model explains what was just seen, and in one way only."""
    return explained and bits <= threshold


def judge(belief: Belief, surprised: bool) -> bool:
    """Whether the agent is known: being sure that it is outside the model does not count."""
    inside = len(belief.rows) > 0 and bool(belief.weights[0] > 0.5)
    return is_known(entropy(belief.weights), inside and not surprised)
