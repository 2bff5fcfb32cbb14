"""BatchBench's neighbourhood entropy (Chazarra-Gil et al. 2021, NAR 49:e42)."""

import numpy as np
from scipy.special import entr

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_blocks
from scgrid.numerics.statistics import one_hot

ENTROPY_NEIGHBOURS = 30


def entropies(graph: Matrix, batches: Array, types: Array | None) -> dict[str, Array]:
    """Per cell, the entropy of its neighbours' batches and types over its largest possible value, in [0, 1].

    Two cells are neighbours if either has an edge above 0 to the other. A single group has no entropy.
    """
    linked = graph > 0
    linked = linked + linked.T
    groupings = {"batch_entropy": batches, "cell_type_entropy": types}
    return {name: _entropy(linked, codes) for name, codes in groupings.items() if codes is not None and codes.any()}


def _entropy(linked: Matrix, codes: Array) -> Array:
    groups = codes.max() + 1
    indicator, to_itself = one_hot(codes, groups), linked.diagonal()
    values = np.empty(len(codes))
    for rows, block in row_blocks(linked):
        counts = (block @ indicator - indicator[rows] * to_itself[rows, None]).tocsr()
        counts.data = entr(counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr)))
        values[rows] = counts.sum(axis=1)
    return values / np.log(groups)
