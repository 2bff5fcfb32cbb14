"""SC3 (Kiselev et al. 2017, Nat Methods 14:483): the consensus of many k-means runs on spectral embeddings."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import complete
from scipy.spatial.distance import squareform
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.methods.cluster._correlation import correlation_distances, on_varying_cells
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.hartigan_wong import HartiganWong
from scgrid.numerics.pca import top_eigenvectors
from scgrid.numerics.ranks import rank_rows, unit_rows
from scgrid.numerics.trees import cut_tree

KINDS: tuple[OutputKind, ...] = ("matrix",)
LIBRARIES: tuple[str, ...] = ()

MOST_CELLS = 5000
"""Above this, a random sample of this size is clustered and an SVM labels the rest."""
MOST_DIMENSION_COUNTS = 15


def estimate(cells: int, columns: int) -> Cost:
    used = min(cells, MOST_CELLS)
    seconds = 3e-8 * _starts(cells) * used**2 + 6e-10 * used**3 + 4e-11 * cells * used * columns
    return Cost(seconds, memory_mb=40e-6 * used**2 + 32e-6 * used * columns + 4e-6 * cells * columns)


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    def label(varying: Matrix) -> Array:
        cells, random = varying.shape[0], np.random.default_rng(seed)
        sample = np.sort(random.choice(cells, min(cells, MOST_CELLS), replace=False))
        train = dense(varying[sample], np.float64)
        labels = _consensus_clusters(train, min(populations, len(sample)), _starts(cells), random)
        if len(sample) == cells:
            return labels
        extended = _svm_labels(train, labels, varying)
        extended[sample] = labels
        return extended

    return on_varying_cells(values, label)


def _starts(cells: int) -> int:
    return 50 if cells > 2000 else 1000


def _consensus_clusters(values: Array, clusters: int, starts: int, random: np.random.Generator) -> Array:
    cells = len(values)
    counts = np.arange(max(1, 4 * cells // 100), -(-7 * cells // 100) + 1)
    counts = random.choice(counts, min(len(counts), MOST_DIMENSION_COUNTS), replace=False)
    runs = [
        HartiganWong(vectors[:, :count]).labels(clusters, starts, random)
        for vectors in _embeddings(values, counts.max())
        for count in counts
    ]
    return consensus(np.column_stack(runs), clusters)


def _embeddings(values: Array, dimensions: int) -> Iterator[Array]:
    """For each of three distances, its principal axes and the eigenvectors of its graph Laplacian."""
    for measure in (euclidean_distances, correlation_distances, lambda rows: correlation_distances(rank_rows(rows))):
        distances = measure(values)
        standardised = unit_rows(distances, centre=True)
        yield top_eigenvectors(standardised @ standardised.T, dimensions)[1]
        affinities = np.exp(distances / -max(distances.max(), 1e-300), out=standardised)
        roots = np.sqrt(affinities.sum(axis=1))
        affinities /= np.outer(roots, roots)
        yield top_eigenvectors(affinities, dimensions)[1]


def consensus(runs: Array, clusters: int) -> Array:
    """Complete linkage on the rows of the matrix that counts the runs (columns) in which two cells are together."""
    patterns, pattern_of_cell, cells = np.unique(runs, axis=0, return_inverse=True, return_counts=True)
    if len(patterns) <= clusters:
        return pattern_of_cell
    members = np.eye(runs.max() + 1)[patterns].reshape(len(patterns), -1)
    # The rows' inner products, without the matrix itself. They are whole numbers, so ties stay exact.
    products = members @ ((members.T * cells) @ members) @ members.T
    squared = products.diagonal()[:, None] + products.diagonal() - 2 * products
    return cut_tree(complete(squareform(squared, checks=False)), clusters)[pattern_of_cell]


def _svm_labels(train: Array, labels: Array, values: Matrix) -> Array:
    """A one-against-one linear SVM on standardised genes."""
    if labels.max() == 0:
        return np.zeros(values.shape[0], np.int64)
    scaler = StandardScaler().fit(train)
    train = scaler.transform(train)
    svm = SVC(kernel="precomputed").fit(train @ train.T, labels)
    blocks = (dense(values[rows], np.float64) for rows in row_slices(values.shape[0], max(train.shape)))
    return np.concatenate([svm.predict(scaler.transform(block) @ train.T) for block in blocks])
