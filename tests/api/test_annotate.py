import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scgrid.api.annotate import annotate
from scgrid.core.errors import InputError
from tests.grid.classification.inline import config, run_inline
from tests.support import TYPES, planted, scgrid


@pytest.fixture(scope="module")
def data():
    """A reference that lacks the first population, a query without annotations, and the query's truth."""
    whole = planted(600, batch_effect=0.2)
    reference = whole[(whole.obs["batch"] == "b0") & (whole.obs["cell_type"] != TYPES[0])].copy()
    query = whole[whole.obs["batch"] == "b1"].copy()
    truth, query.obs = query.obs["cell_type"], query.obs[[]]
    return reference, query, truth


def test_known_cells_are_labelled_and_new_ones_rejected(data):
    reference, query, truth = data
    before = query.copy(), reference.copy()
    cells = annotate(query, reference, label="cell_type").cells
    is_new = truth == TYPES[0]
    assert list(cells.index) == list(query.obs_names)
    assert (cells["reason"][is_new] == "novel").mean() > 0.95
    assert (cells["label"].astype(object) == truth)[~is_new].mean() > 0.8
    assert (cells["best"].astype(object) == truth)[~is_new].all()
    assert (cells["label"].isna() == cells["rejected"]).all()
    for old, new in zip(before, (query, reference), strict=True):
        assert repr(old) == repr(new)
        assert (old.X != new.X).nnz == 0
        pd.testing.assert_frame_equal(old.obs, new.obs)


def test_genes_are_matched_by_name_and_empty_cells_kept(data):
    reference, query, truth = data
    changed = query[:, ::-1][:, 10:].copy()
    changed.var_names = changed.var_names.str.lower()
    changed.X = sparse.csr_matrix(changed.X.multiply(np.arange(300)[:, None] != 1))
    found = annotate(changed, reference, label="cell_type", method="nmc", novelty=False)
    assert found.cells["reason"].dropna().to_dict() == {query.obs_names[1]: "empty"}
    assert (found.cells["label"].astype(object) == truth)[(truth != TYPES[0]) & ~found.cells["rejected"]].all()
    assert any("110 genes are shared" in note for note in found.notes)


def test_the_winner_of_a_folder_is_used_with_its_settings(store):
    whole = planted(500, genes=30)
    reference, query = whole[:300].copy(), whole[300:].copy()
    run_inline(store, config(reference, methods=[{"knn": {"k": [149, 7]}}], controls=False))
    found = annotate(query, results=str(store.folder))
    assert (found.settings["k"], found.settings["novelty"]) == (7, 0.05)
    direct = annotate(query, reference, label="cell_type", method="knn", settings={"k": 7})
    pd.testing.assert_frame_equal(found.cells, direct.cells)
    assert "not the winner" in annotate(query, results=str(store.folder), settings='{"k": 149}').notes[0]
    assert annotate(query, results=str(store.folder), method="nmc", novelty=0).method == "nmc"


def test_a_winner_that_corrects_first_does_so_again(store):
    from tests.grid.classification import test_correct_first

    whole = planted(450, genes=40, batches=3, batch_effect=2.5)
    reference, query = (whole[(whole.obs["batch"] == "b2") == side].copy() for side in (False, True))
    correctors = ["none", f"{test_correct_first.__file__}:Centre"]
    results = run_inline(store, config(reference, methods=["nmc"], correct_first=correctors, controls=False))
    corrected, plain = (
        annotate(query, results=results, settings=settings, novelty=False)
        for settings in ({}, {"correct_first": "none"})
    )
    assert corrected.method == "nmc after test_correct_first.py:Centre"
    right = [(found.cells["label"].astype(object) == query.obs["cell_type"]).mean() for found in (corrected, plain)]
    assert right[0] > 0.95 > right[1]


def test_several_winners_must_be_chosen_among(store, data):
    source = config(data[0], methods=["nmc"], controls=False)
    source["experiments"]["other"] = source["experiments"]["main"]
    results = run_inline(store, source, leave=lambda task: True)
    with pytest.raises(InputError, match="--experiment other --dataset data"):
        annotate(data[1], results=results)
    with pytest.raises(InputError, match="has finished"):
        annotate(data[1], results=results, experiment="main")


def test_labels_stay_text_in_a_notebook_and_in_files(data, tmp_path):
    reference, query = data[0].copy(), data[1].copy()
    reference.obs["cell_type"] = reference.obs["cell_type"].map({TYPES[1]: "<script>", TYPES[2]: "=1+1"})
    query.obsm["X_umap"] = np.ones((300, 2))
    found = annotate(query, reference, label="cell_type", method="nmc", out=tmp_path / "labels.csv")
    assert "&lt;script&gt;" in found._repr_html_()
    assert "<script>" not in found._repr_html_()
    assert set(pd.read_csv(tmp_path / "labels.csv")["label"].dropna()) == {"<script>", "'=1+1"}
    annotate(query, reference, label="cell_type", method="nmc", out=tmp_path / "labels.h5ad")
    written = anndata.read_h5ad(tmp_path / "labels.h5ad")
    assert set(written.obs["scgrid_label"].dropna()) == {"<script>", "=1+1"}
    assert "X_umap" in written.obsm
    assert (written.X != query.X).nnz == 0
    assert query.obs.columns.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"novelty": 5}, "rate of false rejections"),
        ({"out": "labels.txt"}, r"\.csv or \.h5ad"),
        ({"method": "svn"}, "Did you mean"),
        ({"method": "knn", "settings": {"k": [1, 2]}}, "one value for each setting"),
        ({"lable": "x"}, "Did you mean 'label'"),
        ({"reference": None}, "none was given"),
    ],
)
def test_bad_input_is_refused_with_the_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        annotate(data[1], **{"reference": data[0], "label": "cell_type"} | options)


def test_an_input_is_never_overwritten(data, tmp_path):
    data[1].copy().write_h5ad(path := tmp_path / "query.h5ad")
    with pytest.raises(InputError, match="is an input"):
        annotate(path, data[0], label="cell_type", out=path, overwrite=True)


@pytest.mark.slow
def test_the_command_writes_the_labels(data, tmp_path):
    for name, part in zip(("reference", "query"), data[:2], strict=True):
        part.copy().write_h5ad(tmp_path / f"{name}.h5ad")
    words = "annotate query.h5ad --reference reference.h5ad --label cell_type --novelty 0 -o out.h5ad"
    ended = scgrid(*words.split(), cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr
    assert "svm labelled 300 of 300 cells" in ended.stdout
    assert set(anndata.read_h5ad(tmp_path / "out.h5ad").obs["scgrid_label"]) == set(TYPES[1:])
