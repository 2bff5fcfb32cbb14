from collections.abc import Callable

import numpy as np
from pydantic import Field, PositiveInt
from scipy import stats
from scipy.special import expit

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.folds import inner_folds
from scgrid.methods.normalisation import Normalisation
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.platt import fit_platt
from scgrid.numerics.ranks import rank_rows
from scgrid.numerics.rbf_svm import RbfFit, RbfSvm, rbf_scores
from scgrid.numerics.statistics import moments

COSTS = (0.25, 0.5, 1.0)
SIGNIFICANCE = 0.05
SMALLEST_VARIANCE_SHARE = 1e-4
CALIBRATION_PARTS = 3


class ScPred(Classifier):
    """For each population, a Gaussian-kernel SVM on the principal components that tell it from the rest."""

    citation = "Alquicira-Hernandez et al. 2019, Genome Biol 20:264"
    implementation = "scgrid"
    deviations = (
        "It is the version of early 2019, not the later one that aligns the query with Harmony.",
        "Of two populations both get a model; the original modelled only the first.",
        "The cost is chosen on decision values, and only the final model is calibrated.",
    )
    gives_probabilities = True
    takes_corrected = ("matrix",)

    normalisation: Normalisation = "log2_cpm"
    threshold: float | None = 0.9
    pcs: PositiveInt = 10
    tuning_folds: int = Field(10, ge=2)

    def estimate(self, shape: Shape) -> Cost:
        seconds = 2e-7 * shape.stored_values + 2e-8 * shape.populations * shape.cells**2
        return Cost(seconds, 50 + min(270, 4e-6 * shape.cells**2) + 8e-6 * shape.stored_values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        spread = np.sqrt(moments(train.matrix).variances()[0])
        pca = fit_pca(train.matrix, self.pcs, scale=np.where(spread > 0, spread, np.inf))
        scores, random = pca.project(train.matrix), np.random.default_rng(self.seed)
        large = np.flatnonzero(pca.variances > SMALLEST_VARIANCE_SHARE * pca.variances.sum())
        # Scores have mean zero already; this standardises them.
        sizes = np.sqrt(pca.variances[large])
        points, models = scores[:, large] / sizes, {}
        for code in range(len(populations)):
            if len(components := informative_components(points, codes == code)):
                models[code] = components, self._calibrated_svm(points[:, components], codes == code, random)
        if not models:
            raise Skip("no principal component differs between a population and the rest")

        def predict(query: Cells) -> Prediction:
            projected = pca.project(query.matrix)[:, large] / sizes
            probabilities = [model(projected[:, components]) for components, model in models.values()]
            return Prediction.from_scores(np.column_stack(probabilities), populations[list(models)])

        return predict

    def _calibrated_svm(self, points: Array, inside: Array, random: np.random.Generator) -> Callable[[Array], Array]:
        width = _kernel_scale(points, random)
        svm = RbfSvm(points * width, inside)
        fits: list[RbfFit] = []
        for cost in COSTS:
            fits.append(svm.fit(cost, start=fits[-1] if fits else None))
        folds = inner_folds(inside, self.tuning_folds, random)
        best = max(fits, key=lambda fit: _mean_auc(_held_out_scores(svm, fit, folds), inside, folds))
        parts = inner_folds(inside, CALIBRATION_PARTS, random)
        slope, offset = fit_platt(_held_out_scores(svm, best, parts), inside)
        support, weights = points[best.weights != 0] * width, best.weights[best.weights != 0]
        return lambda query: expit(slope * (rbf_scores(query * width, support, weights) + best.bias) + offset)


def informative_components(points: Array, inside: Array) -> Array:
    """The columns on which a rank-sum test tells the cells inside from the rest, after Benjamini-Hochberg."""
    if not points.shape[1]:
        return np.arange(0)
    tests = stats.mannwhitneyu(points[inside], points[~inside], method="asymptotic")
    return np.flatnonzero(stats.false_discovery_control(tests.pvalue) < SIGNIFICANCE)


def _kernel_scale(points: Array, random: np.random.Generator) -> float:
    """The root of kernlab's estimate of sigma, from the distances of random pairs of cells."""
    first, second = random.integers(len(points), size=(2, len(points) // 2))
    squares = ((points[first] - points[second]) ** 2).sum(axis=1)
    return float(np.sqrt(np.mean(1 / np.quantile(squares[squares > 0], [0.1, 0.9])))) if squares.any() else 1.0


def _held_out_scores(svm: RbfSvm, whole: RbfFit, folds: Array) -> Array:
    scores = np.empty(len(folds))
    for fold in np.unique(folds):
        left_out = folds == fold
        scores[left_out] = svm.own_scores(svm.fit(whole.cost, start=whole, left_out=left_out))[left_out]
    return scores


def _mean_auc(scores: Array, inside: Array, folds: Array) -> float:
    """Over the folds that have cells of both sides."""
    areas = []
    for fold in np.intersect1d(folds[inside], folds[~inside]):
        ranks, positive = rank_rows(scores[None, folds == fold])[0], inside[folds == fold]
        areas.append((ranks[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum())
    return round(float(np.mean(areas)), 12) if areas else 0.0
