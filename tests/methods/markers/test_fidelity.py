"""Against the labels and markers of the original programs."""

import numpy as np
import pandas as pd
import pytest

from scgrid.methods.markers.mast import find_markers
from scgrid.methods.normalisation import normalise
from scgrid.numerics.statistics import row_sums
from tests.marker_references import RUNS, agreement, shared_top_markers
from tests.reference_splits import DATASETS, REJECTED, final_labels, reference_split

SHORT = {
    "scid, Baron": "the B cell mixture has two peaks, and both recorded seeds happened to reach the less likely",
    "garnett, DE 15, per cell": "the class weights hinge on single cells, which the original's ID conversion moves",
    "garnett, DE 15": "as for its labels per cell",
}


def _case(name):
    marks = [pytest.mark.xfail(reason=SHORT[name], strict=True, raises=AssertionError)] if name in SHORT else []
    return pytest.param(name, marks=marks + [pytest.mark.slow] * name.startswith(("garnett", "digital")))


@pytest.mark.parametrize("name", [_case(name) for name in RUNS])
def test_labels_agree_with_the_original(shared, name):
    assert agreement(*RUNS[name].inputs(shared)) >= RUNS[name].least_agreement


def test_scid_agrees_on_baron_but_for_the_cells_that_its_b_cell_mixture_takes(shared):
    method, train, query, (original, _) = RUNS["scid, Baron"].inputs(shared)
    labels = final_labels(method, train, query)
    others = labels != "B_cell"
    assert others.mean() > 0.7
    assert np.mean((labels == original)[others]) >= 0.99
    assert REJECTED in labels


def test_mast_finds_the_original_top_markers(shared):
    assert shared_top_markers(shared) >= 18


@pytest.mark.parametrize("dataset", DATASETS)
def test_mast_p_values(shared, dataset):
    train = reference_split(shared, dataset).train
    populations, codes = train.coded_labels()
    logs = train.matrix.copy()
    normalise(logs, "counts", "log_cp10k")
    found = find_markers(logs, codes, row_sums(train.matrix), smallest_log_fold=0.5)
    ours = pd.concat([pd.Series(m.p_values, train.genes[m.columns]) for m in found], keys=populations)
    original = pd.read_csv(shared / "reference" / "classify" / f"{dataset}.scid_markers.csv", index_col=[0, 1])["p_val"]
    both = original.index.intersection(ours.index)
    assert len(both) >= 0.99 * max(len(ours), len(original))
    assert np.median(np.abs(np.log10((ours[both] + 1e-300) / (original[both] + 1e-300)))) < 0.02
