from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import scgrid
from scgrid.metrics.difficulty import beta_scores, nearest_populations
from tests.support import planted


@given(arrays(float, (4, 3), elements=st.floats(0, 1)))
def test_beta_is_the_ratio_of_sums_over_pairs(shares):
    differences = np.array([np.abs(one - other) for one, other in combinations(shares, 2)])
    expected = (differences**2).sum(axis=0) / (differences.sum(axis=0) + 1e-10)
    np.testing.assert_allclose(beta_scores(shares), expected, atol=1e-8)


def test_a_flat_profile_has_no_correlation_and_is_nobody_s_nearest():
    nearest, correlations = nearest_populations(np.array([[1.0, 2, 3], [5, 5, 5], [3, 2, 1]]))
    assert list(nearest[[0, 2]]) == [2, 0]
    np.testing.assert_allclose(correlations, [-1, np.nan, -1])


@pytest.mark.slow
def test_a_run_reports_complexity_and_marker_quality(tmp_path):
    data = planted()
    counts, labels = data.to_df(), data.obs["cell_type"]
    means = np.log1p(1e4 * counts.div(counts.sum(axis=1), axis=0)).groupby(labels).mean()
    markers = {
        name: list((means.loc[name] - means.drop(name).max()).nlargest(4 + 2 * number).index)
        for number, name in enumerate(means.index)
    }
    rows = [(name, gene) for name, genes in markers.items() for gene in [*genes, f"ABSENT{len(genes)}"]]
    pd.DataFrame(rows, columns=["cell_type", "gene"]).to_csv(tmp_path / "markers.csv", index=False)
    experiment = {"methods": ["nmc", {"scina": {"markers": tmp_path / "markers.csv"}}], "controls": False}
    config = {
        "datasets": {"d": {"anndata": data, "label": "cell_type", "batch": "batch"}},
        "experiments": {"e": experiment},
    }
    tables = scgrid.run(config, tmp_path / "out", engine="serial", quiet=True).tables

    highest = means.T.corr().mask(np.eye(3, dtype=bool)).max()
    np.testing.assert_allclose(tables["complexity"]["correlation"], highest, rtol=1e-4)
    np.testing.assert_allclose(tables["complexity"]["complexity"], highest.mean(), rtol=1e-4)
    quality = tables["marker_quality"].set_index("population")
    scores = tables["populations"].query("method == 'scina' and split == 'all'").set_index("population")
    assert list(quality["method"]) == ["scina"] * 3
    for name, genes in markers.items():
        beta = beta_scores((counts[genes] > 0).groupby(labels).mean().to_numpy()).mean()
        dropout = (counts.loc[labels == name, genes] == 0).to_numpy().mean()
        expected = [len(genes), means.loc[name, genes].mean(), dropout, beta, scores.loc[name, "f1"]]
        assert list(quality.loc[name, ["markers", "mean", "dropout", "beta", "f1"]]) == pytest.approx(
            expected, rel=1e-4
        )
    assert list(tables["marker_correlations"]["measure"]) == ["markers", "mean", "dropout", "beta"]
