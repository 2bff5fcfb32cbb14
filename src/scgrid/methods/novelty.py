"""How unlike every training population a query cell is, whatever classifier labels it.

Training and query cells share one PCA, so that the genes of a new population count. A cell is averaged with
its neighbours to remove noise, and its score is the squared Mahalanobis distance to the nearest population.
docs/ranking.md has the measurements.
"""

import warnings
from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from scgrid.core.types import Array, Cells
from scgrid.methods.gene_selection import select_genes
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.point_matching import match_shifted
from scgrid.numerics.scaling import unit_cells

NORMALISATION: Final = "log_cp10k"
GENES, PCS, NEIGHBOURS, FOLDS = 2000, 50, 12, 10
SAMPLE, SAMPLE_PER_POPULATION = 8000, 100
"""Everything is fitted on this many cells of each side, so the time is linear in the others."""
PRIOR_CELLS, RIDGE = 50, 0.5
"""How far a population's covariance is drawn to the common one, and to a sphere."""
FEWEST_CELLS = 5
"""Of a population or cluster in the query, for it to tell of a batch effect."""
CELLS_PER_CLUSTER, MOST_CLUSTERS = 8, 50
FEW_POPULATIONS, COSINE_OF_FEW, COSINE_OF_MANY = 4, 0.5, 0.6
"""How well directions between populations must agree. More populations agree more often by chance."""
BATCH_RATIO, STRONG_BATCH_RATIO, MOST_ABOVE_MEDIAN, MOST_OWN_EXCESS, STRANGER_RATIO = 1.1, 1.3, 1.3, 2, 5
"""Limits on ratios of query to training scores."""


@dataclass(frozen=True)
class Novelty:
    cells: pd.DataFrame
    """`novelty`, higher for a cell less like any training population, and `novelty_p`, the share of held-out
    training cells that score as high."""
    batch_allowance: float
    """The most that scores were divided by because the query's known populations all lie further out; 1 if not."""


def measure_novelty(train: Cells, query: Cells) -> Novelty:
    """Both on the scale `NORMALISATION`, with the same genes."""
    random = np.random.default_rng(0)
    codes = train.coded_labels()[1]
    order = random.permutation(len(train))
    is_needed = pd.Series(order).groupby(codes[order]).cumcount().to_numpy() < SAMPLE_PER_POPULATION
    kept = order[is_needed | (np.arange(len(train)) < SAMPLE)]
    anchors = np.sort(random.permutation(len(query))[:SAMPLE])

    sample = Cells(sparse.vstack([train.matrix[kept], query.matrix[anchors]], format="csr"), train.genes)
    columns = select_genes(sample, GENES, "dropout", logged=True)
    sample = sample.take_genes(columns)
    pca = fit_pca(sample.matrix, PCS)
    known, anchored = np.split(pca.project(sample.matrix), [len(kept)])

    reference = _Reference(known, codes[kept])
    shift, allowances = reference.batch_effect(anchored)
    pool = reference.pool_with(anchored - shift)
    scores = np.empty(len(query))
    is_anchor = np.isin(np.arange(len(query)), anchors)
    for rows in row_slices(len(query), 1, SAMPLE):
        points = pca.project(query.matrix[rows][:, columns]) - shift
        distances = reference.distances(points, pool, is_anchor[rows])
        scores[rows] = distances.min(axis=1) / allowances[distances.argmin(axis=1)]
    null = np.sort(reference.held_out_scores(pool))
    shares = (1 + len(null) - np.searchsorted(null, scores)) / (1 + len(null))
    return Novelty(pd.DataFrame({"novelty": scores, "novelty_p": shares}), float(allowances.max()))


class _Gaussians:
    """One for each population that has cells."""

    def __init__(self, points: Array, codes: Array) -> None:
        members = [points[codes == code] for code in np.unique(codes)]
        self._means = [cells.mean(axis=0) for cells in members]
        scatters = np.array([(c - mean).T @ (c - mean) for c, mean in zip(members, self._means, strict=True)])
        freedom = np.array([len(cells) - 1 for cells in members])
        votes = np.minimum(freedom, PRIOR_CELLS)
        common = np.tensordot(votes / np.maximum(freedom, 1), scatters, 1) / max(votes.sum(), 1)
        sphere = np.eye(len(common)) * max(RIDGE * common.diagonal().mean(), 1e-9)
        covariances = (scatters + PRIOR_CELLS * common) / (freedom + PRIOR_CELLS)[:, None, None] + sphere
        self._whiteners = [linalg.inv(linalg.cholesky(covariance)) for covariance in covariances]

    def distances(self, points: Array) -> Array:
        pairs = zip(self._means, self._whiteners, strict=True)
        return np.column_stack([np.square((points - mean) @ whitener).sum(axis=1) for mean, whitener in pairs])


class _Reference:
    def __init__(self, points: Array, codes: Array) -> None:
        self._codes, self._directions = codes, unit_cells(points)
        self._centres = pd.DataFrame(points).groupby(codes).median().to_numpy()
        self._gaussians = _Gaussians(self._directions, codes)
        folds = np.argsort(np.argsort(codes, kind="stable")) % FOLDS
        masks = (folds == fold for fold in np.unique(folds))
        self._folds = [(mask, _Gaussians(self._directions[~mask], codes[~mask])) for mask in masks]

    def pool_with(self, query: Array) -> Array:
        """The cells among which neighbours are sought. Both sides use it, so that both are smoothed alike."""
        return np.vstack([self._directions, unit_cells(query)])

    def distances(self, points: Array, pool: Array, in_pool: Array) -> Array:
        """Cells x populations."""
        return self._gaussians.distances(_smoothed(unit_cells(points), pool, in_pool))

    def held_out_scores(self, pool: Array) -> Array:
        """Each training cell's score under Gaussians that were fitted without it."""
        smoothed = _smoothed(self._directions, pool, np.ones(len(self._codes), bool))
        scores = np.empty(len(smoothed))
        for mask, others in self._folds:
            scores[mask] = others.distances(smoothed[mask]).min(axis=1)
        return scores

    def batch_effect(self, query: Array) -> tuple[Array, Array]:
        """The shift that the query's populations share, and how much further out each lies once it is undone.

        Populations vote, not cells, so a new population is not taken for a batch effect however large it is.
        """
        count = len(self._centres)
        shift, allowances = np.zeros(query.shape[1]), np.ones(count)
        ratios = self._ratios(query, np.zeros(len(query), int))
        if ratios.empty or ratios.quantile(0.25, interpolation="lower") <= BATCH_RATIO:
            return shift, allowances
        clusters = _clusters(query, 2 * count + 2)
        found = _medians(query, clusters).to_numpy()
        rows, known = match_shifted(found, self._centres, COSINE_OF_MANY if count > FEW_POPULATIONS else COSINE_OF_FEW)
        if not len(known):
            return shift, allowances
        shift = _common_part(found[rows] - self._centres[known])
        ratios = self._ratios(query - shift, clusters).filter(known)
        if len(ratios):
            # A batch moves some populations more than others, but the highest ratios may be those of a new one.
            median, upper = ratios.quantile([0.5, 0.75], interpolation="lower")
            common = max(1.0, min(upper, MOST_ABOVE_MEDIAN * median))
            allowances[:] = common
            if median > STRONG_BATCH_RATIO:
                allowances[ratios.index] = ratios.clip(common, max(common, 1 + MOST_OWN_EXCESS * (median - 1)))
        return shift, allowances

    def _ratios(self, query: Array, clusters: Array) -> pd.Series:
        """By population, the median score of the query cells nearest to it over that of its own cells.

        A cluster that lies far beyond the population's closest one is left out, as it may be of a new type.
        """
        pool = self.pool_with(query)
        distances = self.distances(query, pool, np.ones(len(query), bool))
        scores, codes = pd.Series(distances.min(axis=1)), distances.argmin(axis=1)
        parts = scores.groupby([codes, clusters])
        typical = parts.transform("median").where(parts.transform("size") >= FEWEST_CELLS)
        is_close = (typical <= STRANGER_RATIO * typical.groupby(codes).transform("min")).to_numpy()
        # The cells of a smaller population are averaged with strangers, so their own scores are no standard.
        own = _medians(self.held_out_scores(pool), self._codes, fewest=NEIGHBOURS)[0]
        return (scores[is_close].groupby(codes[is_close]).median() / own.clip(lower=1e-9)).dropna()


def _clusters(points: Array, wanted: int) -> Array:
    count = max(1, min(wanted, MOST_CLUSTERS, len(points) // CELLS_PER_CLUSTER))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct cells than clusters
        return np.asarray(KMeans(count, n_init=3, random_state=0).fit_predict(unit_cells(points - points.mean(axis=0))))


def _smoothed(points: Array, pool: Array, in_pool: Array) -> Array:
    """The mean of each point and its nearest other points of the pool."""
    found = nearest(pool, NEIGHBOURS + 1, points, dtype=np.float32).indices
    total = np.where(in_pool[:, None], pool[found[:, -1]], points)
    for column in found.T[:-1]:
        total += pool[column]
    return total / found.shape[1]


def _medians(values: Array, codes: Array, fewest: int = FEWEST_CELLS) -> pd.DataFrame:
    groups = pd.DataFrame(values).groupby(codes)
    return groups.median()[groups.size() >= fewest]


def _common_part(offsets: Array) -> Array:
    """The median offset. Of two middle values it takes the one nearer to no shift."""
    padding = np.zeros((1 - len(offsets) % 2, offsets.shape[1]))
    return np.asarray(np.median(np.vstack([offsets, padding]), axis=0))
