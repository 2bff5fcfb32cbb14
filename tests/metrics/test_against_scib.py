import numpy as np
import pytest

from scgrid.metrics.scib import scib_metrics
from scgrid.metrics.space import Space
from tests.integration_support import blobs
from tests.scib_reference import scib_reference

TOLERANCES = {"kbet": 0.005, "kmeans_nmi": 0.02, "kmeans_ari": 0.02, "scib_total": 0.005}


@pytest.mark.slow
def test_the_panel_equals_scib_metrics():
    """One type is large enough for the sparse eigensolver, and one is missing from a batch."""
    values, types, batches = blobs(1300, types=4, apart=0.9, shift=0.3)
    before = blobs(1300, types=4, apart=0.9, shift=0.6)[0]
    values[types == 3] += (values[types == 0].mean(axis=0) - values[types == 3].mean(axis=0)) * 0.9
    types[types == 3] = 0
    batches = np.where((types == 2) & (batches == 2), 0, batches)
    found = scib_metrics(Space.of_coordinates(values), before, types, batches)
    expected = scib_reference(values, before, types, batches)
    assert all(0.1 < value <= 1 for value in expected.values())
    wrong = {k: (found[k], value) for k, value in expected.items() if abs(found[k] - value) > TOLERANCES.get(k, 1e-4)}
    assert not wrong
