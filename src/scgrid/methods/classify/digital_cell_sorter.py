import numpy as np
from pydantic import Field, PositiveInt

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.markers.classifier import DE_DEVIATION, Caller, Calls, MarkerClassifier, Signature, flattened
from scgrid.methods.markers.names import Naming
from scgrid.methods.normalisation import scale_cells_to
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.statistics import moments, row_sums
from scgrid.numerics.ward import ward_clusters

FEWEST_CLUSTERS = 5
FEWEST_MARKERS = 4
SPREAD_CUTOFF = HIT_CUTOFF = 0.3
UNDEFINED_Z = -3.0


class DigitalCellSorter(MarkerClassifier):
    """DigitalCellSorter: Ward clusters of the query, each named by a vote of the markers raised in it."""

    citation = "Domanskyi et al. 2019, BMC Bioinformatics 20:369"
    deviations = (
        DE_DEVIATION,
        "It makes as many clusters as there are types, and at least the original's default of 5.",
        "The PCA is exact and the shuffles are seeded.",
        "Gene aliases are not converted, and labels carry no suffixes such as `#1`.",
    )
    paper = {"clusters": 8}
    check_settings = {"shuffles": 500}

    top_markers: PositiveInt = 5
    clusters: int | None = Field(None, ge=2)
    pcs: PositiveInt = 100
    shuffles: int = Field(10_000, ge=2)

    def estimate(self, shape: Shape) -> Cost:
        cells = shape.query_cells
        seconds = 5e-8 * shape.stored_values + cells * (5e-4 + 3e-8 * self.shuffles + 4e-8 * cells)
        return Cost(0.5 + seconds, 100 + 16e-6 * shape.stored_values + 2e-3 * cells)

    def learn(self, train: Cells, signatures: dict[str, Signature], naming: Naming) -> Caller:
        listed = {name: signature.high for name, signature in flattened(signatures, naming).items()}

        def call(query: Cells) -> Calls:
            filled = row_sums(query.matrix) > 0
            if filled.sum() < 2:
                raise Skip("it clusters the test cells, and fewer than two have counts")
            logs = _logged(query.matrix[np.flatnonzero(filled)])
            varying = _varying_genes(logs)
            types, columns, weights = _marker_weights(listed, varying)
            kept = logs[:, varying]
            points = fit_pca(kept, self.pcs).project(kept)
            clusters = ward_clusters(points, self.clusters or max(FEWEST_CLUSTERS, len(listed)))
            by_cluster = self._z_scores(np.ascontiguousarray(dense(logs[:, columns])), clusters, weights)
            scores = np.full((len(query), len(types)), UNDEFINED_Z)
            scores[filled] = by_cluster[clusters]
            return Calls(types, scores.argmax(axis=1), scores.max(axis=1), scores.max(axis=1) < 0)

        return call

    def _z_scores(self, values: Array, clusters: Array, weights: Array) -> Array:
        """Clusters x types: each vote against the non-zero votes that it gets when cells change clusters at random."""
        random = np.random.default_rng(self.seed)
        votes = _votes(_marker_hits(values, clusters[None]), weights)[0]
        totals = np.zeros((3, *votes.shape))
        for part in row_slices(self.shuffles, max(len(clusters), len(votes) * len(weights)), 1 << 20):
            shuffled = random.permuted(np.tile(clusters, (part.stop - part.start, 1)), axis=1)
            null = _votes(_marker_hits(values, shuffled), weights)
            totals += [(null > 0).sum(axis=0), null.sum(axis=0), (null**2).sum(axis=0)]
        means, squares = totals[1:] / np.maximum(totals[0], 1)
        spreads = np.sqrt(np.maximum(squares - means**2, 0))
        return np.divide(votes - means, spreads, out=np.full(votes.shape, UNDEFINED_Z), where=spreads > 1e-6)


def _logged(values: Matrix) -> Matrix:
    """In place: log2 of each cell's shares over the smallest share in the matrix, so that zeros stay zeros."""
    values.eliminate_zeros()
    scale_cells_to(values, 1)
    values.data /= values.data.min()
    np.log2(values.data, out=values.data)
    return values


def _varying_genes(logs: Matrix) -> Array:
    """Genes whose spread is a fair part of that of all values of expressed genes."""
    genes = moments(logs)
    size = logs.shape[0] * len(np.unique(logs.indices))
    overall = genes.squares.sum() / size - (genes.sums.sum() / size) ** 2
    return np.flatnonzero(genes.variances(ddof=0)[0] > SPREAD_CUTOFF**2 * max(overall, 0))


def _marker_weights(listed: dict[str, list[int]], varying: Array) -> tuple[list[str], Array, Array]:
    """The types that keep enough markers, those markers' columns, and their markers x types weights."""
    marks = np.array([np.isin(varying, columns) for columns in listed.values()]).T
    kept = marks.sum(axis=0) >= FEWEST_MARKERS
    if not kept.any():
        raise Skip(f"no type has {FEWEST_MARKERS} markers that vary among the test cells")
    used = marks[:, kept].any(axis=1)
    marks = marks[used][:, kept]
    types = [name for name, keep in zip(listed, kept, strict=True) if keep]
    return types, varying[used], marks / marks.sum(axis=0) / marks.sum(axis=1, keepdims=True)


@kernel("(f4[:, ::1], i8[:, ::1])", fastmath=True)
def _marker_hits(values: Array, clusterings: Array) -> Array:
    """Clusterings x clusters x markers: 1 where a marker's mean stands out among the clusters' means."""
    sizes = np.bincount(clusterings[0]).reshape(-1, 1)
    hits = np.empty((len(clusterings), len(sizes), values.shape[1]))
    for index, clusters in enumerate(clusterings):
        sums = np.zeros(hits.shape[1:], np.float32)
        for cell, cluster in enumerate(clusters):
            total, row = sums[cluster], values[cell]
            for marker in range(len(row)):
                total[marker] += row[marker]
        means = sums / sizes
        means -= means.sum(axis=0) / len(sizes)
        hits[index] = means > HIT_CUTOFF * np.sqrt((means * means).sum(axis=0) / len(sizes))
    return hits


def _votes(hits: Array, weights: Array) -> Array:
    votes = hits @ weights
    totals = votes.sum(axis=-1, keepdims=True)
    return votes / np.where(totals > 0, totals, 1)
