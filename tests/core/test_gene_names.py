import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid.core.errors import InputError
from scgrid.core.gene_names import find_genes, kind_of_names, match_genes

IDS = ["ENSG00000198851", "ENSG00000156738", "ENSG00000010610"]


def pairs(ours, theirs):
    positions = match_genes({"ours": ours, "theirs": theirs}).positions
    return list(zip(positions["ours"].tolist(), positions["theirs"].tolist(), strict=True))


@given(st.permutations(range(20)), st.integers(3, 20))
def test_shared_genes_are_found_in_any_order(order, count):
    found = pairs([f"G{n}" for n in range(20)], [f"g{n}" for n in order[:count]])
    assert found == sorted((gene, at) for at, gene in enumerate(order[:count]))


def test_case_versions_and_rs_rewriting_are_matched():
    ours, theirs = ["Ins1", "HLA-DRA", "7SK", IDS[0]], [f"{IDS[0]}.9", "X7SK", "HLA.DRA", "INS1"]
    assert pairs(ours, theirs) == [(0, 3), (1, 2), (2, 1), (3, 0)]


def test_an_ambiguous_spelling_is_not_guessed():
    assert pairs(["A", "Abc", "abc"], ["A", "ABC"]) == [(0, 0)]


@pytest.mark.parametrize("names", [["A", "B", "B"], ["A", "B", "B-1"], ["A", "B", "B.1", "B.2"]])
def test_repeats_are_never_paired_by_their_suffix(names):
    assert pairs(names, names) == [(0, 0)]
    assert f"{len(names) - 1} genes of a with repeated names" in match_genes({"a": names, "b": names}).notes[1]


def test_an_id_column_tells_repeats_apart():
    ours = pd.DataFrame({"name": ["A", "B", "B"], "id": IDS})
    assert pairs(ours, IDS[::-1]) == [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize("theirs", [IDS, pd.DataFrame({"name": IDS, "total": ["5", "6", "7"]})])
def test_different_kinds_of_names_are_refused_with_examples(theirs):
    ours = pd.DataFrame({"name": ["CD3E", "MS4A1", "CD4"], "total": ["5", "6", "7"]})
    with pytest.raises(InputError, match=f"ours has 'CD3E'.*theirs has '{IDS[0]}'"):
        pairs(ours, theirs)


def test_positions_are_no_names():
    with pytest.raises(InputError, match="share only 0 genes"):
        pairs(["0", "1", "2"], ["0", "1", "2"])


def test_markers_are_looked_up_and_the_lost_ones_named():
    found = find_genes(["cd3e", "1-Mar", "CD4", "cd3e"], ["CD4", "CD3E"], source="markers.csv")
    assert found.positions.tolist() == [1, -1, 0, 1]
    assert "1 of the 3 genes of markers.csv are not in the data" in found.notes[0]
    assert "look like dates" in found.notes[-1]
    with pytest.raises(InputError, match=f"It has 'CD4'; the data has '{IDS[0]}'"):
        find_genes(["CD4"], IDS)


def test_kinds_of_names():
    kinds = [kind_of_names(names) for names in (IDS, ["CD4", "ACTB"], ["Cd4", "Actb"], ["920", "60"])]
    assert kinds == ["Ensembl IDs", "symbols in capitals", "symbols in mixed case", "numeric IDs"]
