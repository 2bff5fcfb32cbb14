import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from scgrid.numerics.forest import fit_forest


def counts(random, cells, genes):
    return np.log1p(random.poisson(random.gamma(0.3, 2, genes), (cells, genes))).astype(np.float32)


def stored_twice(values):
    halves = sparse.csr_array(values / 2)
    return sparse.csr_array((halves.data.repeat(2), halves.indices.repeat(2), 2 * halves.indptr), halves.shape)


SHAPES = {
    "sparse": lambda random: sparse.csr_array(counts(random, 400, 300)),
    "many cells, few genes": lambda random: counts(random, 3000, 5),
    "signed": lambda random: random.normal(size=(500, 20)).astype(np.float32),
    "signed and sparse": lambda random: sparse.csr_array(counts(random, 200, 30) - counts(random, 200, 30)),
    "repeated cells": lambda random: np.tile(counts(random, 6, 40), (20, 1)),
    "nearly equal": lambda random: (random.integers(0, 4, (200, 9)) * 6e-8).astype(np.float32),
    "all zero": lambda random: sparse.csr_array((60, 4), dtype=np.float32),
    "stored zeros": lambda random: sparse.csr_array(counts(random, 100, 30)).floor(),
    "duplicate entries": lambda random: stored_twice(counts(random, 100, 30)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("classes", "seed"), [(2, 0), (7, 1), (25, 2**31 - 1)])
def test_the_forest_is_scikit_learns(shape, classes, seed):
    random = np.random.default_rng(seed)
    train, query = SHAPES[shape](random), SHAPES[shape](random)
    codes = random.permutation(np.arange(train.shape[0]) % classes)
    given = train.copy()
    forest = fit_forest(train, codes, 6, seed)
    assert (train != given).sum() == 0
    library = RandomForestClassifier(6, random_state=seed).fit(sparse.csr_array(train).toarray(), codes)
    assert [len(tree.nodes) for tree in forest.trees] == [tree.tree_.node_count for tree in library.estimators_]
    expected = library.predict_proba(sparse.csr_array(query).toarray())  # its sparse path does not add duplicates
    np.testing.assert_allclose(forest.probabilities(query), expected, atol=1e-12)
