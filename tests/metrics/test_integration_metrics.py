import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import metrics

from scgrid.metrics.agreement import agreement
from scgrid.metrics.batch_effect import batch_effect, neighbours_lost
from scgrid.metrics.entropy import entropies
from scgrid.metrics.integration_score import Scorer
from scgrid.metrics.marker_genes import find_markers, multiple_site_jaccard
from scgrid.metrics.scib import scib_metrics
from scgrid.metrics.silhouette import type_silhouettes
from scgrid.metrics.space import Space
from tests.integration_support import blobs


def score_of(values, types, batches, **options):
    return Scorer(Space.of_coordinates(values), types, batches, **options).whole().metrics


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), min_size=2, max_size=60))
def test_agreement_equals_scikit_learn(pairs):
    first, second = np.array(pairs).T
    found = agreement(first, second)
    assert found.ari == pytest.approx(metrics.adjusted_rand_score(first, second), abs=1e-9)
    assert found.nmi == pytest.approx(metrics.normalized_mutual_info_score(first, second), abs=1e-9)
    bits = sum(stats.entropy(np.bincount(codes), base=2) for codes in (first, second))
    assert found.vi == pytest.approx(bits - 2 * metrics.mutual_info_score(first, second) / np.log(2), abs=1e-9)


def test_entropy_counts_edges_in_either_direction_and_no_loops():
    graph = sparse.csr_array(np.array([[5, 0.1, 0, 0], [0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 1]]))
    found = entropies(graph, np.array([0, 0, 1, 1]), np.zeros(4, int))
    assert list(found) == ["batch_entropy"]
    np.testing.assert_allclose(found["batch_entropy"], [1, 0, 0, 0])


def test_silhouettes_equal_scikit_learn_with_a_type_of_one_cell():
    values, types, _ = blobs(300, apart=1)
    types[0] = 3
    expected = np.bincount(types, metrics.silhouette_samples(values, types)) / np.bincount(types)
    np.testing.assert_allclose(type_silhouettes(values + 1000, types), (expected + 1) / 2, atol=1e-4)


def test_neighbours_within_types_equal_a_search_in_each_type():
    values, types, _ = blobs(700, apart=1.5)
    types[:12] = 3
    within = Space.of_coordinates(values).within(types)
    for code in range(4):
        rows = np.flatnonzero(types == code)
        alone = Space.of_coordinates(values[rows])
        k = alone.indices.shape[1]
        np.testing.assert_array_equal(within.indices[rows, :k], rows[alone.indices])
        np.testing.assert_allclose(within.weights[rows, :k], alone.weights, atol=1e-5)
        assert (within.indices[rows, k:] == -1).all()


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.9, 0.07, 0.03), (1 / 50,) * 50])
def test_random_mixing_scores_about_one_whatever_the_batch_shares(shares):
    found = score_of(*blobs(1500, batches=shares))
    assert found["ilisi_within_types"] > 0.93
    assert found["kbet_within_types"] > 0.9
    assert found["biology"] > 0.99


def test_the_score_falls_as_the_batch_effect_grows():
    scores = [score_of(*blobs(shift=shift))["integration_score"] for shift in (0, 0.5, 3)]
    assert scores[0] > scores[1] + 0.05 > scores[2] + 0.1


def test_small_types_get_no_free_pass():
    assert score_of(*blobs(75, batches=(0.5, 0.5), shift=5, apart=30))["mixing"] < 0.15


@pytest.mark.parametrize("spread", [0, 1])
def test_mixing_everything_loses_to_a_large_batch_effect(spread):
    values, types, batches = blobs(shift=1.5)
    order = np.argsort(types)
    values, types, batches = values[order], types[order], batches[order]
    noise = spread * np.random.default_rng(1).standard_normal(values.shape)
    assert score_of(noise, types, batches)["integration_score"] < 0.42
    assert score_of(values, types, batches)["integration_score"] > 0.5


def test_a_batch_of_its_own_type_is_no_failure_to_mix():
    values, types, batches = blobs(900, batches=(0.5, 0.5))
    batches[types == 2] = 2
    assert score_of(values, types, batches)["mixing"] > 0.92
    assert "integration_score" not in score_of(values, types, types)


def test_the_unit_of_the_coordinates_does_not_matter():
    values, types, batches = blobs(apart=1, shift=0.5)
    expected = score_of(values, types, batches)
    for factor in (2.0**-14, 2.0**14):
        assert score_of(values * factor, types, batches) == pytest.approx(expected, abs=1e-4)


def test_replicates_spread_as_scores_of_new_cells_do():
    values, types, batches = blobs(8000, batches=(0.5, 0.5), apart=1.2, shift=0.3)
    scores, spreads = [], []
    for rows in np.arange(8000).reshape(16, -1):
        scorer = Scorer(Space.of_coordinates(values[rows]), types[rows], batches[rows])
        whole = scorer.whole()
        scores.append(whole.metrics["integration_score"])
        spreads.append(np.var(scorer.replicates(whole), ddof=1))
    assert 0.75 < np.sqrt(np.mean(spreads)) / np.std(scores, ddof=1) < 1.8


def test_sampled_scores_are_close_to_the_whole(monkeypatch):
    monkeypatch.setattr("scgrid.numerics.neighbour_search.REGION_CELLS", 40)
    values, types, batches = blobs(3000, apart=2, shift=0.3)
    found = []
    for limit in (3000, 900):
        space = Space.of_coordinates(values, exact_cells=limit)
        panel = scib_metrics(space, values, types, batches, exact_cells=limit)
        found.append(
            (
                panel["kbet"],
                panel["scib_total"],
                *Scorer(space, types, batches, exact_cells=limit).whole().metrics.values(),
            )
        )
    assert found[1] == pytest.approx(found[0], abs=0.01)


def test_a_different_mix_of_types_is_no_batch_effect():
    values, types, _ = blobs()
    batches = (np.random.default_rng(3).random(600) < np.array([0.1, 0.5, 0.9])[types]).astype(int)
    space = Space.of_coordinates(values)
    found = batch_effect(space, types, batches)
    assert found["batch_effect_p"] > 0.05
    assert abs(found["batch_effect"]) < 0.02
    assert batch_effect(space, np.zeros(600, int), batches)["batch_effect"] > 0.3
    assert batch_effect(Space.of_coordinates(values + batches[:, None]), types, batches)["batch_effect_p"] == 0.01


def test_neighbours_lost_runs_from_zero_to_chance():
    first, second = (Space.of_coordinates(blobs(seed=seed)[0]) for seed in (0, 1))
    assert neighbours_lost(first, first) == 0
    assert neighbours_lost(first, second) == pytest.approx(1 - 30 / 599, abs=0.01)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_marker_p_values_equal_scipy(form):
    random = np.random.default_rng(0)
    types = np.repeat([0, 1, 2, 3], [40, 30, 30, 2])
    logs = np.log1p(random.poisson(random.lognormal(0, 1.5, (4, 20))[types])).astype(np.float32)
    found = find_markers(form(logs), types, min_log_fold_change=0.5, min_share=0.5)
    assert set(found["type"]) == {0, 1, 2}
    for code, column, change, adjusted in found.itertuples(index=False):
        inside, outside = (logs[chosen, column].astype(float) for chosen in (types == code, types != code))
        assert adjusted == pytest.approx(20 * stats.mannwhitneyu(inside, outside, method="asymptotic").pvalue)
        assert change == pytest.approx(np.log(np.exp(inside).mean() / np.exp(outside).mean()), abs=1e-5)


def test_the_multiple_site_index_is_jaccards_for_two_sets():
    assert multiple_site_jaccard([{1, 2, 3}, {2, 3, 4, 5}]) == pytest.approx(2 / 5)
    assert multiple_site_jaccard([{1, 2}] * 4) == 1
    assert multiple_site_jaccard([{1}, {2}, set()]) == 0
    assert np.isnan(multiple_site_jaccard([set(), set()]))
