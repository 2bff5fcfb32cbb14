import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from scgrid.metrics.classification import confusion, macro_f1_jackknife, overall_scores, population_scores

NAMES = ["B", "unknown", "nan", "1"]
CELLS = st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from([*NAMES, "stranger", None])), min_size=3)


def reference_f1(truth, predicted, populations):
    return f1_score(truth, predicted.fillna("rejected"), labels=populations, average=None, zero_division=0)


@given(CELLS, st.sampled_from([object, "category"]))
def test_scores_equal_scikit_learns(cells, dtype):
    truth, predicted = (pd.Series(column, dtype=object) for column in zip(*cells, strict=True))
    populations, labelled = sorted(set(truth)), predicted.notna()
    found = overall_scores(population_scores(confusion(truth.astype(dtype), predicted.astype(dtype))))
    of_labelled = reference_f1(truth[labelled], predicted[labelled], populations) if labelled.any() else [0]
    assert found == pytest.approx(
        {
            "macro_f1": reference_f1(truth, predicted, populations).mean(),
            "median_f1": np.median(of_labelled),
            "accuracy": accuracy_score(truth, predicted.fillna("rejected")),
            "unlabeled_fraction": 1 - labelled.mean(),
        }
    )


@given(CELLS, st.sampled_from([object, "category"]))
def test_the_jackknife_equals_scoring_without_each_unit(cells, dtype):
    truth, predicted = (pd.Series(column, dtype=object) for column in zip(*cells, strict=True))
    units = np.arange(len(cells)) % 3
    expected = [
        reference_f1(truth[k], predicted[k], sorted(set(truth[k]))).mean() for k in (units != u for u in range(3))
    ]
    assert macro_f1_jackknife(truth.astype(dtype), predicted.astype(dtype), units) == pytest.approx(expected)
