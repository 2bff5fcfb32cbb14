"""Exports keep each cell with its own values, whatever was left out on the way."""

import numpy as np
import pytest

from scgrid import Classifier, Corrector, Prediction, run
from tests.support import planted


@pytest.mark.slow
def test_exports_follow_the_cells(tmp_path):
    """The first gene holds each cell's number, and the methods hand it back."""

    class Echo(Classifier):
        def fit(self, train):
            return lambda query: Prediction(np.full(len(query), train.labels[0]), query.matrix.toarray()[:, 0])

    class Copy(Corrector):
        output = "matrix"

        def correct(self, cells):
            return cells.matrix.toarray()

    data, random = planted(), np.random.default_rng(0)
    data.X = data.X.toarray()
    data.X[:, 0] = numbers = random.permutation(len(data)) + 1
    data.obs_names = [f"cell{number}" for number in numbers]
    data.obs["fold"] = random.choice(["10", "2", "all"], len(data))
    data.X[3] = 0
    data.obs.loc[data.obs_names[[5, 50]], "cell_type"] = None
    data.obs.loc[data.obs_names[7], "fold"] = None
    both = {"normalisation": "counts", "genes": "all", "controls": False}
    config = {
        "datasets": {"d": {"anndata": data, "label": "cell_type", "batch": "batch"}},
        "experiments": {
            "folds": {"design": {"fold_column": {"column": "fold"}}, "methods": [Echo], **both},
            "integrate": {"design": "integration", "methods": [Copy], "scib": False, "umap": False, **both},
        },
    }
    results = run(config, tmp_path / "out", engine="serial", quiet=True)

    table, kept = results.export("Echo"), data.obs.drop(data.obs_names[[3, 5, 7, 50]])
    assert list(table["cell"]) == list(kept.index) == [f"cell{value:.0f}" for value in table["confidence"]]
    assert list(table["truth"]) == list(kept["cell_type"])
    assert list(table["split"]) == [f"fold {name}" for name in kept["fold"]]

    corrected = results.export("Copy")
    source = data[corrected.obs_names, corrected.var_names]
    assert list(corrected.obs_names) == list(data.obs_names.delete([3, 5, 50]))
    np.testing.assert_array_equal(corrected.X, source.X)
    assert list(corrected.obs["batch"]) == list(source.obs["batch"])
