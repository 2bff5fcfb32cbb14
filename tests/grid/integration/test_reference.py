"""The original tools' outputs, scored here, against the original pipeline's scores."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scgrid.metrics.marker_genes import find_markers
from scgrid.storage.store import Store
from tests.integration_support import QUICK, integrate

MATRICES, EMBEDDINGS = ["limma", "combat", "mnncorrect", "seurat", "scanorama"], ["harmony", "fastmnn"]


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "reference" / "integrate"


@pytest.fixture(scope="module")
def results(folder, tmp_path_factory):
    data = anndata.read_h5ad(folder / "input.h5ad")
    for slot, names in ((data.layers, MATRICES), (data.obsm, EMBEDDINGS)):
        slot.update({name: np.load(folder / f"{name}.npz")["X"] for name in names})
    data.obsp["bbknn"] = sparse.load_npz(folder / "bbknn_connectivities.npz")
    data.write_h5ad(path := tmp_path_factory.mktemp("reference") / "outputs.h5ad")
    sources = [{"layer": MATRICES}, {"obsm": EMBEDDINGS}, {"obsp": "bbknn"}]
    methods = [{"precomputed": source | {"file": path}} for source in sources]
    with Store.claim(path.with_name("out")) as store:
        analyses = QUICK | {"controls": True, "markers": True}
        yield integrate(store, folder / "input.h5ad", methods=methods, preset="paper", **analyses)


@pytest.mark.parametrize("name", ["uncorrected", *MATRICES, *EMBEDDINGS, "bbknn"])
def test_entropies(results, folder, name):
    expected = pd.read_csv(folder / "entropy.csv.gz")
    slot = "layer" if name in MATRICES else "obsm" if name in EMBEDDINGS else "obsp"
    cells = (
        results.export(name) if name == "uncorrected" else results.export("precomputed", settings={slot: name})
    ).obs
    for role in ("batch", "cell_type"):
        errors = cells[f"{role}_entropy"].to_numpy() - expected[f"{name}.{role}"].to_numpy()
        assert abs(errors.mean()) < 5e-4
        assert np.abs(errors).max() < (0.1 if slot == "layer" or name == "uncorrected" else 1e-4)  # R's PCA is inexact


def test_markers_equal_seurats(results, folder):
    expected = pd.read_csv(folder / "markers.csv.gz").query("abs(avg_logFC) > 2 and p_val_adj < 0.05")
    found = results.tables["markers"]
    for name in ["uncorrected", *MATRICES]:
        ours = found[(found["method"] == name) | found["settings"].str.contains(f'"{name}"')]
        theirs = expected[(expected["matrix"] == name) & (expected["scope"] == "merged")]
        assert set(zip(ours["population"], ours["gene"], strict=True)) == set(
            zip(theirs["cell_type"], theirs["gene"], strict=True)
        )
    data = anndata.read_h5ad(folder / "input.h5ad")
    for batch, rows in data.obs.groupby("batch", observed=True).indices.items():
        types = data.obs["cell_type"].cat.codes.to_numpy()[rows]
        ours = find_markers(sparse.csr_array(data.X[rows]), types, min_log_fold_change=2, min_share=0.5)
        theirs = expected[expected["scope"] == batch]
        np.testing.assert_allclose(np.sort(ours["p_adjusted"]), np.sort(theirs["p_val_adj"]), rtol=1e-4)


def test_every_corrector_beats_the_uncorrected_data_and_that_the_shuffled(results):
    scores = results.standings.groupby("method")["integration_score"]
    low, high = scores.min(), scores.max()
    assert high["shuffled_cells"] < low["uncorrected"] < low["precomputed"] < high["precomputed"] < low["label_oracle"]
