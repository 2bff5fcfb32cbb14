import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad
from scipy import sparse

from scgrid.methods.gene_selection import dropout_residuals, select_genes
from scgrid.numerics.statistics import moments
from tests.reference_splits import DATASETS, reference_split
from tests.support import as_cells, planted


def scanpys_choice(cells, count, batch_key):
    import scanpy as sc

    data = AnnData(sparse.csr_matrix(cells.matrix, dtype=np.float64), obs={"batch": cells.batches})
    chosen = sc.pp.highly_variable_genes(data, n_top_genes=count, batch_key=batch_key, inplace=False)
    return np.flatnonzero(chosen["highly_variable"])


@pytest.mark.parametrize(("ranking", "batch_key"), [("batch_dispersion", "batch"), ("dispersion", None)])
def test_dispersion_picks_scanpys_genes(ranking, batch_key):
    cells = as_cells(planted(genes=900, batches=3), "log_cp10k")
    np.testing.assert_array_equal(select_genes(cells, 200, ranking, logged=True), scanpys_choice(cells, 200, batch_key))


@pytest.mark.parametrize(("dataset", "count"), [("pancreas_baron_mouse", 2000), ("pbmc_kang_8donors_12k", 500)])
def test_batch_dispersion_picks_scanpys_genes_on_real_data(shared, dataset, count):
    cells = as_cells(read_h5ad(shared / "data" / f"{dataset}.h5ad"), "log_cp10k")
    found = select_genes(cells, count, "batch_dispersion", logged=True)
    np.testing.assert_array_equal(found, scanpys_choice(cells, count, "batch"))


def test_a_gene_that_varies_only_between_batches_is_not_chosen():
    data = planted(genes=600)
    counts = np.random.default_rng(0).poisson(np.linspace(2, 20, 600), data.shape)
    counts[:, 0] = np.where(data.obs["batch"] == "b0", 20, 0) + np.arange(len(counts)) % 3
    data.X = counts
    cells = as_cells(data)
    assert 0 in select_genes(cells, 100, "dispersion", logged=False)
    assert 0 not in select_genes(cells, 100, "batch_dispersion", logged=False)


@pytest.mark.parametrize("ranking", ["dropout", "variance", "dispersion", "batch_dispersion"])
def test_logged_and_unlogged_values_give_the_same_genes(ranking):
    data = planted(genes=400)
    logged, unlogged = as_cells(data, "log_cp10k"), as_cells(data, "cp10k")
    expected = select_genes(logged, 50, ranking, logged=True)
    np.testing.assert_array_equal(select_genes(unlogged, 50, ranking, logged=False), expected)
    binary = as_cells(data, "log_cp10k")
    binary.matrix.data /= np.log(2)
    np.testing.assert_array_equal(select_genes(binary, 50, ranking, logged=True, log2=True), expected)


@pytest.mark.parametrize("dataset", DATASETS)
def test_dropout_picks_scmaps_features(shared, dataset):
    train = reference_split(shared, dataset).train
    expected = pd.read_csv(shared / "reference" / "classify" / f"{dataset}.scmap_features.csv", index_col="gene")
    chosen = select_genes(train, 500, "dropout", logged=False)
    assert set(train.genes[chosen]) == set(expected.index)
    residuals = dropout_residuals(moments(train.matrix.log1p()))[chosen]
    np.testing.assert_allclose(residuals, expected["residual"][train.genes[chosen]], atol=1e-6)
