from dataclasses import replace

import numpy as np
import pytest

from scgrid.methods import novelty
from scgrid.methods.novelty import NORMALISATION, measure_novelty
from scgrid.metrics.rejection import auroc
from tests.support import TYPES, as_cells, planted


def halves(batch_effect, cells=900, seed=0):
    whole = as_cells(planted(cells, batch_effect=batch_effect, seed=seed), NORMALISATION)
    return [whole.take_cells(whole.batches == batch) for batch in ("b0", "b1")]


def rejected(train, query, rate=0.05):
    return measure_novelty(train, replace(query, labels=None)).cells["novelty_p"].to_numpy() <= rate


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_known_cells_are_rejected_at_about_the_stated_rate(rate):
    assert rate / 3 < np.mean([rejected(*halves(0, seed=seed), rate) for seed in range(4)]) < 1.5 * rate


@pytest.mark.parametrize("batch_effect", [0, 0.3])
def test_a_new_population_is_rejected_and_a_batch_effect_is_not(batch_effect):
    train, query = halves(batch_effect)
    is_new = query.labels == TYPES[0]
    found = rejected(train.take_cells(train.labels != TYPES[0]), query)
    assert found[is_new].mean() > 0.95
    assert found[~is_new].mean() < 0.25
    assert rejected(train, query).mean() < 0.25


def test_a_query_of_another_tissue_is_not_taken_for_a_batch():
    assert rejected(halves(0)[0], halves(0, seed=1)[1]).mean() > 0.95


def test_a_batch_effect_larger_than_the_differences_between_populations_is_allowed_for():
    train, query = halves(1.5)
    assert rejected(train, query).mean() < 0.1


def test_a_query_of_one_known_population_is_accepted():
    train, query = halves(0)
    assert rejected(train, query.take_cells(query.labels == TYPES[1])).mean() < 0.15


def test_cells_beyond_the_sample_score_like_those_in_it(monkeypatch):
    monkeypatch.setattr(novelty, "SAMPLE", 300)
    train, query = halves(0, cells=2400)
    is_new = query.labels == TYPES[0]
    found = measure_novelty(train.take_cells(train.labels != TYPES[0]), query).cells
    assert auroc(found["novelty"].to_numpy(), is_new) > 0.99
    assert (found["novelty_p"][~is_new] <= 0.05).mean() < 0.12


@pytest.mark.parametrize(("cells", "queries", "genes"), [(2, 1, 120), (5, 40, 2), (40, 1, 1)])
def test_tiny_inputs_get_finite_scores(cells, queries, genes):
    train, query = (half.take_genes(np.arange(genes)) for half in halves(0, cells=100))
    found = measure_novelty(train.take_cells(np.arange(cells)), query.take_cells(np.arange(queries)))
    assert found.cells.shape == (queries, 2)
    assert np.isfinite(found.cells).all(axis=None)


@pytest.mark.slow
def test_real_populations_are_noticed(shared):
    from benchmarks.novelty import each_population_left_out, read

    found = each_population_left_out(read("pbmc_10x_3chemistries_1200"))
    assert found["novelty: AUROC"] > 0.95 > found["svm: AUROC"]
    assert found["novelty: seen rejected"] < 0.08


@pytest.mark.slow
def test_known_cells_of_another_protocol_are_kept(shared):
    from benchmarks.novelty import batch_pairs, read

    assert batch_pairs(read("cellbench_5cl_10x_celseq2"))["most rejected"] < 0.1


@pytest.mark.slow
def test_real_cells_of_another_tissue_are_rejected(shared):
    from benchmarks.novelty import other_tissues

    assert min(row["rejected"] for row in other_tissues()) > 0.95
