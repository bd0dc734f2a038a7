import numpy as np

from selfreg_ros.predictors.network import Network, backpropagate


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(7, 3)), random.normal(size=(7, 2))
    weights = random.normal(size=(3, 4)), random.normal(size=(7, 2))

    def errors():
        return np.hstack([inputs, np.tanh(inputs @ weights[0])]) @ weights[1] - targets

    slopes = np.zeros((3, 4)), np.zeros((7, 2))
    assert np.isclose(backpropagate(inputs, targets, *weights, *slopes), abs(errors()).max())
    for layer, slope in zip(weights, slopes, strict=True):
        for index in np.ndindex(layer.shape):
            before = (errors() ** 2).sum() / 2
            layer[index] += 1e-7
            assert np.isclose(((errors() ** 2).sum() / 2 - before) / 1e-7, slope[index], atol=1e-4)
            layer[index] -= 1e-7


def test_a_linear_law_holds_for_unseen_values_and_ignores_what_never_varied():
    network = Network()
    inputs = np.array([[1.0, 0, 5], [0, 1, 5], [2, 2, 5]])
    network.fit(inputs, 2 * inputs[:, :1] - inputs[:, 1:2] + 3)
    assert np.allclose(network.predict(np.array([[100.0, -50, -9]])), 253)


def test_the_hidden_layer_learns_a_narrow_window():
    network, inputs = Network(), np.arange(-29.0, 30)[:, None]
    targets = (abs(inputs) <= 2).astype(float)
    network.fit(inputs, targets)
    assert (network.predict(inputs).round() == targets).all()
