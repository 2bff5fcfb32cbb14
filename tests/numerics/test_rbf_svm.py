import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from scgrid.numerics import rbf_svm
from scgrid.numerics.rbf_svm import RbfSvm, rbf_scores


@given(st.integers(0, 1000), st.sampled_from([0.25, 1.0, 4.0]), st.sampled_from([0, 300, 1 << 20]))
def test_cold_and_warm_fits_equal_libsvms_at_any_cache_size(seed, cost, cache):
    random = np.random.default_rng(seed)
    positive, left_out = np.arange(90) < 30, np.arange(90) % 5 == 0
    points = random.normal(size=(90, 3)) * 0.6 + 0.7 * positive[:, None]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rbf_svm, "CACHE_VALUES", cache)
        svm = RbfSvm(points, positive)
    cold = svm.fit(0.5)
    warm = svm.fit(cost, start=cold, left_out=left_out)
    for fit, rows in ((cold, slice(None)), (warm, ~left_out)):
        expected = SVC(C=fit.cost, gamma=1, tol=1e-6).fit(points[rows], positive[rows]).decision_function(points)
        assert np.allclose(svm.own_scores(fit), expected, atol=0.01)
        assert np.allclose(rbf_scores(points, points, fit.weights) + fit.bias, expected, atol=0.01)


def test_leaving_out_the_only_positive_cell_calls_every_cell_negative():
    positive = np.arange(20) == 0
    svm = RbfSvm(np.random.default_rng(0).normal(size=(20, 2)), positive)
    assert np.allclose(svm.own_scores(svm.fit(1, start=svm.fit(1), left_out=positive)), -1)
