"""With `preset: paper`, against the labels and intermediate results of the original programs."""

import numpy as np
import pandas as pd
import pytest

from scgrid.methods.classify.chetah import population_tree
from scgrid.methods.normalisation import normalise
from scgrid.numerics.statistics import moments
from tests.reference_splits import BARON, DATASETS, classify, final_labels, paper_method, reference_split

slow = pytest.mark.slow


@pytest.fixture(params=DATASETS)
def dataset(request):
    return request.param


@pytest.fixture
def split(shared, dataset):
    return reference_split(shared, dataset)


@pytest.fixture
def recorded(shared, dataset):
    return lambda name: pd.read_csv(shared / "reference" / "classify" / f"{dataset}.{name}.csv")


def agreement(name, split, column):
    return np.mean(final_labels(paper_method(name), split.train, split.query) == split.original(column))


@pytest.mark.parametrize(
    ("name", "column", "least"),
    [
        ("scmap_cluster", "scmapcluster", 0.99),
        ("chetah", "CHETAH", 0.99),
        ("castle", "CaSTLe", 0.99),
        pytest.param("singler", "SingleR", 0.88, marks=slow),
    ],
)
def test_deterministic_methods_give_the_originals_labels(split, name, column, least):
    assert agreement(name, split, column) >= least


@pytest.mark.parametrize(
    ("name", "column", "other_seed"),
    [
        ("scmap_cell", "scmapcell_sorted_seed1", "scmapcell_sorted_seed2"),
        pytest.param("scpred", "scPred_seed66", "scPred_seed2", marks=slow),
        pytest.param("singlecellnet", "singleCellNet_seed1", "singleCellNet_seed2", marks=slow),
    ],
)
def test_random_methods_agree_about_as_well_as_the_original_with_itself(split, name, column, other_seed):
    assert agreement(name, split, column) >= np.mean(split.original(column) == split.original(other_seed)) - 0.05


def test_scmap_selects_the_originals_features(split, recorded):
    logged = split.train.take_cells(np.arange(len(split.train)))
    normalise(logged.matrix, "counts", "log2p1")
    columns = paper_method("scmap_cluster").feature_columns(logged)
    assert set(split.train.genes[columns]) == set(recorded("scmap_features")["gene"])


def test_chetah_builds_the_originals_tree(split, recorded):
    codes, populations = pd.factorize(split.train.labels)
    forks = population_tree(moments(split.train.matrix, codes).means)
    found = {
        (f"Node{node}", name, branch)
        for node, fork in enumerate(forks)
        for branch, members in enumerate(fork, 1)
        for name in populations[members]
    }
    assert found == set(recorded("chetah_tree").itertuples(index=False, name=None))


def test_singlecellnet_chooses_the_originals_pairs(split, recorded):
    pairs = paper_method("singlecellnet").gene_pairs(split.train.matrix, pd.factorize(split.train.labels)[0])
    names = np.char.replace(split.train.genes[pairs].astype(str), "_", ".")
    assert set(map(tuple, names)) == set(recorded("singlecellnet_pairs").itertuples(index=False, name=None))


@slow
@pytest.mark.parametrize(("name", "settings"), [("actinn", {}), ("moana", {}), ("lambda", {"trials": 4})])
def test_methods_without_an_original_are_about_as_accurate_as_the_svm_on_clear_populations(shared, name, settings):
    split = reference_split(shared, BARON)
    ours, svm = (
        np.mean(classify(method, split.train, split.query).labels == split.truth)
        for method in (paper_method(name, **settings), paper_method("svm"))
    )
    assert ours >= svm - 0.08
