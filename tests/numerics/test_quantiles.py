import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse, stats

from scgrid.numerics.quantiles import column_quantiles, quantile_normalised

COUNTS = arrays(
    np.float32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 4), fill=st.nothing()
)


@given(COUNTS, st.floats(0, 1))
def test_column_quantiles_are_numpys(values, share):
    matrix = sparse.csr_array(values)
    assert np.allclose(column_quantiles(matrix, share), np.quantile(values.astype(float), share, axis=0))
    above_zero = [np.quantile(column[column > 0], share) if column.any() else 0 for column in values.astype(float).T]
    assert np.allclose(column_quantiles(matrix, share, with_zeros=False), above_zero)


@given(COUNTS)
def test_quantile_normalisation_equals_the_dense_definition(values):
    width = values.shape[1]
    expected = np.interp(stats.rankdata(values, axis=1), 1 + np.arange(width), np.sort(np.log1p(values)).mean(axis=0))
    columns = np.arange(width)[::-2]
    assert np.allclose(
        quantile_normalised(sparse.csr_array(values), columns, np.log1p), expected[:, columns], atol=1e-6
    )
