import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from scgrid.numerics.neighbour_search import search
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.sampling import sample_rows
from scgrid.numerics.umap import fuzzy_graph, layout
from tests.integration_support import blobs


@given(st.integers(2, 1200), st.integers(1, 40), st.booleans(), st.booleans())
def test_nearest_equals_a_stable_sort_of_all_distances(cells, k, within, is_sparse):
    random = np.random.default_rng(cells)
    reference = random.integers(4, size=(cells, 3)).astype(np.float32)
    query = reference if within else random.integers(4, size=(7, 3)).astype(np.float32)
    distances = cdist(query, reference)
    if within:
        np.fill_diagonal(distances, np.inf)
    form = sparse.csr_array if is_sparse else np.asarray
    found = nearest(form(reference), k, None if within else form(query))
    expected = np.argsort(distances, axis=1, kind="stable")[:, : min(k, cells - within)]
    np.testing.assert_array_equal(found.indices, expected)
    np.testing.assert_allclose(found.distances, np.take_along_axis(distances, expected, 1))


@pytest.mark.parametrize("exact_cells", [10, 10_000])
def test_search_is_right_far_from_the_origin(exact_cells):
    values = blobs(900)[0].astype(np.float64) + 1e6
    rows = np.arange(0, 900, 7)
    expected = np.sort(cdist(values[rows], values), axis=1)[:, 1:21]
    np.testing.assert_allclose(search(values, 20, rows, exact_cells=exact_cells).distances, expected, atol=1e-3)


def test_the_approximate_search_finds_nearly_all_neighbours_with_a_third_of_the_regions(monkeypatch):
    monkeypatch.setattr("scgrid.numerics.neighbour_search.REGION_CELLS", 16)
    monkeypatch.setattr("scgrid.numerics.neighbour_search.QUERIES", 1500)
    values = blobs(4000, dimensions=12)[0]
    exact, approximate = (search(values, 15, exact_cells=limit).indices for limit in (4000, 100))
    assert np.mean(exact[:, :, None] == approximate[:, None, :]) * 15 > 0.98


def test_lists_are_full_even_where_the_probed_regions_are_too_small(monkeypatch):
    monkeypatch.setattr("scgrid.numerics.neighbour_search.REGION_CELLS", 1)
    values = blobs(300)[0]
    np.testing.assert_array_equal(search(values, 200, exact_cells=1).indices, search(values, 200).indices)


def test_ties_do_not_favour_the_first_rows_and_a_cell_is_never_its_own_neighbour():
    indices = search(np.zeros((500, 2)), 50).indices
    assert 150 < indices.mean() < 350
    assert not (indices == np.arange(500)[:, None]).any()


def test_a_sample_keeps_rare_groups():
    codes = np.repeat([0, 1], [9990, 10])
    rows = sample_rows(10_000, 100, codes)
    assert np.bincount(codes[rows])[1] == 10
    assert 100 <= len(rows) <= 110


def test_the_layout_keeps_neighbours_better_than_its_start():
    values, types, _ = blobs(500, types=8, apart=2)
    points = layout(fuzzy_graph(search(values, 29)), values)
    assert trustworthiness(values, points) > max(0.95, trustworthiness(values, values[:, :2]))
    assert np.mean(types[search(points, 5).indices] == types[:, None]) > 0.95
