import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scgrid.numerics.medians import group_medians


@given(st.integers(0, 1000), st.integers(3, 12), st.booleans())
def test_equal_numpy_medians_with_zeros_and_negative_values(seed, cells, is_sparse):
    random = np.random.default_rng(seed)
    values = (random.integers(-2, 5, (cells, 30)) * (random.random((cells, 30)) < 0.55)).astype(np.float32)
    codes = random.permutation(cells) % 3
    expected = [np.median(values[codes == code], axis=0) for code in range(3)]
    assert np.array_equal(group_medians(sparse.csr_array(values) if is_sparse else values, codes), expected)
