"""The input on which the original correctors and clusterings were run, with their outputs."""

from functools import cache

import numpy as np
import pandas as pd
from anndata import read_h5ad
from scipy import sparse

from scgrid.methods.correct._batches import batch_rows
from scgrid.methods.registry import find_method
from scgrid.metrics.entropy import entropies
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import fit_pca
from tests.support import as_cells

CORRECTORS = ("limma", "combat", "mnn_correct", "fastmnn", "seurat", "scanorama", "harmony", "bbknn")
_KINDS = {"harmony": "embedding", "fastmnn": "embedding", "bbknn": "graph"}


def corrector(name, *, paper=False, **settings):
    kind = find_method(name, "integrate")
    return kind.parse((kind.paper if paper else {}) | settings, where=name)


@cache
def reference_cells(shared):
    """Log-normalised values. Do not change them: every caller gets the same object."""
    return as_cells(read_h5ad(shared / "reference" / "integrate" / "input.h5ad"), "log1p", scale="log")


def reference_table(shared, name):
    return pd.read_csv(shared / "reference" / "integrate" / name)


def original(shared, name, key="X"):
    """An original tool's output, by the name of its file."""
    folder = shared / "reference" / "integrate"
    if name == "uncorrected":
        return reference_cells(shared).matrix
    if name in ("bbknn", "bbknn_exact"):
        return sparse.csr_array(sparse.load_npz(folder / f"{name}_connectivities.npz"))
    return np.load(folder / f"{name.replace('mnn_correct', 'mnncorrect')}.npz")[key]


def original_kind(name):
    return _KINDS.get(name, "matrix")


def largest_error(shared, name, output):
    """Against the original's values. fastMNN's columns have no fixed sign."""
    if name != "fastmnn":
        return float(abs(output - original(shared, name)).max())
    expected = original(shared, name, "X_exact_svd")
    return float(np.abs(output * np.sign((output * expected).sum(axis=0)) - expected).max())


def entropy_errors(shared, name, output):
    """The mean batch and cell-type entropies of an output, less the original's."""
    cells = reference_cells(shared)
    if original_kind(name) != "graph":
        points = fit_pca(output, 50).project(output) if output.shape[1] > 50 else output
        output = neighbour_graph(nearest(points, 30).indices)
    found = entropies(output, cells.coded_batches()[1], cells.coded_labels()[1])
    recorded, column = reference_table(shared, "entropy.csv.gz"), name.replace("_", "")
    return np.array(
        [found[f"{role}_entropy"].mean() - recorded[f"{column}.{role}"].mean() for role in ("batch", "cell_type")]
    )


def seurat_anchors(shared):
    """The scores of scgrid's anchors and of Seurat's side by side, NaN where only the other has the anchor."""
    cells = reference_cells(shared)
    members = dict(sorted(batch_rows(cells).items(), key=lambda batch: batch[1][0]))
    found = pd.DataFrame(np.concatenate(list(corrector("seurat", paper=True).anchors(cells.matrix, members).values())))
    tables = {"scgrid": found, "seurat": reference_table(shared, "seurat_anchors.csv.gz")}
    pairs = {name: np.sort(table.iloc[:, :2].to_numpy(np.int64), axis=1) for name, table in tables.items()}
    return pd.DataFrame({name: tables[name]["score"].set_axis(list(pairs[name].T)) for name in tables})
