import numpy as np
import pytest
from scipy import sparse

from scgrid.storage import matrices


@pytest.mark.parametrize("seed", range(12))
def test_rows_and_columns_are_read_across_chunks(seed, tmp_path, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(matrices, "CHUNK", int(random.integers(5, 60)))
    values = (random.random((25, 14)) * (random.random((25, 14)) < random.random((25, 1)) ** 2)).astype(np.float32)
    values[: seed * 3] = 0
    matrices.write_matrix(address := str(tmp_path / "m.zarr"), sparse.csr_array(values))
    rows, columns = random.integers(25, size=random.integers(30)), random.permutation(14)[: random.integers(1, 15)]
    part = matrices.read_matrix(address, rows, columns)
    assert part.has_canonical_format
    np.testing.assert_array_equal(part.toarray(), values[rows][:, columns])
    np.testing.assert_array_equal(matrices.read_matrix(address).toarray(), values)
