import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.decomposition import PCA

from scgrid.numerics.gram import inner_products
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.ranks import rank_rows
from scgrid.numerics.statistics import moments


@st.composite
def matrices(draw):
    """Small whole numbers, so with ties, in columns from empty to full."""
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(st.integers(4, 60)), draw(st.integers(2, 30))
    return (random.integers(-3, 6, shape) * (random.random(shape) < random.random(shape[1]) ** 3)).astype(np.float32)


FORMS = st.sampled_from([np.asarray, sparse.csr_array])


@given(matrices(), FORMS)
def test_inner_products(values, form):
    np.testing.assert_array_equal(inner_products(form(values)), values @ values.T)
    np.testing.assert_array_equal(inner_products(form(values[:2]), form(values)), values[:2] @ values.T)


@given(matrices(), FORMS)
def test_group_moments(values, form):
    codes = np.arange(len(values)) % 2
    found = moments(form(values), codes)
    np.testing.assert_allclose(found.variances()[1], values[codes == 1].var(axis=0, ddof=1), rtol=1e-5)
    np.testing.assert_array_equal(found.detected[0], (values[codes == 0] > 0).sum(axis=0))


@given(matrices())
def test_ranks(values):
    np.testing.assert_array_equal(rank_rows(values), rankdata(values, axis=1))


@given(matrices(), FORMS)
def test_neighbours_exclude_the_cell_itself_and_break_ties_by_position(values, form):
    distances = cdist(values, values) + np.diag(np.full(len(values), np.inf))
    np.testing.assert_array_equal(nearest(form(values), 3).indices, distances.argsort(kind="stable")[:, :3])


def test_pca_of_wide_and_of_narrow_data():
    for genes in (40, 3000):
        values = sparse.random_array((80, genes), density=0.2, rng=0, dtype=np.float32, format="csr")
        expected = PCA(5, svd_solver="full").fit_transform(values.toarray().astype(float))
        np.testing.assert_allclose(abs(fit_pca(values, 5).project(values)), abs(expected), atol=2e-3)
