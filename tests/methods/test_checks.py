import numpy as np
from scipy import sparse

from scgrid.core.types import Cells
from scgrid.methods.checks import checked_correction
from scgrid.numerics.statistics import row_sums


def test_a_corrected_value_that_is_stored_in_parts_is_squared_whole():
    output = sparse.csr_array((np.float32([1, 2, 4]), [0, 0, 1], [0, 2, 3]), shape=(2, 2))
    cells = Cells(output.toarray(), np.array(["a", "b"], object), None, None)
    assert row_sums(checked_correction(output, cells, "matrix"), power=2).tolist() == [9, 16]
