"""A small ReLU network with a softmax output, trained by Adam in float32. Its input may be sparse."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_blocks, row_slices
from scgrid.numerics.jit import kernel

DECAY_STEPS = 1000


@kernel("(f4[::1], f4[::1], f4[::1], f4[::1], f4, f4)", fastmath=True, error_model="numpy")
def _adam(values: Array, gradient: Array, mean: Array, square: Array, rate: float, penalty: float) -> None:
    tiny, zero = np.float32(1e-15), np.float32(0)
    for place in range(len(values)):
        slope = gradient[place] + penalty * values[place]
        first = np.float32(0.9) * mean[place] + np.float32(0.1) * slope
        second = np.float32(0.999) * square[place] + np.float32(0.001) * slope * slope
        value = values[place] - rate * first / (np.sqrt(second) + np.float32(1e-8))
        # The weights of silent units decay towards denormal numbers, on which arithmetic is very slow.
        mean[place] = first if abs(first) > tiny else zero
        square[place] = max(second, tiny * tiny)
        values[place] = value if abs(value) > tiny else zero


@dataclass(frozen=True)
class Network:
    weights: list[Array]
    biases: list[Array]

    def probabilities(self, matrix: Matrix) -> Array:
        return np.vstack([self._activations(block)[-1] for _, block in row_blocks(matrix)])

    def gradients(self, matrix: Matrix, codes: Array) -> list[Array]:
        """Of the mean cross-entropy: for each layer's weights, then for each layer's biases."""
        *inputs, errors = self._activations(matrix)
        errors[np.arange(len(codes)), codes] -= 1
        errors /= len(codes)
        of_weights, of_biases = [], []
        for layer in reversed(range(len(inputs))):
            of_weights.append(inputs[layer].T @ errors)
            of_biases.append(errors.sum(axis=0))
            if layer:
                errors = errors @ self.weights[layer].T * (inputs[layer] > 0)
        return of_weights[::-1] + of_biases[::-1]

    def _activations(self, matrix: Matrix) -> list[Matrix]:
        layers = [matrix]
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            layers.append(np.maximum(layers[-1] @ weights + bias, 0))
        return [*layers, softmax(layers[-1] @ self.weights[-1] + self.biases[-1], axis=1)]


def glorot_network(widths: list[int], random: np.random.Generator) -> Network:
    """Uniform weights within sqrt(6 / (inputs + outputs)), and zero biases."""
    shapes = list(pairwise(widths))
    weights = [(random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))).astype(np.float32) for shape in shapes]
    return Network(weights, [np.zeros(width, np.float32) for width in widths[1:]])


def train_network(
    matrix: Matrix,
    codes: Array,
    *,
    hidden: tuple[int, ...],
    epochs: int,
    batch: int,
    rate: float,
    decay: float = 1,
    penalty: float,
    random: np.random.Generator,
) -> Network:
    """The loss is the mean cross-entropy plus `penalty` x half the squared weights.

    `matrix` is float32. The rate is multiplied by `decay` after every 1,000 steps.
    """
    network = glorot_network([matrix.shape[1], *hidden, int(codes.max()) + 1], random)
    parameters = [values.ravel() for values in network.weights + network.biases]
    states = [np.zeros((2, len(values)), np.float32) for values in parameters]
    step = 0
    for _ in range(epochs):
        order = random.permutation(len(codes))
        for part in row_slices(len(codes), 1, batch):
            gradients = network.gradients(matrix[order[part]], codes[order[part]])
            scheduled = rate * decay ** (step // DECAY_STEPS)
            step += 1
            unbiased = np.float32(scheduled * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
            for number, (values, gradient, state) in enumerate(zip(parameters, gradients, states, strict=True)):
                shrinkage = np.float32(penalty if number < len(network.weights) else 0)
                _adam(values, gradient.ravel(), state[0], state[1], unbiased, shrinkage)
    return network
