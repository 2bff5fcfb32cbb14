import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import PositiveInt
from scipy.stats import qmc
from sklearn.ensemble import ExtraTreesClassifier

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.numerics.blocks import dense
from scgrid.numerics.sampling import group_rows
from scgrid.numerics.statistics import moments

STEPS_ON_ALL, STEPS_ON_BATCH = 49, 51
TUNING_SHARE = 0.25
FEWEST_TUNING_CELLS = 5


class Trial(NamedTuple):
    percentile: float
    """Every population is resampled to this percentile of their sizes."""
    batch_share: float
    trees: float
    nodes: float


SEARCH_BOX = Trial(20, 0.2, 10, 100), Trial(50, 0.6, 200, 1000)


class Lambda(Classifier):
    """LAmbDA's forest: extremely randomised trees on balanced populations, tuned by the Brier score."""

    citation = "Johnson et al. 2019, Bioinformatics 35:4696"
    implementation = "scgrid"
    deviations = (
        "TensorFlow 1's online forest is replaced by scikit-learn's extremely randomised trees of the same size, "
        "with each cell weighted by the number of steps that would have shown it.",
        "It has one training set and unambiguous labels, as in the study, so its label mapping has nothing to do.",
        "Tuning uses training cells only, in a stratified split; the study's script also saw test cells.",
    )
    check_settings = {"trials": 1}
    sees_query = True

    normalisation: Literal["linear"] = "linear"
    trials: PositiveInt = 50

    def estimate(self, shape: Shape) -> Cost:
        genes = shape.values_per_cell / 10 if self.genes == "all" else shape.genes
        per_tree = 5e-4 + shape.cells * (3e-7 + 6e-8 * math.sqrt(genes))
        return Cost(105 * (self.trials + 1) * per_tree, 50 + 12e-6 * genes * (shape.cells + shape.query_cells))

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()

        def predict(query: Cells) -> Prediction:
            columns = variable_genes(train.matrix, query.matrix) if self.genes == "all" else slice(None)
            known, unknown = (np.log2(dense(cells.matrix[:, columns]) / 10 + 1) for cells in (train, query))
            random = np.random.default_rng(self.seed)
            best = self._tuned(known, codes, random)
            return Prediction.from_scores(_forest_probabilities(best, known, codes, unknown, random), populations)

        return predict

    def _tuned(self, values: Array, codes: Array, random: np.random.Generator) -> Trial:
        points = qmc.Sobol(len(Trial._fields), rng=random).random_base2(self.trials.bit_length())[: self.trials]
        trials = [Trial(*point) for point in qmc.scale(points, *SEARCH_BOX)]
        held = tuning_cells(codes, random)
        if len(trials) == 1 or not held.any():
            return trials[0]
        fitting, truth = (values[~held], codes[~held], values[held]), np.eye(codes.max() + 1)[codes[held]]
        return min(trials, key=lambda trial: ((_forest_probabilities(trial, *fitting, random) - truth) ** 2).sum())


def variable_genes(train: Matrix, query: Matrix) -> Array:
    """Of the genes detected in most cells of both sets together, the fifth with the highest variance."""
    parts, cells = (moments(train), moments(query)), train.shape[0] + query.shape[0]
    detected, sums, squares = np.sum([(part.detected[0], part.sums[0], part.squares[0]) for part in parts], axis=0)
    common = np.flatnonzero(detected > cells / 2)
    variances = (squares / cells - (sums / cells) ** 2)[common]
    if not len(common) or not len(kept := common[variances > np.percentile(variances, 80)]):
        raise Skip("too few genes are detected in most cells for LAmbDA's gene selection; set `genes`")
    return kept


def tuning_cells(codes: Array, random: np.random.Generator) -> Array:
    """A mask of a quarter of each population, or less where that would leave it under five cells."""
    held = np.zeros(len(codes), bool)
    for members in group_rows(codes):
        count = max(0, min(round(TUNING_SHARE * len(members)), len(members) - FEWEST_TUNING_CELLS))
        held[random.choice(members, count, replace=False)] = True
    return held


def balanced_rows(codes: Array, percentile: float, random: np.random.Generator) -> Array:
    """Rows in random order, with large populations cut and small ones topped up by repeats."""
    wanted, rows = math.ceil(np.percentile(np.bincount(codes), percentile)), []
    for members in group_rows(codes):
        rows += [random.permutation(members)[:wanted], random.choice(members, max(0, wanted - len(members)))]
    return random.permutation(np.concatenate(rows))


def _forest_probabilities(
    trial: Trial, values: Array, codes: Array, query: Array, random: np.random.Generator
) -> Array:
    rows = balanced_rows(codes, trial.percentile, random)
    steps = STEPS_ON_ALL + STEPS_ON_BATCH * (np.arange(len(rows)) < trial.batch_share * len(rows))
    forest = ExtraTreesClassifier(
        round(trial.trees), max_leaf_nodes=round(trial.nodes / 2), random_state=random.integers(2**31)
    )
    return forest.fit(values[rows], codes[rows], steps).predict_proba(query)
