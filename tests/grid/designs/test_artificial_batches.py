import numpy as np
import pytest
from scipy import sparse

from scgrid.grid.designs.artificial_batches import shifted
from tests.grid.designs.cases import cases_of, described, labelled, values_of

DESIGN = {"artificial_batches": {"batches": [2, 3], "cells": 20, "populations": 2}}


@pytest.mark.parametrize("scale", ["counts", "log"])
def test_the_first_batch_is_the_sample_and_the_others_shift_it(store, scale):
    data = labelled({"A": 30, "B": 10, "C": 5})
    data.X += 100  # far from zero, so that no shift is cut off
    counts = data.to_df().copy()
    data.X = np.log1p(data.X) if scale == "log" else data.X
    given = {"data": described(data) | {"scale": scale}}
    cases = cases_of(store, given, design=DESIGN)
    assert [case.axes for case in cases] == [{"batches": 2}, {"batches": 3}]
    cells = cases[1].cells()
    assert cells.sizes("label") == {"A": 45, "B": 15}
    assert cells.sizes("batch") == {"batch 1": 20, "batch 2": 20, "batch 3": 20}
    values = values_of(store, cells)
    shifts = values - counts.loc[[name.split()[0] for name in values.index]].to_numpy()
    by_group = shifts.groupby([cells.values("batch"), cells.values("label")])
    assert by_group.std().max().max() < 1e-3
    assert np.abs(by_group.mean().loc["batch 1"]).max().max() < 1e-3
    assert np.abs(by_group.mean()).max().max() > 0.5
    assert cases_of(store, given, design=DESIGN)[1].cells().save(store) == cells.save(store)


def test_only_commonly_detected_genes_move_and_none_turns_negative():
    values = np.zeros((80, 400), np.float32)
    values[:40, :200] = values[0, 200:] = 1  # 1 in 40 is below the smallest share
    moved = shifted(sparse.csr_array(values), np.arange(80) // 40, 10, np.random.default_rng(1), whole=True).toarray()
    np.testing.assert_array_equal(moved[40:], 0)
    np.testing.assert_array_equal(moved[:, 200:], values[:, 200:])
    assert moved.min() == 0 and moved.max() > 1 and (moved == np.rint(moved)).all()
