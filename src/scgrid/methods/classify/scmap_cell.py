import math

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.classify._scmap import Scmap, feature_blocks
from scgrid.methods.contract import Predictor
from scgrid.numerics.blocks import dense
from scgrid.numerics.hartigan import hartigan_kmeans
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.statistics import moments, row_sums

KMEANS_PASSES = 50


class ScmapCell(Scmap):
    """The population that the three most similar training cells share, after product quantisation."""

    deviations = (
        "The three nearest cells vote, as documented; the original's code takes three arbitrary ones of the best ten.",
        "k-means makes Hartigan's single moves without Hartigan and Wong's quick-transfer stage.",
    )

    threshold: float | None = 0.5
    neighbours: PositiveInt = 3
    """How many of the most similar training cells must agree."""

    def estimate(self, shape: Shape) -> Cost:
        values = shape.cells * (self.features if self.genes == "all" else shape.genes)
        seconds = values * (5e-9 * math.sqrt(shape.cells) + 8e-11 * shape.query_cells)
        return Cost(1e-8 * shape.stored_values + seconds, 200 + 14e-6 * values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        columns = self.feature_columns(train)
        used, index = _quantised(train.matrix[:, columns], np.random.default_rng(self.seed))

        def predict(query: Cells) -> Prediction:
            best, similarity = np.empty(len(query), int), np.empty(len(query))
            rejected = np.empty(len(query), bool)
            for rows, values in feature_blocks(query, columns[used]):
                found = nearest(index, self.neighbours, np.pad(unit_rows(values), ((0, 0), (0, 1))))
                votes, empty = codes[found.indices], ~values.any(axis=1)
                best[rows], rejected[rows] = votes[:, 0], empty | (np.ptp(votes, axis=1) > 0)
                similarity[rows] = np.where(empty, 0, 1 - found.distances[:, 0] ** 2 / 2)
            return Prediction(populations[best], similarity, rejected)

        return predict


def _quantised(matrix: Matrix, random: np.random.Generator) -> tuple[Array, Array]:
    """The columns of the chunks that could be clustered, and each cell rebuilt from its unit sub-centroids.

    A last column brings each rebuilt cell to unit length, so that the nearest is the one with the largest product.
    """
    cells, features = matrix.shape
    chunks = 100 if features > 1000 else features // 10
    lengths = np.sqrt(row_sums(matrix, power=2))[:, None]
    lengths[lengths == 0] = 1
    by_column = sparse.csc_array(matrix)
    used, parts = [], []
    for chunk in np.arange(features // chunks * chunks).reshape(chunks, -1):
        points = dense(by_column[:, chunk], np.float64) / lengths
        members = hartigan_kmeans(points, math.isqrt(cells), random, passes=KMEANS_PASSES)
        if members is not None:
            used.append(chunk)
            parts.append(unit_rows(moments(points, members).means).astype(np.float32)[members])
    if not used:
        raise Skip("too few training cells differ on scmap's features to cluster them")
    index = np.hstack([*parts, np.zeros((cells, 1), np.float32)])
    index /= math.sqrt(len(used))
    index[:, -1] = np.sqrt(np.maximum(1 - row_sums(index, power=2), 0))
    return np.concatenate(used), index
