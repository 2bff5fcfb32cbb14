"""Approximate neighbours from annoy, which on some processors returns too few without an error."""

from typing import Literal

import numpy as np

from scgrid.core.errors import Skip
from scgrid.core.types import Array

TREES = 10


def annoy_neighbours(
    reference: Array, k: int, query: Array, metric: Literal["euclidean", "angular", "manhattan"]
) -> Array:
    """The indices of about the `k` nearest reference rows of each query row. There must be `k` of them."""
    import annoy

    index = annoy.AnnoyIndex(reference.shape[1], metric)
    for number, row in enumerate(reference):
        index.add_item(number, row.tolist())
    index.build(TREES, n_jobs=1)
    indices = np.empty((len(query), k), np.int64)
    for number, row in enumerate(query):
        found = index.get_nns_by_vector(row.tolist(), k)
        if len(found) != k:
            raise Skip(f"annoy returned {len(found)} of {k} neighbours: reinstall it, or set `search: exact`")
        indices[number] = found
    return indices
