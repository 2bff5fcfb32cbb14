import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import ward
from sklearn.cluster import KMeans

from scgrid.numerics import pca
from scgrid.numerics.blocks import dense
from scgrid.numerics.hartigan_wong import HartiganWong
from scgrid.numerics.scaling import capped_z_scores
from scgrid.numerics.trees import cut_tree


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("floor", [-np.inf, -10])
def test_z_scores_are_capped_at_stored_values_and_at_zeros(form, floor):
    values = np.random.default_rng(0).poisson(1, (400, 5)).astype(np.float32)
    values[:, :3] = [0, 5, 2]
    values[0, :2] = [9, 0]
    spreads = values.std(axis=0, ddof=1)
    expected = np.clip((values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1), floor, 10)
    shifted, origin = capped_z_scores(form(values), floor)
    assert expected[0, 0] == 10 and expected[0, 1] <= -10
    np.testing.assert_allclose(dense(shifted) - origin, expected, atol=1e-4)


@pytest.mark.parametrize(("density", "covariance_genes"), [(0.05, 100), (0.5, 100), (0.5, 10)])
def test_weighted_pca_about_any_origin(density, covariance_genes, monkeypatch):
    monkeypatch.setattr(pca, "COVARIANCE_GENES", covariance_genes)
    random = np.random.default_rng(0)
    matrix = sparse.random_array((200, 30), density=density, format="csr", dtype=np.float32, rng=0)
    matrix = matrix[:, random.permutation(30)]  # leaves the columns of a row unsorted
    origin, weights = random.random(30) / 10, random.random(200)
    axes = np.linalg.svd((dense(matrix) - origin) * np.sqrt(weights)[:, None])[2][:4]
    found = pca.fit_pca(matrix, 4, centre=origin, weights=weights)
    np.testing.assert_allclose(np.abs(axes @ found.axes), np.eye(4), atol=1e-3)


def sum_of_squares(points, labels):
    return sum(((points[labels == k] - points[labels == k].mean(axis=0)) ** 2).sum() for k in np.unique(labels))


@given(st.integers(0, 1000), st.integers(2, 5), st.sampled_from([0, 6]))
def test_no_single_transfer_improves_hartigan_wong(seed, clusters, decimals):
    random = np.random.default_rng(seed)
    points = random.normal(size=(16, 2)).round(decimals)
    labels = HartiganWong(points).labels(clusters, 1, random)
    assert len(np.unique(labels)) == clusters
    moved = (np.where(np.arange(16) == point, k, labels) for point in range(16) for k in range(clusters))
    assert min(sum_of_squares(points, other) for other in moved) > sum_of_squares(points, labels) - 1e-3


def test_many_starts_do_as_well_as_scikit_learn():
    random = np.random.default_rng(0)
    points = random.normal(size=(300, 10))
    expected = KMeans(6, n_init=20, random_state=0).fit(points).inertia_
    assert sum_of_squares(points, HartiganWong(points).labels(6, 20, random)) <= expected


@pytest.mark.parametrize("clusters", range(1, 10))
def test_a_tree_with_tied_heights_is_cut_into_as_many_clusters_as_asked(clusters):
    assert set(cut_tree(ward(np.arange(8.0)[:, None]), clusters)) == set(range(min(clusters, 8)))
