"""Medians of groups of rows, without a dense copy of the matrix."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.sampling import group_rows


def group_medians(matrix: Matrix, codes: Array) -> Array:
    """Groups x genes medians. Every code from 0 to the largest must occur."""
    genes = matrix.shape[1]
    medians = np.zeros((codes.max() + 1, genes))
    for rows, of_group in zip(group_rows(codes), medians, strict=True):
        members, columns = matrix[rows], np.arange(genes)
        if sparse.issparse(members):
            # A gene that is zero in most of the group has the median zero.
            columns = np.flatnonzero(2 * np.bincount(members.indices, minlength=genes) >= members.shape[0])
            members = members[:, columns].tocsc()
        for part in row_slices(len(columns), members.shape[0]):
            of_group[columns[part]] = np.median(dense(members[:, part], np.float64), axis=0)
    return medians
