"""Breiman's random forest, tree for tree that of scikit-learn with the same seed."""

from dataclasses import dataclass

import numpy as np

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.gini_tree import Tree, add_shares, grow_tree
from scgrid.numerics.sorted_columns import sorted_columns

SEEDS = 2**31 - 1


@dataclass(frozen=True)
class Forest:
    trees: list[Tree]
    classes: int

    def probabilities(self, matrix: Matrix) -> Array:
        """Rows x classes: the mean over trees of the class shares in a row's leaf."""
        shares = np.zeros((matrix.shape[0], self.classes))
        for rows in row_slices(*matrix.shape):
            block = np.ascontiguousarray(dense(matrix[rows], np.float32))
            for tree in self.trees:
                add_shares(*tree, block, shares[rows])
        return shares / len(self.trees)


def fit_forest(matrix: Matrix, codes: Array, trees: int, seed: int) -> Forest:
    """Bootstrapped trees that try sqrt(genes) a split."""
    (cells, genes), columns, grown = matrix.shape, sorted_columns(matrix), []
    for own in np.random.RandomState(seed).randint(SEEDS, size=trees):
        weights = np.bincount(np.random.RandomState(own).randint(cells, size=cells), minlength=cells)
        state = np.random.RandomState(own).randint(SEEDS)
        grown.append(grow_tree(columns, codes, weights, tried=int(genes**0.5), seed=state))
    return Forest(grown, int(codes.max()) + 1)
