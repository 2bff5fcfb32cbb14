"""The last step of the linear correctors: one factor and one shift for each batch and gene."""

import numpy as np

from scgrid.core.types import Array, Cost, Matrix, Shape
from scgrid.numerics.blocks import dense, row_slices

CACHED_VALUES = 1 << 17


def rescaled(matrix: Matrix, codes: Array, shifts: Array, factors: Array | None = None) -> Array:
    """`values * factors[batch] + shifts[batch]` in float32. The result is the only dense copy."""
    output = np.empty(matrix.shape, np.float32)
    shifts = shifts.astype(np.float32)
    factors = None if factors is None else factors.astype(np.float32)
    for rows in row_slices(len(output), output.shape[1], CACHED_VALUES):
        block = dense(matrix[rows])
        np.add(block if factors is None else block * factors[codes[rows]], shifts[codes[rows]], out=output[rows])
    return output


def rescaling_cost(shape: Shape) -> Cost:
    values, parameters = shape.cells * shape.genes, len(shape.batch_sizes) * shape.genes
    return Cost(seconds=5e-9 * values + 2e-7 * parameters, memory_mb=4e-6 * values + 1.2e-4 * parameters)
