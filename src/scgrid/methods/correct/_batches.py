"""The rows of each batch, for correctors that work batch by batch."""

import numpy as np

from scgrid.core.types import Array, Cells


def batch_rows(cells: Cells) -> dict[str, Array]:
    """Each batch's rows in the input's order, with the batches sorted by name."""
    names, codes = cells.coded_batches()
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names, rows, strict=True))


def in_input_order(stacked: Array, rows: Array) -> Array:
    """Float32 values whose row `rows[i]` is `stacked[i]`."""
    output = np.empty(stacked.shape, np.float32)
    output[rows] = stacked
    return output
