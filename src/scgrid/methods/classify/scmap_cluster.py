import numpy as np

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Prediction, Shape
from scgrid.methods.classify._scmap import Scmap, feature_blocks
from scgrid.methods.contract import Predictor
from scgrid.numerics.medians import group_medians
from scgrid.numerics.ranks import spearman_rows, unit_rows


class ScmapCluster(Scmap):
    """The population median on which two of cosine, Pearson and Spearman agree."""

    deviations = ("A near tie between populations goes to the more similar one; the original draws at random.",)

    threshold: float | None = 0.7

    def estimate(self, shape: Shape) -> Cost:
        features = self.features if self.genes == "all" else shape.genes
        values = features * (shape.cells + 4 * shape.query_cells)
        kept = shape.cells * min(features / 2, shape.values_per_cell)
        return Cost(1e-8 * shape.stored_values + 1e-8 * values, 200 + 12e-6 * kept)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        columns = self.feature_columns(train)
        medians = group_medians(train.matrix[:, columns], codes)
        usable = medians.any(axis=1)
        if not usable.any():
            raise Skip("every population's median is zero on all of scmap's features")
        centroids = _measures(medians[usable])

        def predict(query: Cells) -> Prediction:
            best, similarity = np.empty(len(query), int), np.empty(len(query))
            rejected = np.empty(len(query), bool)
            for rows, values in feature_blocks(query, columns):
                similarities = [cells @ theirs.T for cells, theirs in zip(_measures(values), centroids, strict=True)]
                best[rows], similarity[rows], agreed = _vote(np.array(similarities))
                rejected[rows] = ~agreed | (np.ptp(values, axis=1) == 0)
            return Prediction(populations[usable][best], similarity, rejected)

        return predict


def _measures(values: Array) -> tuple[Array, Array, Array]:
    return unit_rows(values), unit_rows(values, centre=True), spearman_rows(values)


def _vote(similarities: Array) -> tuple[Array, Array, Array]:
    """From measures x cells x populations: the winner, its best similarity, and whether two measures chose it."""
    votes, values = similarities.argmax(axis=2), similarities.max(axis=2)
    winner = np.where(votes[1] == votes[2], votes[1], votes[0])
    agreeing = votes == winner
    return winner, np.where(agreeing, values, -np.inf).max(axis=0), agreeing.sum(axis=0) >= 2
