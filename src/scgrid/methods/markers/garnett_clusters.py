"""Garnett's clusters, and the extension of its labels to them."""

import numpy as np

from scgrid.core.types import Array, Matrix
from scgrid.numerics.communities import as_igraph, louvain
from scgrid.numerics.neighbour_search import search
from scgrid.numerics.neighbours import neighbour_graph
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.statistics import moments

PCS, NEIGHBOURS = 50, 20


def communities(values: Matrix, seed: int) -> Array:
    """Louvain clusters of the neighbour graph on the PCs of z-scored genes. A mutual link counts twice."""
    spreads = np.sqrt(moments(values).variances()[0])
    if not spreads.any():
        return np.zeros(values.shape[0], np.int64)
    values = values[:, np.flatnonzero(spreads)]
    found = search(fit_pca(values, PCS, scale=spreads[spreads > 0]).project(values), NEIGHBOURS).indices
    return louvain(as_igraph(neighbour_graph(found)), 1, starts=1, seed=seed)


def extended(levels: list[Array], clusters: Array) -> Array:
    """For each cell the type that its cluster takes, or -1. `levels` has each depth's types, -1 for none."""
    taken = np.full(clusters.max() + 1, -1)
    for types in levels:
        counts = np.zeros((len(taken), max(types.max(), 0) + 2), np.int64)
        np.add.at(counts, (clusters, types + 1), 1)
        unlabelled, labelled = counts[:, 0], counts[:, 1:]
        most = labelled.max(axis=1)
        agreed = (most > 5) & (most > 0.9 * labelled.sum(axis=1)) & (unlabelled < 0.95 * counts.sum(axis=1))
        takes = agreed & (np.count_nonzero(counts, axis=1) > 1)
        taken[takes] = labelled.argmax(axis=1)[takes]
    return taken[clusters]
