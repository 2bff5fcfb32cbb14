import numpy as np
import pytest
from scipy import optimize, sparse, special, stats

from scgrid.methods.markers import mast
from scgrid.methods.markers.mast import find_markers
from tests.support import as_cells, planted


def logistic_log_likelihood(design, detected):
    def loss(coefficients):
        logits = design @ coefficients
        return np.logaddexp(0, logits).sum() - logits @ detected

    return -optimize.minimize(loss, np.zeros(design.shape[1])).fun


def test_p_values_are_those_of_two_plain_regressions_when_the_priors_are_flat(monkeypatch):
    monkeypatch.setattr(mast, "_prior_squares", lambda sums: 0.0)
    monkeypatch.setattr(mast, "SLOPE_SCALE", 1e4)
    monkeypatch.setattr(mast, "INTERCEPT_SCALE", 1e4)
    random = np.random.default_rng(0)
    codes, depth = random.integers(2, size=600), random.lognormal(0, 0.5, 600)
    detected = random.random((600, 6)) < special.expit(depth + 0.8 * codes - 1.5)[:, None]
    logs = (detected * (3 + 0.3 * codes[:, None] + depth[:, None] / 4 + random.normal(0, 0.5, (600, 6)))).astype("f4")
    found = find_markers(sparse.csr_array(logs), codes, depth, smallest_log_fold=0.25)[1]
    assert len(found.columns) == 6
    full = np.column_stack([np.ones(600), depth, codes])
    for column, p_value in zip(found.columns, found.p_values, strict=True):
        on = detected[:, column]
        squares = [np.linalg.lstsq(design[on], logs[on, column])[1][0] for design in (full[:, :2], full)]
        statistic = 2 * (logistic_log_likelihood(full, on) - logistic_log_likelihood(full[:, :2], on))
        statistic += on.sum() * np.log(squares[0] / squares[1])
        assert np.log(p_value) == pytest.approx(stats.chi2.logsf(statistic, 2), abs=0.01)


def test_about_one_null_gene_in_a_hundred_is_significant():
    random = np.random.default_rng(0)
    levels = random.normal(6, random.uniform(0.2, 1, 3000), (400, 3000))
    logs = sparse.csr_array((random.random((400, 3000)) < 0.4) * levels, dtype="f4")
    found = find_markers(logs, np.arange(400) % 2, random.random(400), smallest_log_fold=0)
    assert 15 <= sum(len(markers.columns) for markers in found) <= 50


def test_markers_are_raised_and_a_population_of_two_has_none_even_without_a_covariate():
    cells = as_cells(planted(), "log_cp10k")
    codes = cells.coded_labels()[1]
    codes[:2] = 3
    found = find_markers(cells.matrix, codes, np.full(len(codes), 1e6), smallest_log_fold=0.25)
    assert [len(markers.columns) > 5 for markers in found] == [True, True, True, False]
    best = cells.matrix[:, found[0].columns[:5]].toarray()
    assert (best[codes == 0].mean(axis=0) > best[codes != 0].mean(axis=0)).all()
    assert (np.diff(found[0].p_values) >= 0).all()
