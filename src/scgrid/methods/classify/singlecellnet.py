import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.numerics.binary_forest import fit_binary_forest
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel
from scgrid.numerics.sampling import group_rows
from scgrid.numerics.statistics import Moments, moments, top_indices

USES_PER_GENE = 3
DECIMALS = 12
"""Correlations that are equal in theory must tie, because the order of the genes decides the pairs."""


class SingleCellNet(Classifier):
    """A random forest on whether one gene exceeds another; rejects a cell that looks like shuffled ones."""

    citation = "Tan and Cahan 2019, Cell Syst 9:207"
    implementation = "scgrid"
    deviations = ("Training cells are not down-sampled to 1,500 counts, which the study's script also left out.",)
    paper = {"normalisation": "linear", "top_genes": 25, "top_pairs": 50, "random_cells": 50, "trees": 2000}
    check_settings = {"trees": 50}
    gives_probabilities = True

    top_genes: PositiveInt = 10
    """For each population, this many of the most and of the least correlated genes."""
    top_pairs: PositiveInt = 25
    random_cells: NonNegativeInt = 70
    trees: PositiveInt = 1000

    def estimate(self, shape: Shape) -> Cost:
        genes, pairs = min(shape.genes, 2 * self.top_genes * shape.populations), self.top_pairs * shape.populations
        choosing = genes**2 * (1e-10 * shape.cells + 6e-8 * shape.populations)
        forest = self.trees * (1.2e-8 * shape.cells * pairs**0.5 + 1e-7 * shape.query_cells)
        memory = 100 + 4e-5 * genes**2 + 1e-6 * shape.cells * (3 * pairs + 2 * self.trees)
        return Cost(2e-8 * shape.stored_values + choosing + forest, memory)

    def fit(self, train: Cells) -> Predictor:
        codes, populations = pd.factorize(train.labels)  # the order of first appearance decides the pairs
        pairs, random = self.gene_pairs(train.matrix, codes), np.random.default_rng(self.seed)
        features = _pair_features(train.matrix, pairs)
        fakes = random.permuted(features, axis=0)[random.permutation(len(train))[: self.random_cells]]
        features = np.vstack([features, random.permuted(fakes, axis=1)])
        forest = fit_binary_forest(
            features, np.append(codes, np.full(len(fakes), len(populations))), self.trees, random
        )

        def predict(query: Cells) -> Prediction:
            shares = forest.vote_shares(_pair_features(query.matrix, pairs))
            real = shares[:, : len(populations)]
            rejected = shares.argmax(axis=1) == len(populations)
            return Prediction(populations[real.argmax(axis=1)], real.max(axis=1), rejected)

        return predict

    def gene_pairs(self, matrix: Matrix, codes: Array) -> Array:
        """Pairs x 2 columns: for each population, those whose first gene most typically exceeds the second."""
        columns = self._candidate_genes(moments(matrix), moments(matrix, codes))
        values = matrix[:, columns]
        first, second = np.triu_indices(len(columns), 1)
        overall = _exceedances(values)[first, second]
        whole = Moments(np.array([[len(codes)]]), overall[None], overall[None], overall[None])
        chosen: list[int] = []
        for rows in group_rows(codes):
            scores = _indicator_correlations(_exceedances(values[rows])[first, second], len(rows), whole)
            order = top_indices(scores, len(scores))[: np.isfinite(scores).sum()]
            chosen += list(_first_with_genes_to_spare(order, first, second, self.top_pairs))
        if not chosen:
            raise Skip("no pair of expressed genes changes its order between training cells")
        unique = pd.unique(np.array(chosen))
        return columns[np.column_stack([first[unique], second[unique]])]

    def _candidate_genes(self, whole: Moments, by_population: Moments) -> Array:
        share = whole.detected[0] / whole.sizes[0]
        common = share > 0.05
        rare_but_high = ~common & (share > 0.001) & (whole.sums[0] > 2 * whole.detected[0])
        passing = np.concatenate([np.flatnonzero(common), np.flatnonzero(rare_but_high)])
        passing = passing[whole.variances()[0, passing] > 0]
        chosen = []
        for sums, size in zip(by_population.sums, by_population.sizes[:, 0], strict=True):
            order = passing[top_indices(_indicator_correlations(sums, size, whole)[passing], len(passing))]
            chosen += [order[: self.top_genes], order[-self.top_genes :]]
        return pd.unique(np.concatenate(chosen))


def _indicator_correlations(sums: Array, size: int, whole: Moments) -> Array:
    """Pearson's r with membership of a population whose `size` cells have these sums; -inf if undefined."""
    cells = whole.sizes[0, 0]
    spread = np.sqrt(whole.variances(ddof=0)[0] * size * (cells - size))
    undefined = np.full(len(sums), -np.inf)
    return np.divide(sums - size * whole.means[0], spread, undefined, where=spread > 0).round(DECIMALS)


@kernel("(f4[:, ::1], i4[:, ::1])")
def _add_exceedances(values: Array, counts: Array) -> None:
    for gene in range(values.shape[1]):
        tally = counts[gene, gene + 1 :]
        for cell in range(len(values)):
            value, later = values[cell, gene], values[cell, gene + 1 :]
            if value > 0:
                for other in range(len(later)):
                    tally[other] += value > later[other]


def _exceedances(matrix: Matrix) -> Array:
    """For each gene and each later one, the number of cells where the first is higher. No value is negative."""
    counts = np.zeros((matrix.shape[1],) * 2, np.int32)
    for rows in row_slices(matrix.shape[0], matrix.shape[1], 1 << 17):  # blocks that stay in the cache
        _add_exceedances(np.ascontiguousarray(dense(matrix[rows], np.float32)), counts)
    return counts


@kernel("(i8[::1], i8[::1], i8[::1], i8)")
def _first_with_genes_to_spare(order: Array, first: Array, second: Array, count: int) -> Array:
    uses = np.zeros(second[-1] + 1 if len(second) else 0, np.int64)
    chosen, found = np.empty(count, np.int64), 0
    for pair in order:
        if found < count and max(uses[first[pair]], uses[second[pair]]) < USES_PER_GENE:
            uses[first[pair]] += 1
            uses[second[pair]] += 1
            chosen[found] = pair
            found += 1
    return chosen[:found]


def _pair_features(matrix: Matrix, pairs: Array) -> Array:
    columns, places = np.unique(pairs, return_inverse=True)
    features = np.empty((matrix.shape[0], len(pairs)), np.uint8)
    for rows in row_slices(*features.shape):
        values = dense(matrix[rows][:, columns])
        features[rows] = values[:, places[:, 0]] > values[:, places[:, 1]]
    return features
