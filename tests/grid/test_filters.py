import anndata
import numpy as np
import pandas as pd
import pytest
import yaml

from scgrid.core.errors import InputError
from scgrid.grid.label_spelling import near_matches
from scgrid.storage import selection as selection_module
from scgrid.storage.selection import Selection
from tests.grid.designs.cases import cases_of, described, ids, labelled, notes_of

SIZES = {"A": 30, "B": 20}


def filtered(store, data, design="automatic", **filters):
    (case,) = cases_of(store, data, design=design, filters=filters)
    return case.cells(), notes_of(case)


def test_the_defaults_leave_out_and_count_only_what_cannot_be_used(store):
    data = labelled({"A": 30, "unknown": 10, "few": 9, "": 2})
    data.X[0] = data.X[:, 3] = 0
    cells, notes = filtered(store, data)
    assert cells.sizes("label") == {"A": 29, "unknown": 10}
    assert "G3" not in set(cells.genes["gene"])
    for expected in ("1 empty cells", "2 cells without a label", "9 cells of populations under 10", "1 genes that"):
        assert expected in notes


def test_the_paper_preset_changes_no_filter_and_no_split(store):
    data = labelled(SIZES | {"ten": 10})
    plain, paper = (cases_of(store, data, preset=preset)[0] for preset in (None, "paper"))
    assert [split.test.save(store) for split in plain.splits] == [split.test.save(store) for split in paper.splits]


def test_cells_by_column_and_by_label(store):
    data = labelled(SIZES | {"doublet": 20, "C": 20}, call=["SNG", "SNG", "SNG", "SNG", "DBL"])
    cells, notes = filtered(store, data, keep_cells={"call": "SNG"}, drop_labels=["doublet", "debri"])
    assert cells.sizes("label") == {"A": 24, "B": 16, "C": 16}
    assert "name the label 'debri', which no cell has" in notes
    cells, _ = filtered(store, data, drop_cells={"call": "DBL"}, keep_labels=["B", "C"])
    assert cells.sizes("label") == {"B": 16, "C": 16}


def test_a_label_map_applies_once_and_before_populations_are_counted(store, tmp_path):
    data = labelled({"A": 30, "b": 6, "B": 6, "C": 11})
    (tmp_path / "map.csv").write_text("From;To\nb;B\nA;C\nC;A\nB;\n")
    for label_map in (tmp_path / "map.csv", {"b": "B", "A": "C", "C": "A"}):
        assert filtered(store, data, label_map=label_map)[0].sizes("label") == {"A": 11, "B": 12, "C": 30}
    (tmp_path / "map.csv").write_text("from,to\nb,B\nb,A\n")
    with pytest.raises(InputError, match="more than one new name for 'b'"):
        filtered(store, data, label_map=tmp_path / "map.csv")


def test_the_mad_filter_is_one_sided_and_on_logs(store):
    data = labelled(SIZES, genes=400)
    detected = np.resize([90, 100, 111], 50)
    detected[:3] = 61, 64, 400  # the limit is 100 / (1 / 0.9) ** (3 * 1.4826), about 63
    data.X[np.arange(400) >= detected[:, None]] = 0
    assert set(data.obs_names) - set(ids(store, filtered(store, data, max_mads=3)[0])) == {"c0"}


@pytest.mark.parametrize("seed", range(3))
def test_quality_control_equals_batchbench_steps_on_a_dense_table(store, monkeypatch, seed):
    monkeypatch.setattr(selection_module, "READ_VALUES", 500)
    random = np.random.default_rng(seed)
    data = labelled({"A": 90, "B": 60, "C": 9, "x": 8}, genes=40, batch=random.choice(list("xxxxyyyyyyz"), 167))
    data.X = random.poisson(np.outer(random.uniform(0.2, 2, 167), np.linspace(0.02, 1, 40))).astype(np.float32)
    data.X[:, 7] = 2
    table, obs = data.to_df(), data.obs
    table = table.loc[:, (table > 0).sum() >= 20]
    table = table[(table > 0).sum(axis=1) >= 8]
    for column, least in (("batch", 0.15), ("cell_type", 0.05)):
        names = obs.loc[table.index, column]
        table = table[names.map(names.value_counts(normalize=True)) >= least]
    table = table.loc[:, table.var() > 0]
    table = table[table.var(axis=1) > 0]
    settings = {"min_cells": 20, "min_genes": 8, "min_batch_share": 0.15, "min_label_share": 0.05}
    for _ in ("counted", "kept from before"):
        cells, _ = filtered(store, data, "integration", drop_constant=True, **settings)
        assert (ids(store, cells), list(cells.genes["gene"])) == (list(table.index), list(table.columns))


def test_spike_ins_do_not_count_towards_a_cell(store):
    data = labelled(SIZES, genes=3)
    data.var_names = ["ERCC-00002", "ERCC1", "INS"]
    data.X[:, 1:], data.X[0] = 100, (900, 100, 99)
    cells, _ = filtered(store, data, drop_genes="^ERCC-", min_counts=200)
    assert (len(cells), list(cells.genes["gene"])) == (49, ["ERCC1", "INS"])
    data.X = np.log1p(data.X)
    with pytest.raises(InputError, match="holds logs"):
        filtered(store, {"data": described(data) | {"scale": "log"}}, min_counts=200)


@pytest.mark.parametrize(
    ("filters", "message"), [({"min_genes": 13}, "no cells left"), ({"min_cells": 51}, "no genes")]
)
def test_filters_that_leave_nothing_say_why(store, filters, message):
    with pytest.raises(InputError, match=f"{message}.*Left out"):
        filtered(store, labelled(SIZES), drop_constant=True, **filters)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["beta", "alpha"], ["Beta", "alpha"], [["Beta", "beta"]]),
        (["T_cell", "T cells", "B"], ["B"], [["T cells", "T_cell"]]),
        (["gamma", "ductal"], ["Gamma/PP", "duct"], [["duct", "ductal"], ["gamma", "Gamma/PP"]]),
        (["macrophage"], ["macrophge"], [["macrophge", "macrophage"]]),
        (["CD4 memory", "CD34+", "Int1", "pro-B", "beta"], ["CD8 memory", "CD34-", "Int10", "pro-T", "delta"], []),
        (["CD4 T", "CD4 T memory"], ["CD4 T"], []),
    ],
)
def test_near_matches(first, second, expected):
    cells = pd.DataFrame({"label": first + second, "batch": [0] * len(first) + [1] * len(second)})
    assert near_matches(Selection(cells, pd.DataFrame())) == expected


def test_the_offered_label_map_merges_what_it_names(store):
    data = {"a": labelled({"beta": 12, "alpha": 11}), "b": labelled({"Beta": 10, "Alpha cells": 10}, prefix="b")}
    offered = yaml.safe_load(notes_of(cases_of(store, data, design="across_datasets")[0]).split("`")[1])
    case = cases_of(store, data, design="across_datasets", **offered)[0]
    assert case.splits[0].test.sizes("label") == {"alpha": 10, "beta": 10}
    assert "may be one" not in notes_of(case)


def test_real_studies_spell_their_labels_differently(store, shared):
    (case,) = cases_of(store, anndata.read_h5ad(shared / "data/pancreas_3tech_cpm.h5ad"))
    groups = [set(group) for group in near_matches(case.cells())]
    assert {"beta", "Beta"} in groups and {"gamma", "Gamma/PP"} in groups
    assert '"Beta": "beta"' in notes_of(case)


@pytest.mark.parametrize(
    ("file", "filters", "cells", "populations"),
    [
        ("pancreas_baron_mouse", {}, 1886, 13),
        ("pancreas_baron_mouse", {"min_population": 11}, 1855, 9),
        ("cellbench_celseq2_5cl", {"keep_cells": {"demuxlet_cls": "SNG"}}, 563, 5),  # Table 2 has 570
    ],
)
def test_the_first_study_s_preprocessing_on_its_own_data(store, shared, file, filters, cells, populations):
    data = {"data": {"path": shared / f"data/{file}.h5ad", "label": "cell_type"}}
    left, _ = filtered(store, data, **{"max_mads": 3, "min_population": 0} | filters)
    assert (len(left), len(left.sizes("label"))) == (cells, populations)
