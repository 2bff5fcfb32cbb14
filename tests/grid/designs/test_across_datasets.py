import numpy as np
import pandas as pd
import pytest

from scgrid.core.errors import InputError
from tests.grid.designs.cases import cases_of, ids, labelled, notes_of, values_of

SIZES = {"alpha": 20, "beta": 10}


def studies():
    """Three data sets with their genes in different orders, of which G2 to G9 are shared."""
    a, b, c = (labelled(SIZES, prefix=name, seed=seed) for seed, name in enumerate("abc"))
    return {"a": a[:, :10].copy(), "b": b[:, ::-1].copy(), "c": c[:, 2:].copy()}


def across(store, data, **settings):
    return cases_of(store, data, design={"across_datasets": settings})


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ("all", ["a>b", "a>c", "b>a", "b>c", "c>a", "c>b"]),
        ("leave_one_out", ["b+c>a", "a+c>b", "a+b>c"]),
        ([{"train": ["b", "a"], "test": "c"}, "leave_one_out"], ["a+b>c", "b+c>a", "a+c>b"]),
        ({"train": "c", "test": ["a", "b"]}, ["c>a", "c>b"]),
    ],
)
def test_pairs(store, pairs, expected):
    cases = across(store, studies(), pairs=pairs)
    assert ["{train}>{test}".format(**case.axes) for case in cases] == expected
    for case in cases:
        (split,) = case.splits
        assert split.train.sizes("batch") == dict.fromkeys(case.axes["train"].split("+"), 30)
        assert split.test.sizes("batch") == {case.axes["test"]: 30}


def test_values_stay_with_their_cells_and_genes(store):
    data = studies()
    (case,) = across(store, data, pairs={"train": ["a", "b"], "test": "c"})
    shared = [f"G{number}" for number in range(2, 10)]
    expected = pd.concat([one.to_df()[shared] for one in data.values()])
    given = pd.concat([values_of(store, part) for part in (case.splits[0].train, case.splits[0].test)])
    assert list(given.index) == list(expected.index) and list(given.columns) == shared
    np.testing.assert_array_equal(given, expected)


def test_only_genes_that_every_side_expresses_are_shared(store):
    data = studies()
    data["b"].X[:, data["b"].var_names == "G3"] = 0
    (case,) = across(store, data, pairs={"train": "a", "test": "b"})
    assert set(case.cells().genes["gene"]) == set(data["a"].var_names) - {"G3"}


def test_donors_of_two_studies_stay_apart(store):
    data = {name: labelled(SIZES, prefix=name, batch=["1", "2"]) for name in "ab"}
    (case,) = cases_of(store, data, pool=True, design="integration")
    assert case.dataset == "a+b"
    assert case.cells().sizes("batch") == {"a": 30, "b": 30}
    assert list(case.cells().sizes("group")) == ["a: 1", "a: 2", "b: 1", "b: 2"]


def test_pooling_logs_with_counts_is_announced(store):
    data = studies()
    assert "different scales" not in notes_of(cases_of(store, data, pool=True, design="integration")[0])
    data["b"].X = np.log1p(data["b"].X)
    assert "different scales ('counts', 'log')" in notes_of(cases_of(store, data, pool=True, design="integration")[0])


def test_sources_within_one_file(store):
    data = labelled({"junk": 2} | SIZES, batch=["x", "y"])
    assert [case.axes["test"] for case in across(store, data, sources="batches")] == ["y", "x"]
    sources = {"top": {"rows": [1, 5]}, "twenties": {"prefix": ["c2"], "rows": [6, 32]}}
    split = across(store, data, sources=sources)[0].splits[0]
    assert ids(store, split.train) == ["c2", "c3", "c4"]
    assert ids(store, split.test) == [f"c{row}" for row in range(20, 30)]


def test_a_test_set_may_be_of_one_population(store):
    data = {"a": labelled(SIZES), "b": labelled({"beta": 12}, prefix="b")}
    assert across(store, data)[0].splits[0].test.sizes("label") == {"beta": 12}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sources": {"x": {"rows": [1, 20]}, "y": {"rows": [20, 30]}}}, "cells in common"),
        ({"sources": {"x": {"rows": [1, 20]}, "y": {"rows": [21, 31]}}}, "has 30 rows"),
        ({"sources": {"x": {"rows": [1, 20]}, "y": {"prefix": "pbmc"}}}, "No cell is left in the source 'y'"),
        ({"sources": "batches", "pairs": {"train": "x", "test": "x"}}, "both train and test"),
        ({"sources": "batches", "pairs": {"train": "x", "test": "z"}}, "Unknown source 'z'"),
    ],
)
def test_bad_sources_are_explained(store, settings, message):
    with pytest.raises(InputError, match=message):
        across(store, labelled(SIZES, batch=["x", "y"]), **settings)


def test_one_file_under_two_names_is_never_tested_on_itself(store):
    with pytest.raises(InputError, match="cells in common"):
        across(store, {"a": labelled(SIZES), "b": labelled(SIZES)})


def species():
    human, mouse = labelled(SIZES, genes=5, prefix="h"), labelled(SIZES, genes=6, prefix="m", seed=1)
    human.var_names = ["INS", "GCG", "TP53", "SST", "CD8B"]
    mouse.var_names = ["Cd8b1", "Ins1", "Ins2", "Trp53", "Gcg", "Xist"]
    return {"human": human, "mouse": mouse}


@pytest.mark.parametrize("header", ["From BioMart\nID,Mouse gene name,Gene name\n", "ID,mouse,human\n", ""])
def test_orthologs_pair_one_to_one_genes(store, tmp_path, header):
    rows = "1,Ins1,INS\n2,Ins2,INS\n3,Gcg,GCG\n4,Trp53,TP53\n5,Trp53,TP53\n6,Cd8b1,CD8B\n7,Sst,SST\n8,Xist,\n"
    (tmp_path / "pairs.csv").write_text(header + rows)
    data = species()
    case = cases_of(store, data, design="across_datasets", orthologs=tmp_path / "pairs.csv")[0]
    given = values_of(store, case.splits[0].test)
    assert list(given.columns) == ["GCG", "TP53", "CD8B"]
    np.testing.assert_array_equal(given, data["mouse"][:, ["Gcg", "Trp53", "Cd8b1"]].X)
    assert "2 rows of pairs.csv are not one-to-one" in notes_of(case)


def test_an_ortholog_table_of_other_species_is_refused(store, tmp_path):
    (tmp_path / "fly.csv").write_text("human,mouse\nINS,Ilp2\nGCG,Akh\n")
    with pytest.raises(InputError, match=r"fly\.csv"):
        cases_of(store, species(), design="across_datasets", orthologs=tmp_path / "fly.csv")


def test_wrong_tissue_tests_foreign_cells_and_held_out_own_ones(store):
    data = {"islet": labelled(SIZES | {"T": 10}), "blood": labelled({"B": 15, "T": 12}, prefix="b")}
    case = cases_of(store, data, design="wrong_tissue")[0]
    (split,) = case.splits
    assert split.train.sizes("label") == {"T": 8, "alpha": 16, "beta": 8}
    assert split.test.sizes("label") == {"B": 15, "T": 2, "alpha": 4, "beta": 2}
    assert set(ids(store, split.train)).isdisjoint(ids(store, split.test))
    assert "12 test cells of types that both tissues have: 'T'" in notes_of(case)


def test_each_tissue_is_pooled_and_filtered_by_itself(store):
    facs = labelled({"A": 40, "B": 20, "rare": 1}, prefix="f", tissue=["lung"] * 10 + ["liver"] * 45 + ["lung"] * 6)
    droplet = labelled({"A": 30, "B": 30}, prefix="d", tissue=["lung", "liver", "tongue"])
    experiment = {"design": "integration", "pool": True, "each": "tissue", "filters": {"min_label_share": 0.02}}
    cases = {case.dataset: case for case in cases_of(store, {"facs": facs, "10x": droplet}, **experiment)}
    assert set(cases) == {"facs+10x (liver)", "facs+10x (lung)"}
    lung = cases["facs+10x (lung)"]
    assert lung.cells().sizes("batch") == {"facs": 16, "10x": 20}
    assert lung.cells().sizes("label")["rare"] == 1
    assert "leave nothing to compare: 'tongue'" in notes_of(lung)
