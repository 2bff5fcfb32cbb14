"""Mutual nearest neighbours between a batch and the batches merged before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.neighbours import nearest, neighbour_graph


@dataclass(frozen=True)
class MutualPairs:
    """The closest two cells are always a pair, so there is at least one."""

    paired: Array
    """The rows of the batch that have a partner."""
    partners: Matrix
    """Paired cells x reference cells; each row averages that cell's partners."""

    @classmethod
    def between(cls, reference: Array, batch: Array, k: int) -> Self:
        forward = nearest(reference, k, batch).indices
        # Only a reference cell that some cell chose can choose back; there are few when the reference is large.
        chosen, positions = np.unique(forward, return_inverse=True)
        backward = neighbour_graph(nearest(batch, k, reference[chosen]).indices, len(batch))
        mutual = sparse.csr_array(neighbour_graph(positions, len(chosen)).multiply(backward.T))
        counts = np.diff(mutual.indptr)
        paired = np.flatnonzero(counts)
        entries = (1 / np.repeat(counts, counts), chosen[mutual.indices], mutual.indptr)
        return cls(paired, sparse.csr_array(entries, shape=(len(batch), len(reference)))[paired])

    def vectors(self, reference: Array, batch: Array) -> Array:
        """From each paired cell to the mean of its partners."""
        return self.partners @ reference - batch[self.paired]


def merge_steps(stacked: Array, members: list[Array]) -> Iterator[tuple[Array, Array]]:
    """Views of the batches merged so far and of the next, in values stacked batch by batch."""
    ends = np.cumsum([len(rows) for rows in members])
    return ((stacked[:start], stacked[start:stop]) for start, stop in pairwise(ends))
