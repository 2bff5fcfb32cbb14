"""Leiden and Louvain communities through igraph, reproducible from a seed."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix


def as_igraph(adjacency: Matrix, *, directed: bool = False) -> Any:
    """A weighted igraph graph. An undirected edge weighs the sum of its two directions."""
    import igraph

    edges = sparse.coo_array(adjacency) if directed else sparse.triu(adjacency + adjacency.T)
    graph = igraph.Graph(adjacency.shape[0], directed=directed)
    graph.add_edges(zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    graph.es["weight"] = edges.data.tolist()
    return graph


def leiden(graph: Any, resolution: float, *, iterations: int, seed: int) -> Array:
    """Each vertex's community under the modularity objective (Traag et al. 2019, Sci Rep 9:5233)."""
    with _seeded(seed):
        found = graph.community_leiden("modularity", "weight", resolution=resolution, n_iterations=iterations)
    return np.array(found.membership)


def louvain(graph: Any, resolution: float, *, starts: int, seed: int) -> Array:
    """The run with the best modularity, on an undirected graph (Blondel et al. 2008, J Stat Mech P10008)."""
    with _seeded(seed):
        runs = [graph.community_multilevel("weight", resolution=resolution).membership for _ in range(starts)]
    return np.array(max(runs, key=lambda labels: graph.modularity(labels, "weight", resolution)))


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)
