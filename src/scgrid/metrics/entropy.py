"""BatchBench's neighbourhood entropy (Chazarra-Gil et al. 2021, NAR 49:e42)."""

import numpy as np
from scipy.special import entr

from scgrid.core.types import Array, Matrix
from scgrid.numerics.statistics import one_hot


def neighbourhood_entropy(graph: Matrix, codes: Array) -> Array:
    """Per cell, the entropy of its neighbours' groups over its largest possible value, in [0, 1].

    Two cells are neighbours if either has an edge above 0 to the other. Needs two groups or more.
    """
    groups = codes.max() + 1
    linked = ((graph + graph.T) > 0).astype(np.float64)
    counts = (linked @ one_hot(codes, groups)).tocsr()
    counts.data = entr(counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr)))
    return np.asarray(counts.sum(axis=1) / np.log(groups))
