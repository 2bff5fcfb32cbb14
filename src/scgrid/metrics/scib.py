"""The default panel of scib-metrics 0.5.10 (Luecken et al. 2022). Each is from 0 to 1, and higher is better."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from scgrid.core.types import Array, Matrix, Neighbours
from scgrid.metrics.agreement import agreement
from scgrid.metrics.diffusion_kbet import diffusion_kbet
from scgrid.metrics.kbet import acceptance, neighbourhood_size
from scgrid.metrics.lisi import clisi, ilisi
from scgrid.metrics.mixing import crosstab
from scgrid.metrics.silhouette import bras, type_silhouettes
from scgrid.metrics.space import NEIGHBOURS, Space
from scgrid.metrics.variance import pcr_comparison
from scgrid.numerics.neighbour_search import EXACT_CELLS
from scgrid.numerics.sampling import group_rows, sample_rows
from scgrid.numerics.umap import fuzzy_graph

BIOLOGY = ("isolated_label_silhouette", "kmeans_nmi", "kmeans_ari", "label_silhouette", "clisi")
BATCH = ("bras", "ilisi", "kbet", "graph_connectivity", "pcr_comparison")
CONNECTIVITY_NEIGHBOURS, KBET_NEIGHBOURS = 14, 49
"""scib-metrics' 15 and 50, less the cell itself."""


def scib_metrics(
    space: Space, before: Array, types: Array | None, batches: Array, *, exact_cells: int = EXACT_CELLS
) -> dict[str, float]:
    """Those that the output's kind and the annotations allow. `before` are the uncorrected coordinates."""
    metrics = _mixing(space, before, types, batches) if batches.any() else {}
    if types is None:
        return metrics
    metrics["clisi"] = clisi(space, types)
    metrics["graph_connectivity"] = graph_connectivity(space.graph(space.local(CONNECTIVITY_NEIGHBOURS)), types)
    if space.coordinates is None:
        return metrics
    rows = sample_rows(len(space), exact_cells, types)
    metrics |= _compactness(space.coordinates[rows], types[rows], crosstab(types, batches))
    biology, batch = (float(np.mean([metrics.get(name, np.nan) for name in group])) for group in (BIOLOGY, BATCH))
    return metrics | {"scib_biology": biology, "scib_batch": batch, "scib_total": 0.6 * biology + 0.4 * batch}


def graph_connectivity(graph: Matrix, types: Array) -> float:
    """The mean over types of the share of cells in the largest strongly connected part of the type's graph."""
    parts = (connected_components(graph[rows][:, rows], connection="strong")[1] for rows in group_rows(types))
    return float(np.mean([np.bincount(labels).max() / len(labels) for labels in parts]))


def _mixing(space: Space, before: Array, types: Array | None, batches: Array) -> dict[str, float]:
    """The metrics that need two batches."""
    sizes = np.bincount(batches)
    k = min(neighbourhood_size(sizes), len(space) // 2)
    overall = acceptance(space.indices, np.arange(len(space)), batches, sizes, k=k, finite=True)
    metrics = {"ilisi": ilisi(space, batches), "kbet_overall": overall}
    if types is not None:
        metrics["kbet"] = diffusion_kbet(_connectivities(space), types, batches)
    if space.coordinates is not None:
        metrics["pcr_comparison"] = pcr_comparison(before, space.coordinates, batches)
        if types is not None:
            metrics["bras"] = bras(space.coordinates, types, batches)
    return metrics


def _connectivities(space: Space) -> Matrix:
    if space.distances is None:
        graph = space.graph(NEIGHBOURS)
        return graph.maximum(graph.T)
    return fuzzy_graph(Neighbours(space.indices[:, :KBET_NEIGHBOURS], space.distances[:, :KBET_NEIGHBOURS]))


def _compactness(coordinates: Array, types: Array, counts: Array) -> dict[str, float]:
    """`counts` is the crosstab of all cells, of which these may be a sample."""
    from sklearn.cluster import KMeans

    silhouettes, presence = type_silhouettes(coordinates, types), np.count_nonzero(counts, axis=1)
    found = agreement(types, KMeans(len(counts), n_init=3, random_state=0).fit_predict(coordinates))
    return {
        "label_silhouette": np.average(silhouettes, weights=counts.sum(axis=1)),
        "isolated_label_silhouette": silhouettes[presence == presence.min()].mean(),
        "kmeans_nmi": found.nmi,
        "kmeans_ari": found.ari,
    }
