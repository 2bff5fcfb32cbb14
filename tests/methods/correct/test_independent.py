"""The correctors and their parts against other implementations and against their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from scgrid.methods.correct._batches import batch_rows
from scgrid.methods.correct._mutual import MutualPairs
from scgrid.methods.correct._seurat_anchors import _canonical_vectors
from scgrid.methods.correct._seurat_genes import anchor_genes, standardised_variances
from scgrid.methods.correct.mnn_correct import _weighted_quantiles
from scgrid.numerics.blocks import dense
from scgrid.numerics.statistics import top_indices
from tests.reference_integration import corrector
from tests.support import as_cells, planted

SEEDS = st.integers(0, 1000)


def unequal(cells=300, batches=3, **options):
    full = as_cells(planted(cells=cells, batches=batches, **options), "log_cp10k")
    return full.take_cells(np.flatnonzero(np.arange(cells) >= cells * full.coded_batches()[1] / (2 * batches)))


def test_limma_is_least_squares_with_sum_to_zero_terms():
    cells = unequal()
    design = np.array([[1, 0], [0, 1], [-1, -1]])[cells.coded_batches()[1]]
    values = dense(cells.matrix, np.float64)
    effects = np.linalg.lstsq(np.column_stack([np.ones(len(cells)), design]), values)[0][1:]
    np.testing.assert_allclose(corrector("limma").correct(cells), values - design @ effects, atol=1e-5)


def test_combat_agrees_with_scanpy_and_leaves_genes_that_are_constant_in_a_batch():
    import scanpy as sc

    cells = unequal(genes=400)
    values = dense(cells.matrix)
    values[cells.batches == "b1", :3] = 0
    usable = np.all([np.ptp(values[rows], axis=0) > 0 for rows in batch_rows(cells).values()], axis=0)
    output = corrector("combat").correct(replace(cells, matrix=sparse.csr_array(values)))
    data = AnnData(values[:, usable].astype(np.float64), obs={"batch": cells.batches})
    np.testing.assert_allclose(output[:, usable], sc.pp.combat(data, inplace=False), atol=2e-3)
    np.testing.assert_array_equal(output[:, :3], values[:, :3])


def test_combat_adjusts_only_means_when_a_batch_has_one_cell():
    cells = unequal()
    cells.batches[0] = "alone"
    change = corrector("combat").correct(cells) - dense(cells.matrix)
    for rows in batch_rows(cells).values():
        assert np.ptp(change[rows], axis=0).max() < 1e-5 < np.abs(change[rows]).max()


@given(SEEDS, st.integers(1, 30), st.integers(1, 30), st.integers(1, 8))
def test_mutual_pairs(seed, reference_cells, batch_cells, k):
    random = np.random.default_rng(seed)
    reference, batch = random.normal(size=(reference_cells, 3)), random.normal(size=(batch_cells, 3))
    distances = cdist(batch, reference)
    mutual = (distances.argsort(0).argsort(0) < k) & (distances.argsort(1).argsort(1) < k)
    pairs = MutualPairs.between(reference, batch, k)
    np.testing.assert_array_equal(pairs.paired, np.flatnonzero(mutual.any(axis=1)))
    expected = [reference[mutual[row]].mean(axis=0) - batch[row] for row in pairs.paired]
    np.testing.assert_allclose(pairs.vectors(reference, batch), expected, atol=1e-12)


@given(SEEDS, st.integers(1, 600), st.sampled_from([0, 1, 9]))
def test_weighted_quantiles(seed, count, decimals):
    random = np.random.default_rng(seed)
    values, weights = random.normal(size=(3, count)).round(decimals), random.random((3, count)) + 0.01
    shares = np.array([1e-9, random.random(), 1])
    expected = [
        np.quantile(line, share, weights=weight, method="inverted_cdf")
        for line, share, weight in zip(values, shares, weights, strict=True)
    ]
    np.testing.assert_array_equal(_weighted_quantiles(values, weights, shares), expected)


@pytest.mark.parametrize("genes", [12, 200], ids=["by factors", "by product"])
def test_canonical_vectors_are_singular_vectors(genes):
    random = np.random.default_rng(0)
    first, second = (random.normal(size=(cells, genes)).astype(np.float32) for cells in (60, 45))
    left, values, right = np.linalg.svd(first @ second.T)
    found = _canonical_vectors(first, second, 5)
    np.testing.assert_allclose((found[0] * values[:5]) @ found[1].T, (left[:, :5] * values[:5]) @ right[:5], atol=2e-3)


def test_seurats_gene_ranking_agrees_with_scanpys():
    pytest.importorskip("skmisc")
    import scanpy as sc

    data = planted(genes=1000)
    expected = sc.pp.highly_variable_genes(data, flavor="seurat_v3", n_top_genes=300, inplace=False)
    found = standardised_variances(data.X)
    assert expected["highly_variable"].to_numpy()[top_indices(found, 300)].mean() >= 0.98
    np.testing.assert_allclose(found, expected["variances_norm"], rtol=0.05)


def test_seurat_corrects_every_gene_from_anchors_on_some():
    cells = as_cells(planted(cells=200, genes=2600), "log_cp10k")
    members = list(batch_rows(cells).values())
    genes = anchor_genes(cells.matrix, members)
    assert 2000 < len(genes) < 2600
    others = np.setdiff1d(np.arange(2600), genes)
    before, after = (
        np.linalg.norm(values[members[0]].mean(axis=0)[others] - values[members[1]].mean(axis=0)[others])
        for values in (dense(cells.matrix), corrector("seurat").correct(cells))
    )
    assert after < before / 2


@pytest.mark.parametrize("search", ["annoy", "exact"])
def test_scanorama_equals_the_librarys_own_stitching(search):
    import scanorama

    cells = unequal(cells=600, batches=6, batch_effect=0.2)
    members = list(batch_rows(cells).values())
    batches = [sparse.csr_matrix(cells.matrix[rows]) for rows in members]
    expected, genes = scanorama.correct(
        batches, [list(cells.genes)] * 6, approx=search == "annoy", return_dense=True, verbose=0
    )
    found = corrector("scanorama", search=search).correct(cells)[np.concatenate(members)]
    np.testing.assert_allclose(
        found[:, [list(cells.genes).index(gene) for gene in genes]], np.vstack(expected), atol=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("k", [3, 10])
def test_bbknn_equals_the_library(k):
    from bbknn.matrix import bbknn

    cells, pcs = unequal(), np.random.default_rng(0).normal(size=(300, 40))
    pcs = pcs[: len(cells)]
    pcs[0] = 0  # a hub, whose weakest edges are trimmed
    pcs[1] = pcs[np.flatnonzero(cells.batches != cells.batches[1])[0]]  # a copy in another batch
    expected = bbknn(pcs, cells.batches, neighbors_within_batch=k, computation="cKDTree")[1]
    found = corrector("bbknn", k=k).connectivities(pcs, cells)
    assert abs(found - expected).max() < 1e-4
