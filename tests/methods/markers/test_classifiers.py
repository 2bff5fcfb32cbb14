from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from scgrid.core.errors import InputError, Skip
from scgrid.core.types import Cells
from scgrid.methods.conformance_data import MARKERS, POPULATIONS, simulated_counts
from scgrid.methods.markers.garnett_clusters import extended
from scgrid.methods.markers.names import Naming, spelling_key
from scgrid.methods.registry import find_method
from tests.support import plan_of

TRAIN, QUERY = simulated_counts(300, seed=0), simulated_counts(150, seed=1)
OTHER, T_REG, B = POPULATIONS
MODEL = """node,class,gene,coefficient
root,,(cell_totals),5
root,T,(intercept),0
root,T,CD3,1
root,B,(intercept),0
root,B,CD19,1
root,B,ABSENT,9
root,Unknown,(intercept),1
T,CD4 T,(intercept),-1
T,CD4 T,CD4,1
T,Unknown,(intercept),0
"""


def file(text):
    return {"name": "m.csv", "content": text.encode()}


def markers(*names):
    """The planted markers of the populations in turn, in lower case; None leaves one out."""
    genes = TRAIN.genes[: MARKERS * len(names)].reshape(len(names), -1)
    rows = [f"{name},{gene.lower()}" for name, own in zip(names, genes, strict=True) if name for gene in own]
    return file("\n".join(["cell_type,gene", *rows]))


def configured(name, **settings):
    kind = find_method(name, "classify")
    return kind.parse(kind.check_settings | settings, where=name)


@pytest.mark.parametrize("name", ["scina", "digital_cell_sorter", "garnett"])
def test_a_file_names_cells_as_the_data_does_without_using_its_labels(name):
    method = configured(name, markers=markers("Stranger", "Tregs", "b_cells"), names={"Tregs": T_REG})
    shuffled = replace(TRAIN, labels=np.random.default_rng(0).permutation(TRAIN.labels))
    prediction = method.fit(shuffled)(replace(QUERY, labels=None))
    assert prediction.covered == (B, T_REG)
    expected = np.where(QUERY.labels == OTHER, "Stranger", QUERY.labels)
    assert np.mean(prediction.labels == expected) > 0.95
    assert prediction.rejected.mean() < 1 / 3  # Garnett's outgroup has a quarter of each type's cells


def test_scina_rejects_cells_of_no_type_and_uses_low_markers():
    prediction = configured("scina", markers=markers(None, T_REG, B)).fit(TRAIN)(QUERY)
    assert np.mean(prediction.rejected == (QUERY.labels == OTHER)) > 0.95
    lows = "\n".join(["rest", *(f"low_{gene}" for gene in TRAIN.genes[:MARKERS])])
    prediction = configured("scina", markers=file(lows)).fit(TRAIN)(QUERY)
    assert np.mean(prediction.rejected == (QUERY.labels == OTHER)) > 0.95


def test_markers_of_another_species_skip_the_method():
    with pytest.raises(Skip, match="Only 0 of the 2 genes"):
        configured("scina", markers=file("B,T\nX1,X2\n")).fit(TRAIN)


def test_garnett_trains_subtypes_and_obeys_bounds():
    other, t_reg, b = (", ".join(genes) for genes in TRAIN.genes[: 3 * MARKERS].reshape(3, -1))
    text = f">{OTHER}\nexpressed: {other}\n>lymphoid\n>{T_REG}\nexpressed: {t_reg}\nsubtype of: lymphoid\n"
    text += f">{B}\nexpressed: {b}\nsubtype of: lymphoid\n"
    train = simulated_counts(600, seed=0)
    prediction = configured("garnett", markers=file(text)).fit(train)(QUERY)
    assert np.mean((prediction.labels == QUERY.labels)[~prediction.rejected]) > 0.95
    assert set(prediction.labels[~prediction.rejected]) == set(POPULATIONS)
    impossible = f"{text}expressed above: {TRAIN.genes[0]} 9999\n"
    assert B not in configured("garnett", markers=file(impossible)).fit(train)(QUERY).labels


@pytest.mark.parametrize(
    ("populations", "expected"),
    [
        (["B", "CD4 T"], ["CD4 T", None, "B", None, None]),
        (["B", "T cells"], ["T cells", "T cells", "B", None, None]),
    ],
)
def test_a_saved_model_answers_at_the_level_of_the_labels(populations, expected):
    counts = np.array([[5, 5, 0, 0], [5, 0, 0, 5], [0, 0, 5, 5], [5, 0, 5, 0], [0, 5, 0, 5]], np.float32)
    cells = Cells(sparse.csr_array(counts), np.array(["CD3", "CD4", "CD19", "ACTB"], object))
    train = replace(cells, labels=np.resize(np.array(populations, object), 5))
    prediction = configured("garnett", model=file(MODEL)).fit(train)(cells)
    assert np.where(prediction.rejected, None, prediction.labels).tolist() == expected
    assert prediction.confidence[2] == pytest.approx(np.exp(5) / (np.exp(5) + 1 + np.e))


def test_a_cluster_takes_a_type_only_if_enough_of_its_labelled_cells_agree():
    groups = [[0] * 6 + [-1] * 4, [0] * 5 + [-1], [0] * 9 + [1], [1] * 6 + [-1] * 120, [1] * 10 + [0]]
    clusters = np.repeat(np.arange(5), [len(group) for group in groups])
    assert np.array_equal(extended([np.concatenate(groups)], clusters), np.array([0, -1, -1, -1, 1])[clusters])


def test_spellings():
    assert len({spelling_key(name) for name in ("B cells", "b_cell", "B-cell", "B")}) == 1
    assert len({spelling_key(name) for name in ("CD4+ T", "CD4- T", "CD4-T", "CD4 T")}) == 3
    assert Naming.resolve({"B cells": None}, {}, ["B", "b cell"]).labels == {}


def test_flat_methods_work_at_the_level_of_the_labels():
    parents = {"T": None, "CD4": "T", "CD8": "T", "B": None}
    assert list(Naming.resolve(parents, {}, ["T", "B"]).labelled_level()) == [["T"], ["B"]]
    assert list(Naming.resolve(parents, {}, ["CD4", "B"]).labelled_level()) == [["CD4", "T"], ["CD8", "T"], ["B"]]


def test_a_name_map_is_read_from_a_table_beside_the_config(tmp_path):
    (tmp_path / "names.csv").write_text("Cell Type;Label\nX;B cell\nY;\n")
    kind = find_method("scina", "classify")
    method = kind.parse({"markers": markers("X", "Y"), "names": "names.csv"}, where="scina", folder=tmp_path)
    assert method.names == {"X": "B cell"}
    assert kind.model_validate_json(method.model_dump_json()) == method


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"markers": file("cell_type,gene\n")}, "lists no markers"),
        ({"names": {"X": B}}, "needs `markers`"),
        ({"markers": markers("Tregs"), "names": {"Treg": B}}, "Did you mean 'Tregs'"),
        ({"markers": markers("T"), "names": {"T": ["CD4", "CD8"]}}, "one label only"),
        ({"markers": markers("T"), "top_markers": 5}, "would not apply"),
        ({"markers": markers("T"), "model": file(MODEL)}, "either `markers`"),
        ({"model": file(MODEL.replace("root,,(cell_totals),5\n", ""))}, "cell_totals"),
        ({"model": file(MODEL.replace("CD3,1", "CD3,x"))}, "not numbers"),
        ({"model": file(MODEL + "root,T,CD3,2\n")}, "repeats another"),
        ({"model": file(MODEL.replace("root,B,(intercept),0\n", ""))}, "each with a row"),
        ({"model": file(MODEL.replace("\nT,", "\nNK,"))}, "Unknown type 'NK'"),
        ({"model": {"name": "hsPBMC.RDS", "content": b""}}, "Export it as CSV"),
    ],
)
def test_bad_settings_are_refused_when_the_config_is_read(settings, message):
    with pytest.raises(InputError, match=message):
        configured("garnett", **settings)


def test_the_plan_notes_unmatched_names_and_refuses_a_wrong_map(store, small_file):
    def notes(*types, **settings):
        config = {
            "datasets": {"d": {"path": str(small_file), "label": "cell_type"}},
            "experiments": {"e": {"datasets": ["d"], "methods": [{"scina": {"markers": markers(*types), **settings}}]}},
        }
        return " ".join(plan_of(store, config)[0].cases[0].notes)

    assert "No label matches these types of m.csv: 'Tregs'" in notes("B", "Tregs")
    with pytest.raises(InputError, match="Pair them with the setting `names`"):
        notes("X", "Y")
    with pytest.raises(InputError, match="Did you mean 'CD4"):
        notes("B", "Tregs", names={"Tregs": "CD4+/CD25 Treg"})
