import numpy as np
import pytest
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from scgrid.numerics.grouped_net import grouped_net_path

RANDOM = np.random.default_rng(0)
CODES = np.arange(150) % 3
VALUES = RANDOM.poisson(RANDOM.lognormal(0, 0.4, (3, 30))[CODES] * RANDOM.lognormal(0, 1, 30)).astype(np.float32)
VALUES[:, 0], VALUES[:, 1] = 0, 2
WEIGHTS = RANDOM.uniform(0.5, 2, 150) / 150


def path(penalties, lasso_share):
    options = {"penalties": penalties, "lasso_share": lasso_share, "tolerance": 1e-5}
    return list(grouped_net_path(sparse.csr_array(VALUES), CODES, WEIGHTS, **options))


def test_each_fit_meets_the_conditions_of_the_optimum():
    penalties = np.outer([100, 1, 0.3, 0.02], np.where(np.arange(30) == 5, 1e-5, 1))
    used = []
    for penalty, (coefficients, intercepts) in zip(penalties, path(penalties, 0.3), strict=True):
        residuals = (special.softmax(VALUES @ coefficients + intercepts, axis=1) - np.eye(3)[CODES]).T * WEIGHTS
        gradient = (residuals @ VALUES).T / WEIGHTS.sum() + 0.7 * penalty[:, None] * coefficients
        lengths = np.linalg.norm(coefficients, axis=1)
        active = lengths > 0
        assert np.abs(residuals.sum(axis=1)).max() < 1e-4
        assert np.allclose(
            gradient[active], -0.3 * (coefficients.T * penalty).T[active] / lengths[active, None], 0, 2e-3
        )
        assert (np.linalg.norm(gradient, axis=1)[~active] <= 0.3 * penalty[~active] + 2e-3).all()
        used.append(active.sum())
    assert used[0] == 1 < used[1] < used[3]


def test_without_the_lasso_it_is_ridge_regression():
    ((coefficients, intercepts),) = path(np.full((1, 30), 0.1), 0)
    ridge = LogisticRegression(C=10 / WEIGHTS.sum(), tol=1e-9, max_iter=5000).fit(VALUES.astype(float), CODES, WEIGHTS)
    found = special.softmax(VALUES @ coefficients + intercepts, axis=1)
    assert found == pytest.approx(ridge.predict_proba(VALUES), abs=2e-3)
