from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from scgrid.core.types import Array, Cells, Cost, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.numerics.ranks import spearman_rows
from scgrid.numerics.statistics import moments, top_indices
from scgrid.numerics.subset_spearman import SortedCells

DECIMALS = 12
"""Correlations are compared with each other, so those that are equal in theory must be equal in fact."""


@dataclass(frozen=True)
class _Contrast:
    """One population against the other branch of a node, with the sorted correlations of both sides' cells."""

    genes: Array
    profile: Array
    own: Array
    others: Array

    def scores(self, cells: SortedCells, rows: Array) -> Array:
        correlations = cells.spearman(rows, self.genes, self.profile).round(DECIMALS)
        own, others = (np.searchsorted(side, correlations, "right") / len(side) for side in (self.own, self.others))
        return own - (1 - others)


class Chetah(Classifier):
    """Walks down a tree of the populations; rejects a cell that is unsure at any fork."""

    citation = "de Kanter et al. 2019, Nucleic Acids Res 47:e95"
    implementation = "scgrid"
    deviations = ("A cell that stops at an inner node is rejected; the original names the node.",)
    paper = {"normalisation": "linear"}
    takes_corrected = ("matrix",)

    threshold: float | None = 0.1
    contrast_genes: int = Field(200, ge=2)
    """How many genes set a population against the other branch. Ignored if `genes` has chosen them already."""

    def estimate(self, shape: Shape) -> Cost:
        seconds = shape.stored_values * (3e-8 + 2e-9 * shape.populations**1.3)
        return Cost(seconds, 50 + 16e-6 * shape.stored_values + 2e-5 * shape.cells * shape.populations)

    def fit(self, train: Cells) -> Predictor:
        codes, populations = pd.factorize(train.labels)  # ties go to the population that appears first
        profiles = moments(train.matrix, codes).means
        forks = population_tree(profiles)
        count = self.contrast_genes if self.genes == "all" else len(train.genes)
        chosen = {
            (node, population): top_indices(np.abs(profiles[population] - profiles[other].mean(axis=0)), count)
            for node, fork in enumerate(forks)
            for own, other in (fork, fork[::-1])
            for population in own
        }
        columns = np.unique(np.concatenate(list(chosen.values())))
        cells = SortedCells(train.matrix[:, columns])

        def contrast(node: int, population: int, other: Array) -> _Contrast:
            genes, profile = np.searchsorted(columns, chosen[node, population]), profiles[population, columns]
            sides = (np.flatnonzero(np.isin(codes, side)) for side in (population, other))
            own, others = (np.sort(cells.spearman(rows, genes, profile[genes]).round(DECIMALS)) for rows in sides)
            return _Contrast(genes, profile[genes], own, others)

        contrasts = [
            [contrast(node, population, other) for own, other in (fork, fork[::-1]) for population in own]
            for node, fork in enumerate(forks)
        ]

        def predict(query: Cells) -> Prediction:
            best, confidence = _walk(SortedCells(query.matrix[:, columns]), len(query), forks, contrasts)
            return Prediction(populations[best], confidence)

        return predict


def population_tree(profiles: Array) -> list[tuple[Array, Array]]:
    """The populations in the two branches of each fork, depth first, the earliest population's branch first."""
    ranks = spearman_rows(profiles)
    distances = squareform(np.maximum(1 - np.abs(ranks @ ranks.T), 0), checks=False)
    forks, waiting = [], [hierarchy.to_tree(hierarchy.linkage(distances, "average"))]
    while waiting:
        if not (node := waiting.pop()).is_leaf():
            first, second = sorted((node.left, node.right), key=lambda branch: min(branch.pre_order()))
            forks.append((np.sort(first.pre_order()), np.sort(second.pre_order())))
            waiting += [second, first]
    return forks


def _walk(
    cells: SortedCells, count: int, forks: list[tuple[Array, Array]], contrasts: list[list[_Contrast]]
) -> tuple[Array, Array]:
    """Each cell's leaf, and its lowest confidence on the way: a threshold on that is the original's early stop."""
    best, confidence = np.zeros(count, int), np.full(count, np.inf)
    for (first, second), of_fork in zip(forks, contrasts, strict=True):
        members = np.concatenate([first, second])
        rows = np.flatnonzero(np.isin(best, members))
        scores = np.array([contrast.scores(cells, rows) for contrast in of_fork])
        winner, split = scores.argmax(axis=0), len(first)
        rivals = np.where(winner < split, scores[split:].mean(axis=0), scores[:split].mean(axis=0))
        best[rows], confidence[rows] = members[winner], np.minimum(confidence[rows], scores.max(axis=0) - rivals)
    return best, confidence
