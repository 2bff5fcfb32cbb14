import numpy as np
import pandas as pd
import pytest

from scgrid.report.clusterings import clustering_summaries


def test_bounds_their_fractions_and_the_correlation():
    rows = [
        ("a", 0.1, 0.5, 1.0),
        ("a", 1.0, 0.4, 0.8),
        ("b", 0.1, None, None),
        ("b", 0.5, 0.9, 0.4),
        ("b", 1.0, 0.9, 0.6),
        ("embedding", None, 0.1, 2.4),
    ]
    runs = pd.DataFrame(rows, columns=["method", "gene_fraction", "ari", "vi"])
    runs = runs.assign(experiment="e", dataset="d", split="clusterings", settings="{}", clustering="ward")
    tables = clustering_summaries({"clusterings": runs})
    np.testing.assert_allclose(
        tables["best_clusterings"].select_dtypes(float),
        [[0.5, 0.1, 0.8, 1, -1, 0.2], [0.9, 1, 0.4, 0.5, np.nan, 0], [0.1, np.nan, 2.4, np.nan, np.nan, 1]],
    )
    assert tables["gene_fraction_correlations"]["ari_correlation"][0] == pytest.approx(1)
    assert clustering_summaries({}) == {}
