"""The small neural network inside each predictor and selector."""

from typing import Any, Protocol

import numpy as np

from selfreg_ros.jit import kernel

HIDDEN_UNITS = 8  # enough for a few thresholds, too few to memorise two laws as one
MAX_EPOCHS = 1500  # what has not been learned by then is taken to be unlearnable
TOLERANCE = 0.25  # outputs are rounded to whole numbers, so this leaves half the margin spare
# Resilient backpropagation: each weight's step grows while its gradient keeps its sign.
FIRST_STEP, MIN_STEP, MAX_STEP, STEP_GROWTH, STEP_SHRINK = 0.05, 1e-6, 2.0, 1.2, 0.5


class Regressor(Protocol):
    """What a predictor or selector is made of. scikit-learn's regressors qualify."""

    def fit(self, inputs: np.ndarray, targets: np.ndarray, /) -> Any: ...

    def predict(self, inputs: np.ndarray, /) -> np.ndarray: ...


class Network:
    """Three layers, tanh in the middle, with shortcuts from the inputs to the outputs.

    The shortcuts are solved first and the hidden layer learns what they leave. A linear law is
    therefore exact after a few examples, and holds for values never seen. The weights depend on
    the examples alone.
    """

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        """Learn targets (n, outputs) from inputs (n, variables)."""
        spread = inputs.std(axis=0)
        self._centre = inputs.mean(axis=0)
        # A variable that never varied says nothing, whatever value it takes later.
        self._scale = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
        scaled = self._scaled(inputs)
        random = np.random.default_rng(0)
        self._hidden = random.normal(size=(scaled.shape[1], HIDDEN_UNITS))
        shortcuts = np.linalg.lstsq(scaled, targets, rcond=None)[0]
        self._output = np.vstack([shortcuts, np.zeros((HIDDEN_UNITS, targets.shape[1]))])
        _train(scaled, np.ascontiguousarray(targets), self._hidden, self._output)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        scaled = self._scaled(inputs)
        return np.hstack([scaled, np.tanh(scaled @ self._hidden)]) @ self._output

    def _scaled(self, inputs: np.ndarray) -> np.ndarray:
        """Standardised inputs, and a last column of ones for the biases."""
        scaled = np.ones((len(inputs), inputs.shape[1] + 1))
        scaled[:, :-1] = (inputs - self._centre) * self._scale
        return scaled


@kernel
def _train(inputs: np.ndarray, targets: np.ndarray, hidden: np.ndarray, output: np.ndarray) -> None:
    hidden_slope, output_slope = np.zeros(hidden.shape), np.zeros(output.shape)
    hidden_last, output_last = np.zeros(hidden.shape), np.zeros(output.shape)
    for _ in range(MAX_EPOCHS):
        if backpropagate(inputs, targets, hidden, output, hidden_slope, output_slope) < TOLERANCE:
            return
        _descend(hidden, hidden_slope, hidden_last)
        _descend(output, output_slope, output_last)


@kernel
def backpropagate(
    inputs: np.ndarray,
    targets: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
    hidden_slope: np.ndarray,
    output_slope: np.ndarray,
) -> float:
    """Add the gradient of half the squared error to the slopes, and return the worst error."""
    n_inputs, n_hidden = hidden.shape
    units = np.zeros(n_inputs + n_hidden)
    worst = 0.0
    for example in range(len(inputs)):
        for i in range(n_inputs):
            units[i] = inputs[example, i]
        for h in range(n_hidden):
            drive = 0.0
            for i in range(n_inputs):
                drive += units[i] * hidden[i, h]
            units[n_inputs + h] = np.tanh(drive)
        for k in range(output.shape[1]):
            error = -targets[example, k]
            for u in range(len(units)):
                error += units[u] * output[u, k]
            worst = max(worst, abs(error))
            for u in range(len(units)):
                output_slope[u, k] += error * units[u]
            for h in range(n_hidden):
                blame = error * output[n_inputs + h, k] * (1.0 - units[n_inputs + h] ** 2)
                for i in range(n_inputs):
                    hidden_slope[i, h] += blame * units[i]
    return worst


@kernel
def _descend(weights: np.ndarray, slope: np.ndarray, last: np.ndarray) -> None:
    """Step against the slope, then clear it. `last` holds each weight's signed step before."""
    for i in range(weights.shape[0]):
        for j in range(weights.shape[1]):
            if slope[i, j] == 0.0:
                continue
            factor = STEP_GROWTH if slope[i, j] * last[i, j] > 0.0 else STEP_SHRINK
            size = min(max(abs(last[i, j]) * factor, MIN_STEP), MAX_STEP)
            if last[i, j] == 0.0:
                size = FIRST_STEP
            last[i, j] = size if slope[i, j] > 0.0 else -size
            weights[i, j] -= last[i, j]
            slope[i, j] = 0.0
