from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.svm import NuSVC

from scgrid.core.errors import InputError, Skip
from scgrid.methods.classify.moana import (
    Moana,
    equal_sized_rows,
    freeman_tukey,
    pooled,
    separating_plane,
    smoothing_depth,
)
from scgrid.methods.conformance_data import simulated_counts

TRAIN, QUERY = simulated_counts(90, seed=0), simulated_counts(240, seed=1)


def thinned(cells, share):
    counts = np.random.default_rng(0).binomial(cells.matrix.toarray().astype(int), share)
    return replace(cells, matrix=sparse.csr_array(counts.astype(np.float32)))


def with_hierarchy(text):
    return Moana(hierarchy={"name": "tree.csv", "content": f"population,parent\n{text}".encode()})


def test_equals_a_nu_svm_on_the_components_of_freeman_tukey_values():
    train = replace(TRAIN, labels=np.where(np.arange(90) % 4, TRAIN.labels, "noise"))
    total = np.median(train.matrix.sum(axis=1))

    def transformed(cells):
        scaled = total * cells.matrix.toarray().astype(float) / cells.matrix.sum(axis=1)[:, None]
        return np.sqrt(scaled) + np.sqrt(scaled + 1)

    assert np.allclose(freeman_tukey(QUERY.matrix, total).toarray() + 1, transformed(QUERY), atol=1e-4)
    pca, rows = PCA(20, svd_solver="full").fit(transformed(train)), equal_sized_rows(train.coded_labels()[1])
    svm = NuSVC(nu=0.8, kernel="linear").fit(pca.transform(transformed(train))[rows], train.labels[rows])
    deep = replace(QUERY, matrix=2 * QUERY.matrix)
    assert np.mean(Moana(nu=0.8).fit(train)(deep).labels == svm.predict(pca.transform(transformed(QUERY)))) > 0.99


def test_populations_that_overlap_by_more_than_nu_still_get_the_right_plane():
    first, second = np.random.default_rng(0).normal(size=(2, 500, 5))
    second[:, 0] += 2
    weights = separating_plane(first, second, 0.02)[:-1]
    assert weights[0] / np.linalg.norm(weights) > 0.9
    with pytest.raises(Skip, match="the same cells"):
        separating_plane(np.ones((4, 2)), np.ones((4, 2)), 0.02)


def test_small_classes_are_repeated_to_the_size_of_the_largest():
    assert list(equal_sized_rows(np.array([0, 1, 0, 1, 1, 1, 1]))) == [0, 2, 0, 2, 0, 1, 3, 4, 5, 6]


def test_pooling_sums_the_raw_counts_of_the_nearest_cells():
    counts = sparse.csr_array(np.array([[1], [10], [100]], np.float32))
    assert pooled(counts, np.array([[0.0], [1], [3]]), 2).toarray().ravel().tolist() == [11, 11, 110]


@pytest.mark.parametrize(("query", "expected"), [(3000, 2000), (1800, 2000), (1799, 1000), (450, 500), (10, 250)])
def test_smoothing_uses_the_deepest_model_that_the_query_reaches(query, expected):
    assert smoothing_depth(4000, query) == expected


def test_a_shallow_query_is_pooled_and_a_shallow_reference_needs_smoothing():
    assert np.mean(Moana().fit(TRAIN)(thinned(QUERY, 0.03)).labels == QUERY.labels) > 0.97
    with pytest.raises(Skip, match="raise `smoothing`"):
        Moana().fit(thinned(TRAIN, 0.2))
    assert np.mean(Moana(smoothing=6).fit(thinned(TRAIN, 0.2))(QUERY).labels == QUERY.labels) > 0.97


@pytest.mark.parametrize(
    "text",
    [
        "B cell,lymphocyte\nCD4+/CD25 T Reg,T cell\nT cell,lymphocyte\nNK cell,lymphocyte\nlymphocyte,",
        "CD4+/CD25 T Reg,B cell",
    ],
)
def test_a_hierarchy_labels_the_leaves_and_rejects_what_is_too_shallow_below_the_top(text):
    predict = with_hierarchy(text).fit(TRAIN)
    assert list(predict(QUERY).labels) == list(QUERY.labels) and not predict(QUERY).rejected.any()
    one_b_cell = thinned(QUERY.take_cells(np.unique(QUERY.labels, return_index=True)[1][:1]), 0.3)
    assert list(predict(one_b_cell).rejected) == [True]


@pytest.mark.parametrize(
    ("text", "message"), [("a,b\na,c", "more than one parent for 'a'"), ("a,b\nb,c\nc,b", "its own ancestor")]
)
def test_a_hierarchy_that_is_no_tree_is_refused_before_any_fit(text, message):
    with pytest.raises(InputError, match=message):
        with_hierarchy(text)


def test_a_hierarchy_of_other_names_is_not_ignored():
    with pytest.raises(Skip, match="names none of the populations"):
        with_hierarchy("alpha,endocrine").fit(TRAIN)
