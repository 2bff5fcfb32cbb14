"""Cell BLAST's view of a cell: its embedding, a cloud of noisy ones, and the distance between two such clouds."""

from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np

from scgrid.core.types import Array, Matrix

LEAK = 0.2
DRAWS = 50


@dataclass(frozen=True)
class Encoder:
    """A trained encoder, with its batch normalisation folded into the first layer."""

    hidden_weights: Array
    hidden_offsets: Array
    weights: Array
    offsets: Array

    def embed(self, logs: Matrix, genes: Array | slice = slice(None)) -> Array:
        hidden = logs @ self.hidden_weights[genes] + self.hidden_offsets
        return np.maximum(hidden, LEAK * hidden) @ self.weights + self.offsets


class Clouds(NamedTuple):
    centres: Array
    """Cells x models x dimensions."""
    draws: Array
    """Cells x models x draws x dimensions."""

    def take(self, rows: Array) -> "Clouds":
        return Clouds(self.centres[rows], self.draws[rows])


def embed(matrix: Matrix, encoders: list[Encoder]) -> Array:
    logs = matrix.log1p()
    return np.stack([encoder.embed(logs) for encoder in encoders], axis=1)


def draw(matrix: Matrix, encoders: list[Encoder], seed: int) -> Array:
    """Embeddings of Poisson draws around each cell. A cell's values seed its draws, so other cells do not matter."""
    draws = np.empty((matrix.shape[0], len(encoders), DRAWS, len(encoders[0].offsets)), np.float32)
    for row, cloud in enumerate(draws):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        values, genes = matrix.data[entries], matrix.indices[entries]
        logs = np.log1p(np.random.default_rng([seed, crc32(values.tobytes())]).poisson(values, (DRAWS, len(values))))
        cloud[:] = [encoder.embed(logs, genes) for encoder in encoders]
    return draws


def projection_distances(left: Clouds, right: Clouds) -> Array:
    """Pairs x models: the clouds' Wasserstein distance along the line between their centres, over their spreads."""
    line = left.centres - right.centres
    line[~line.any(axis=-1)] = 1
    ours, theirs = (np.sort((side.draws @ line[..., None])[..., 0]) for side in (left, right))
    inverse_spreads = sum(1 / np.maximum(side.std(axis=-1), 1e-30) for side in (ours, theirs))
    return np.abs(ours - theirs).mean(axis=-1) * inverse_spreads / 2
