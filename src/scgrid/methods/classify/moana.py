import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import NuSVC

from scgrid.core.errors import InputError, Skip, listing
from scgrid.core.settings import InputFile
from scgrid.core.text_table import read_table
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.normalisation import scale_cells_to
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.sampling import group_rows
from scgrid.numerics.statistics import row_sums

FEWEST_TRANSCRIPTS = 500
DEEP_ENOUGH = 0.9
LARGEST_NU = 0.95

Projection = Callable[[Matrix], Array]


class Moana(Classifier):
    """A linear SVM on principal components, after pooling neighbours up to the training cells' depth."""

    citation = "Wagner and Yanai 2018, bioRxiv 456129"
    implementation = "scgrid"
    deviations = (
        "It is trained on the reference; the study applied the authors' pretrained PBMC model, which cannot be had.",
        "Where two populations overlap by more than nu, the SVM has no solution, and nu is doubled for that pair "
        "until it has; the original leaves choosing nu to its user.",
        "One setting of smoothing, components and nu serves every level of a hierarchy.",
        "Cells too shallow for a sub-classifier are rejected; the original leaves them their parent's label.",
    )
    sees_query = True

    normalisation: Literal["counts"] = "counts"
    smoothing: PositiveInt = 1
    """How many neighbours' counts, its own included, are summed for each training cell."""
    pcs: PositiveInt = 20
    nu: float = Field(0.02, gt=0, le=LARGEST_NU)
    """The share of training cells that may lie on the wrong side. It is doubled for pairs that overlap more."""
    hierarchy: InputFile | None = None
    """A table with the columns `population` and `parent`. Each parent gets a classifier of its own."""

    @model_validator(mode="after")
    def _check_hierarchy(self) -> Self:
        if self.hierarchy:
            read_lineages(self.hierarchy)
        return self

    def estimate(self, shape: Shape) -> Cost:
        pairs = 1.2e-7 * shape.cells**2 + 3e-9 * shape.query_cells**2
        return Cost(
            (2.5e-7 * shape.stored_values + pairs) * (2 if self.hierarchy else 1), 300 + 4e-5 * shape.stored_values
        )

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        lineages = read_lineages(self.hierarchy) if self.hierarchy else {}
        if self.hierarchy and not lineages.keys() & set(populations):
            raise Skip(f"{self.hierarchy.name} names none of the populations {listing(populations)}")
        label = self._fit_level(train.matrix, codes, [lineages.get(name, (name,)) for name in populations], 0)

        def predict(query: Cells) -> Prediction:
            best, rejected = label(query.matrix)
            return Prediction(populations[best], rejected=rejected)

        return predict

    def _fit_level(
        self, counts: Matrix, codes: Array, lineages: list[tuple[str, ...]], depth: int
    ) -> Callable[[Matrix], tuple[Array, Array]]:
        """From query counts to population codes and a mask of the cells too shallow to label."""
        present = np.unique(codes)
        if len(present) == 1:
            return lambda query: (np.full(query.shape[0], present[0]), np.zeros(query.shape[0], bool))
        names, branches = np.unique([lineage[: depth + 1][-1] for lineage in lineages], return_inverse=True)
        taken, branches = np.unique(branches[codes], return_inverse=True)
        if len(taken) == 1:
            return self._fit_level(counts, codes, lineages, depth + 1)
        choose = self._fit_fork(counts, branches, names[taken])
        members = group_rows(branches)
        below = [self._fit_level(counts[rows], codes[rows], lineages, depth + 1) for rows in members]

        def label(query: Matrix) -> tuple[Array, Array]:
            chosen, deep_enough = choose(query)
            best, rejected = np.empty(len(chosen), int), np.empty(len(chosen), bool)
            for branch in np.unique(chosen):
                rows = np.flatnonzero(chosen == branch)
                best[rows], rejected[rows] = below[branch](query[rows])
            return best, rejected | (depth > 0 and not deep_enough)

        return label

    def _fit_fork(self, counts: Matrix, branches: Array, names: Array) -> Callable[[Matrix], tuple[Array, bool]]:
        smoothed, k = counts, 1
        while k < min(self.smoothing, len(branches)):
            k = min(2 * k, self.smoothing)
            smoothed = pooled(counts, self._projection(smoothed, _depth(smoothed))(smoothed), k)
        total = _depth(smoothed)
        if total < FEWEST_TRANSCRIPTS:
            raise Skip(
                f"the training cells of {listing(names)} have a median of {total:,.0f} counts, and Moana needs "
                f"{FEWEST_TRANSCRIPTS}; raise `smoothing`"
            )
        projection = cache(lambda at: self._projection(smoothed, at))
        rows = equal_sized_rows(branches)
        vote = _one_versus_one(projection(total)(smoothed)[rows], branches[rows], self.nu)

        def choose(query: Matrix) -> tuple[Array, bool]:
            deepened, k = query, 1
            while _depth(deepened) < DEEP_ENOUGH * total and k < query.shape[0]:
                k *= 2
                deepened = pooled(query, projection(smoothing_depth(total, _depth(deepened)))(deepened), k)
            return vote(projection(total)(deepened)), _depth(deepened) >= DEEP_ENOUGH * total

        return choose

    def _projection(self, counts: Matrix, total: float) -> Projection:
        pca = fit_pca(freeman_tukey(counts, total), self.pcs)
        return lambda cells: pca.project(freeman_tukey(cells, total))


def _one_versus_one(points: Array, codes: Array, nu: float) -> Callable[[Array], Array]:
    """From points to the class that wins the most pairs; the first of them on a tie, as in libsvm."""
    members = group_rows(codes)
    pairs = np.array(list(combinations(range(len(members)), 2)))
    planes = np.array(
        [separating_plane(points[members[first]], points[members[second]], nu) for first, second in pairs]
    )

    def vote(query: Array) -> Array:
        votes = np.zeros((len(query), len(members)), int)
        for pair, plane in zip(pairs, planes, strict=True):
            votes[np.arange(len(query)), np.where(query @ plane[:-1] + plane[-1] > 0, pair[1], pair[0])] += 1
        return votes.argmax(axis=1)

    return vote


def separating_plane(first: Array, second: Array, nu: float) -> Array:
    """The weights and, last, the offset of a linear nu-SVM that is positive on the second class.

    Where the classes overlap by more than nu, libsvm crawls towards a margin of zero and ends at an arbitrary plane.
    """
    points, is_second = np.vstack([first, second]), np.repeat([False, True], [len(first), len(second)])
    while True:
        # scikit-learn raises a ValueError when the weights reach exactly zero.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), suppress(ValueError):
            svm = NuSVC(nu=nu, kernel="linear", max_iter=max(10_000, 2 * len(points))).fit(points, is_second)
            margin = nu * len(points) / np.abs(svm.dual_coef_).sum()  # libsvm divides the coefficients by it
            if svm.fit_status_ == 0 and margin > 10 * svm.tol:
                return np.append(svm.coef_, svm.intercept_)
        if nu == LARGEST_NU:
            raise Skip("two populations have the same cells, so no plane lies between them")
        nu = min(2 * nu, LARGEST_NU)


def _depth(counts: Matrix) -> float:
    return float(np.median(row_sums(counts)))


def freeman_tukey(counts: Matrix, total: float) -> Matrix:
    """sqrt(x) + sqrt(x + 1) of cells scaled to `total`, less 1: centring removes that, and zeros stay zero."""
    values = sparse.csr_array(counts, dtype=np.float32, copy=True)
    scale_cells_to(values, total)
    values.data = np.sqrt(values.data) + np.sqrt(values.data + 1) - 1
    return values


def pooled(counts: Matrix, scores: Array, k: int) -> Matrix:
    """Each cell's counts plus those of its k - 1 nearest neighbours."""
    graph = neighbour_graph(nearest(scores, k - 1).indices)
    graph.indices, graph.indptr = sparse.safely_cast_index_arrays(graph)  # the kernels are compiled for int32
    return counts + graph @ counts


def smoothing_depth(trained: float, query: float) -> float:
    """The largest of trained / 2, trained / 4, ... that the query reaches, else the first below 500."""
    total = trained / 2
    while total >= FEWEST_TRANSCRIPTS and DEEP_ENOUGH * total > query:
        total /= 2
    return total


def equal_sized_rows(codes: Array) -> Array:
    """Each class's rows, repeated until it is as large as the largest."""
    largest = np.bincount(codes).max()
    return np.concatenate([np.resize(rows, largest) for rows in group_rows(codes)])


def read_lineages(file: InputFile) -> dict[str, tuple[str, ...]]:
    """For each name in the table, its ancestors from the top down and then itself."""
    table = read_table(file.content, file.name, ["population", "parent"])[["population", "parent"]].drop_duplicates()
    if len(repeated := table["population"][table["population"].duplicated()]):
        raise InputError(f"{file.name} gives more than one parent for {listing(repeated.unique())}.")
    parents, lineages = dict(table.to_numpy()), {}
    for name in filter(None, [*parents, *parents.values()]):
        lineage = [name]
        while parent := parents.get(lineage[0]):
            if parent in lineage:
                raise InputError(f"{file.name} makes {parent!r} its own ancestor.")
            lineage.insert(0, parent)
        lineages[name] = tuple(lineage)
    return lineages
