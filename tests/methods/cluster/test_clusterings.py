from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import complete
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, homogeneity_score

from scgrid.core.discovery import public_modules
from scgrid.core.errors import Skip
from scgrid.methods.cluster import leiden, louvain, raceid_hclust, raceid_kmedoids, sc3, ward
from scgrid.methods.cluster._correlation import condensed_correlation_distances, correlation_distances
from scgrid.methods.cluster._raceid import log_dispersion
from scgrid.methods.cluster._seurat_graph import cell_graph, without_singletons
from scgrid.numerics.blocks import dense
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.trees import cut_tree
from tests.reference_integration import CORRECTORS, original, original_kind, reference_cells, reference_table
from tests.support import as_cells, planted

MODULES = {name: import_module(module) for name, module in public_modules("scgrid.methods.cluster").items()}
ON_CORRELATIONS = [name for name, module in MODULES.items() if "graph" not in module.KINDS]


@pytest.fixture(autouse=True)
def few_starts(monkeypatch, request):
    if "slow" not in request.keywords:
        monkeypatch.setattr(sc3, "_starts", lambda cells: 20)


@pytest.fixture(scope="module")
def cells():
    return as_cells(planted(cells=150, batches=1), "log_cp10k")


@pytest.mark.parametrize(("name", "kind"), [(name, kind) for name, module in MODULES.items() for kind in module.KINDS])
def test_planted_populations_are_found_and_a_seed_repeats(cells, name, kind):
    values = {"matrix": cells.matrix, "embedding": dense(cells.matrix), "graph": cell_graph(cells.matrix, "matrix")}[
        kind
    ]
    if kind == "embedding":
        values = fit_pca(values, 12).project(values)
    first, second = (MODULES[name].cluster(values, kind=kind, populations=3, seed=1) for _ in range(2))
    assert homogeneity_score(cells.labels, first) == pytest.approx(1)
    assert first.max() == 2 or name.startswith("raceid")  # which chooses the number itself
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("name", ON_CORRELATIONS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_cells_that_are_constant_across_the_varying_genes_are_dropped(cells, name, form):
    values = dense(cells.matrix)
    values[[4, 9]], values[:, 0] = 0, 7
    labels = MODULES[name].cluster(form(values), kind="matrix", populations=3, seed=0)
    np.testing.assert_array_equal(np.flatnonzero(labels < 0), [4, 9])
    without = MODULES[name].cluster(values[labels >= 0, 1:], kind="matrix", populations=3, seed=0)
    np.testing.assert_array_equal(labels[labels >= 0], without)


@pytest.mark.parametrize("name", ON_CORRELATIONS)
def test_one_gene_gives_no_correlations(cells, name):
    with pytest.raises(Skip, match="0 cells vary"):
        MODULES[name].cluster(cells.matrix[:, [1]], kind="matrix", populations=3, seed=0)


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4], [0, 1] * 20], ids=["five cells", "copies"])
def test_fewer_distinct_cells_than_populations(cells, name, rows):
    labels = MODULES[name].cluster(cells.matrix[rows], kind="matrix", populations=8, seed=0)
    assert labels.shape == (len(rows),) and labels.min() == 0


def test_sc3_labels_the_cells_beyond_its_sample_with_an_svm(cells, monkeypatch):
    monkeypatch.setattr(sc3, "MOST_CELLS", 70)
    assert adjusted_rand_score(sc3.cluster(cells.matrix, kind="matrix", populations=3, seed=0), cells.labels) == 1


@given(st.integers(0, 1000))
def test_sc3s_consensus_is_complete_linkage_on_the_full_matrix(seed):
    random = np.random.default_rng(seed)
    runs = np.where(random.random((25, 90)) < 0.4, random.integers(4, size=(25, 90)), np.arange(25)[:, None] % 4)
    runs = runs[random.integers(25, size=60)]
    together = (runs[:, None] == runs).mean(axis=2)
    assert adjusted_rand_score(sc3.consensus(runs, 6), cut_tree(complete(pdist(together)), 6)) == 1


def test_correlation_distances_across_blocks():
    values = np.random.default_rng(0).normal(size=(2100, 4))
    expected = pdist(values, "correlation")
    np.testing.assert_allclose(condensed_correlation_distances(values), expected, atol=1e-12)
    np.testing.assert_allclose(correlation_distances(values[:50]), squareform(expected)[:50, :50], atol=1e-12)


def test_a_lone_cell_joins_the_cluster_with_the_highest_mean_weight():
    graph = np.zeros((7, 7))
    graph[6, :6] = [1, 1, 1, 0, 1, 0.9]
    labels = without_singletons(np.array([0, 0, 0, 0, 2, 2, 1]), sparse.csr_array(graph))
    np.testing.assert_array_equal(labels, [0, 0, 0, 0, 1, 1, 1])


def recorded(shared, matrix, clustering):
    return reference_table(shared, "clusters.csv.gz")[f"{matrix.replace('_', '')}.{clustering}"]


@pytest.mark.parametrize("matrix", ["uncorrected", *CORRECTORS[:-1]])
def test_ward_gives_the_originals_labels(shared, matrix):
    labels = ward.cluster(original(shared, matrix), kind=original_kind(matrix), populations=6, seed=0)
    assert adjusted_rand_score(labels, recorded(shared, matrix, "ward")) == 1


@pytest.mark.parametrize("matrix", ["uncorrected", "seurat"])
@pytest.mark.parametrize(("name", "module"), [("hclust", raceid_hclust), ("kmedoids", raceid_kmedoids)])
def test_raceid_gives_the_originals_labels_and_dispersions(shared, matrix, name, module):
    values = original(shared, matrix)
    labels = module.cluster(values, kind="matrix", populations=6, seed=0)
    assert adjusted_rand_score(labels, recorded(shared, matrix, f"raceid_{name}")) == 1
    distances = correlation_distances(dense(values).clip(0))
    found = [log_dispersion(distances, labels) for labels in module.partitions(distances, 30)]
    np.testing.assert_allclose(found, reference_table(shared, "raceid_logw.csv.gz")[f"{matrix}.{name}"], atol=1e-6)


@pytest.mark.parametrize("name", ["leiden", "louvain", "raceid_kmeans"])
def test_the_originals_score_lies_within_the_spread_over_seeds(shared, name):
    truth, values = reference_cells(shared).labels, original(shared, "seurat")
    values, kind = (cell_graph(values, "matrix"), "graph") if MODULES[name] in (leiden, louvain) else (values, "matrix")
    runs = (MODULES[name].cluster(values, kind=kind, populations=6, seed=seed) for seed in range(10))
    scores = [adjusted_rand_score(labels, truth) for labels in runs]
    assert min(scores) <= adjusted_rand_score(recorded(shared, "seurat", name), truth) <= max(scores)


@pytest.mark.slow
def test_sc3_is_close_to_the_original(shared):
    labels = sc3.cluster(original(shared, "uncorrected"), kind="matrix", populations=6, seed=0)
    assert adjusted_rand_score(labels, recorded(shared, "uncorrected", "sc3")) > 0.95
