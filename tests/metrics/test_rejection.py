import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from scgrid.metrics.rejection import auroc, calibration, calibration_error, risk_coverage


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans())))
def test_auroc_equals_scikit_learns_with_ties(cells):
    scores, positive = map(np.array, zip(*cells, (1, True), (2, False), strict=True))
    assert auroc(scores, positive) == pytest.approx(roc_auc_score(positive, scores))


def test_risk_is_the_error_rate_of_the_surest_cells():
    curve, area = risk_coverage(np.array([0.2, 0.9, -np.inf, 0.7]), np.array([False, True, False, True]))
    assert list(curve["coverage"]) == [0.25, 0.5, 0.75, 1]
    assert list(curve["risk"]) == pytest.approx([0, 0, 1 / 3, 0.5])
    assert area == pytest.approx((1 / 3 + 0.5) / 4)


def test_equal_confidences_gain_nothing_from_the_order_of_cells():
    curve, area = risk_coverage(np.ones(100), np.arange(100) < 70)
    assert [*curve["risk"], area] == pytest.approx([0.3] * 21)


def test_calibration_equals_scikit_learns():
    random = np.random.default_rng(0)
    stated = np.r_[random.random(5000), 0, 0.5, 1]
    correct = random.random(len(stated)) < stated**2
    bins = calibration(stated, correct)
    accuracy, confidence = calibration_curve(correct, stated, n_bins=10)
    assert np.allclose(bins[["accuracy", "confidence"]].T, [accuracy, confidence])
    assert calibration_error(bins) == pytest.approx(1 / 6, abs=0.02)
