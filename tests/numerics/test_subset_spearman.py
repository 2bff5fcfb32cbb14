import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from scgrid.numerics.subset_spearman import SortedCells


@given(st.integers(0, 1000), st.integers(2, 20))
def test_equals_scipy_with_ties_negative_values_and_constant_cells(seed, count):
    random = np.random.default_rng(seed)
    values = (random.integers(-2, 4, (6, 20)) * (random.random((6, 20)) < 0.6)).astype(np.float32)
    values[0], values[1] = 0, 2
    genes, profile = random.permutation(20)[:count], random.integers(4, size=count)
    matrix = sparse.csr_array(values)
    expected = [stats.spearmanr(row, profile)[0] if np.ptp(row) * np.ptp(profile) else 0 for row in values[:, genes]]
    assert np.allclose(SortedCells(matrix).spearman(np.arange(6), genes, profile), expected)
    assert matrix.has_sorted_indices and np.array_equal(matrix.toarray(), values)
