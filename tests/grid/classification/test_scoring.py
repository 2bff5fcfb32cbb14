import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from scgrid.grid.classification.pool import resampling_units
from tests.grid.classification.inline import config, run_inline, tasks_of
from tests.support import TYPES, planted

TWO_FOLDS = {"cross_validation": {"folds": 2}}


def metric(results, name, split="all"):
    rows = results.results.query("metric == @name and split == @split")
    return rows["value"].tolist()


def test_pooled_scores_are_those_of_the_exported_predictions(store):
    methods = [{"knn": {"threshold": 0.7}}]
    results = run_inline(store, config(planted(genes=15), design=TWO_FOLDS, methods=methods, controls=False))
    cells = results.export("knn")
    assert (cells["predicted"].isna() == (cells["confidence"] < 0.7)).all()
    assert 0.05 < cells["predicted"].isna().mean() == pytest.approx(*metric(results, "unlabeled_fraction"))
    expected = f1_score(cells["truth"], cells["predicted"].astype(object).fillna(""), labels=TYPES, average="macro")
    assert metric(results, "macro_f1") == pytest.approx([expected])
    assert results.tables["calibration"]["cells"].sum() == len(cells)
    risks = results.tables["risk_coverage"]["risk"]
    assert risks.iloc[0] < risks.iloc[-1]


def test_controls_score_at_chance_and_stand_apart(store):
    data = planted(600)
    results = run_inline(store, config(data, design=TWO_FOLDS, methods=["nmc"]))
    accuracy = results.standings.set_index("method")["accuracy"]
    assert accuracy["majority_class"] == pytest.approx(data.obs["cell_type"].value_counts().max() / 600)
    assert accuracy["shuffled_labels"] == pytest.approx(1 / 3, abs=0.07)
    assert list(results.ranking["method"]) == ["nmc"]


def test_unseen_populations_are_scored_apart(store):
    methods = [{"knn": {"novelty": [None, 0.05]}}]
    results = run_inline(store, config(planted(), design="unseen_populations", methods=methods, controls=False))
    cells = results.export("knn", settings={"novelty": None})
    areas = [roc_auc_score(rows["truth"] == name, -rows["confidence"]) for name, rows in cells.groupby("split")]
    by_confidence, by_novelty = metric(results, "unseen_auroc")
    assert by_confidence == pytest.approx(np.mean(areas))
    assert by_novelty > 0.99
    assert "highest AUROC is that of knn (novelty=0.05)" in " ".join(results.verdicts[0])
    assert metric(results, "unseen_rejected_fraction")[1] > 0.9
    assert metric(results, "macro_f1")[0] > 0.95


def test_rejection_rules_share_fits_and_classifiers_share_novelty(store):
    rules = {"novelty": [None, 0.01, 0.05], "threshold": [None, 0.5]}
    source = config(planted(), design=TWO_FOLDS, methods=[{"knn": rules}, {"rf": rules}], controls=False)
    assert [len(tasks_of(store, source, module)) for module in ("classify", "novelty", "score")] == [4, 2, 24]


@pytest.mark.parametrize(
    ("groups", "batches", "expected"), [(6, 5, ("group", 6)), (4, 5, ("batch", 5)), (4, 2, ("cells", 100))]
)
def test_donors_are_resampled_where_there_are_enough(groups, batches, expected):
    rows = np.arange(3000)
    cells = pd.DataFrame({"matrix": "key", "row": rows, "group": rows % groups, "batch": rows % batches})
    name, units = resampling_units(pd.concat([cells, cells]))
    assert (name, len(set(units))) == expected
    assert (units[:3000] == units[3000:]).all()
