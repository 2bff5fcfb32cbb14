from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy import special
from sklearn.cluster import KMeans

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.markers.mast import find_markers
from scgrid.methods.normalisation import normalise
from scgrid.numerics.jit import kernel
from scgrid.numerics.quantiles import column_quantiles
from scgrid.numerics.statistics import moments, row_sums

EM_STEPS, EM_TOLERANCE = 10_000, 1e-8
EM_STARTS = (0.25, 0.5, 0.9)
"""The quantiles at which the scores are first split. The likelihood often has two peaks."""


class ScId(Classifier):
    """scID: each population's weighted MAST markers score the query, and a mixture picks the cells that match."""

    citation = "Boufea et al. 2020, iScience 23:100914"
    implementation = "scgrid"
    deviations = (
        "It is the algorithm of early 2019 (commit 2b0d1c5), which the authors later rewrote.",
        "The mixture and k-means each keep the best of three starts; the original takes one random start.",
        "Markers come from the MAST test as Seurat 2.3.0 runs it.",
    )
    paper = {"normalisation": "linear"}
    sees_query = True

    normalisation: Literal["cpm", "cp10k", "linear"] = "cpm"
    log_fold: NonNegativeFloat = 0.5
    posterior: Annotated[float, Field(gt=0, lt=1)] = 0.99

    def estimate(self, shape: Shape) -> Cost:
        per_population = 0.03 + 2e-5 * shape.query_cells
        return Cost(1e-7 * shape.stored_values + shape.populations * per_population, 24e-6 * shape.stored_values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        logs = train.matrix.copy()
        normalise(logs, "linear", "log_cp10k")
        found = find_markers(logs, codes, row_sums(train.matrix), smallest_log_fold=self.log_fold)
        columns = np.unique(np.concatenate([markers.columns for markers in found]))
        if not len(columns):
            raise Skip("no population has a significant marker")
        marks = np.array([np.isin(columns, markers.columns) for markers in found])

        def predict(query: Cells) -> Prediction:
            posteriors, standing = np.zeros((2, len(query), len(populations)))
            matches = np.zeros(posteriors.shape, bool)
            for code, scores in enumerate(self._scores(query.matrix[:, columns], marks)):
                posteriors[:, code], lower_mean = _upper_posterior(scores)
                posteriors[scores < lower_mean, code] = 0
                matched = matches[:, code] = posteriors[:, code] >= self.posterior
                if matched.sum() > 1 and np.ptp(scores[matched]) > 0:
                    standing[:, code] = (scores - scores[matched].mean()) / scores[matched].std(ddof=1)
            rejected = matches.sum(axis=1) == 0
            best = np.where(rejected, posteriors.argmax(axis=1), np.where(matches, standing, -np.inf).argmax(axis=1))
            return Prediction(populations[best], posteriors[np.arange(len(best)), best], rejected)

        return predict

    def _scores(self, values: Matrix, marks: Array) -> Array:
        """Populations x cells: the weighted mean of each population's scaled markers, less a constant."""
        ceilings = column_quantiles(values, 0.99)
        scaled, switched_on = values.astype(np.float64), values.astype(np.float64)
        # The original scales x + 1. The 1 shifts every cell alike, and without it zeros stay zeros.
        scaled.data = np.minimum(values.data, ceilings[values.indices]) / (ceilings[values.indices] + 1)
        switched_on.data = 1.0 * (values.data > column_quantiles(values, 0.25, with_zeros=False)[values.indices])
        # A gene counts once for each population that it marks.
        listings = marks.sum(axis=0)
        all_on, own_on = switched_on @ listings, switched_on @ (marks * listings).T
        weights = np.zeros(marks.shape)
        for code, own in enumerate(marks):
            sides = self._likely_cells(own_on[:, code], all_on)
            groups = moments(scaled, sides, 3)
            if groups.sizes[:2].min() > 1:
                gaps, spreads = groups.means[1] - groups.means[0], groups.variances()[:2].sum(axis=0)
                np.divide(gaps, spreads, out=weights[code], where=own & (gaps > 0) & (spreads > 0))
        totals = weights.sum(axis=1, keepdims=True)
        return np.ascontiguousarray((scaled @ (weights / np.where(totals > 0, totals, 1)).T).T)

    def _likely_cells(self, own_on: Array, all_on: Array) -> Array:
        """1 for cells that seem to be of the population, 0 for those that do not, and 2 for those left out."""
        sides, usable = np.full(len(all_on), 2), all_on > 0
        recall_and_precision = np.column_stack([own_on[usable], own_on[usable] / all_on[usable]])
        if usable.sum() < 2 or not np.ptp(recall_and_precision, axis=0).all():
            return sides
        fit = KMeans(2, n_init=3, tol=0, random_state=self.seed)
        clusters = fit.fit_predict(recall_and_precision / recall_and_precision.std(axis=0))
        by_recall, by_precision = fit.cluster_centers_.argmax(axis=0)
        if by_recall == by_precision:
            sides[usable] = clusters == by_recall
        return sides


def _upper_posterior(scores: Array) -> tuple[Array, float]:
    """Each score's posterior for the upper of two Gaussians, and the lower one's mean. A failed fit gives zeros."""
    fits = [_fit_two_gaussians(scores, 1.0 * (scores > cut)) for cut in np.quantile(scores, EM_STARTS)]
    likelihood, log_odds, means = max(fits, key=lambda fit: fit[0])
    if likelihood == -np.inf:
        return np.zeros(len(scores)), 0.0
    return special.expit(log_odds if means[1] > means[0] else -log_odds), means.min()


@kernel("(f8[::1], f8[::1])", error_model="numpy")
def _fit_two_gaussians(scores: Array, second: Array) -> tuple[float, Array, Array]:
    """EM from the second component's shares: the log likelihood (-inf on collapse), its log odds, and both means."""
    log_odds, means, previous = np.zeros(len(scores)), np.zeros(2), -np.inf
    densities = np.empty((2, len(scores)))
    for _ in range(EM_STEPS):
        for side in range(2):
            shares = second if side else 1 - second
            size = shares.sum()
            means[side] = (shares * scores).sum() / size
            squares = (scores - means[side]) ** 2
            variance = (shares * squares).sum() / size
            if not variance > 1e-16:
                return -np.inf, log_odds, means
            densities[side] = np.log(size / np.sqrt(variance)) - squares / (2 * variance)
        log_odds = densities[1] - densities[0]
        lesser = np.exp(-np.abs(log_odds))
        second = np.where(log_odds > 0, 1, lesser) / (1 + lesser)
        likelihood = (np.maximum(densities[0], densities[1]) + np.log1p(lesser)).sum()
        if likelihood - previous < EM_TOLERANCE:
            break
        previous = likelihood
    return likelihood, log_odds, means
