import numpy as np
from scipy import sparse

from scgrid.numerics import dense_network
from scgrid.numerics.dense_network import Network, glorot_network, train_network

CODES = np.arange(10) % 3
VALUES = np.random.default_rng(0).poisson(1, (10, 6)).astype(np.float32)


def loss(parameters, rows, penalty):
    """Mean cross-entropy plus the penalty, of two weight matrices and two biases."""
    first, second, first_bias, second_bias = parameters
    logits = np.maximum(VALUES[rows] @ first + first_bias, 0) @ second + second_bias
    entropy = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(rows)), CODES[rows]]
    return entropy.mean() + penalty * ((first**2).sum() + (second**2).sum()) / 2


def numerical_gradients(parameters, rows, penalty):
    gradients = [np.zeros_like(values) for values in parameters]
    for values, gradient in zip(parameters, gradients, strict=True):
        for place in np.ndindex(values.shape):
            for sign in (1, -1):
                values[place] += sign * 1e-6
                gradient[place] += sign * loss(parameters, rows, penalty) / 2e-6
                values[place] -= sign * 1e-6
    return gradients


def test_starts_from_glorot_weights_and_zero_biases():
    network = glorot_network([500, 100, 3], np.random.default_rng(0))
    assert np.allclose([network.weights[0].min(), network.weights[0].max()], [-0.1, 0.1], atol=1e-3)
    assert not any(bias.any() for bias in network.biases)


def test_training_is_adam_with_a_short_last_batch_and_a_stepwise_decay(monkeypatch):
    monkeypatch.setattr(dense_network, "DECAY_STEPS", 4)
    random = np.random.default_rng(1)
    start = glorot_network([6, 4, 3], random)
    parameters = [values.astype(np.float64) for values in start.weights + start.biases]
    means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    batches = [rows for _ in range(3) for rows in np.split(random.permutation(10), [4, 8])]
    for step, rows in enumerate(batches, 1):
        rate = 0.01 * 0.5 ** ((step - 1) // 4) * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        for place, gradient in enumerate(numerical_gradients(parameters, rows, 0.05)):
            means[place] = 0.9 * means[place] + 0.1 * gradient
            squares[place] = 0.999 * squares[place] + 0.001 * gradient**2
            parameters[place] -= rate * means[place] / (np.sqrt(squares[place]) + 1e-8)
    schedule = {"epochs": 3, "batch": 4, "rate": 0.01, "decay": 0.5, "penalty": 0.05}
    trained = train_network(sparse.csr_array(VALUES), CODES, hidden=(4,), random=np.random.default_rng(1), **schedule)
    for found, expected in zip(trained.weights + trained.biases, parameters, strict=True):
        assert np.allclose(found, expected, atol=1e-5)
    expected = Network(parameters[:2], parameters[2:]).probabilities(VALUES)
    assert np.allclose(trained.probabilities(VALUES), expected, atol=1e-4)
