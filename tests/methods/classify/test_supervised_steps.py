"""The supervised classifiers against plain, slow statements of their algorithms."""

import tracemalloc
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import normalized_mutual_info_score

from scgrid.core.errors import Skip
from scgrid.core.types import Cells
from scgrid.methods.classify import actinn, castle, lambda_, scmap_cell, scpred
from scgrid.methods.classify.chetah import Chetah
from scgrid.methods.classify.scmap_cluster import ScmapCluster
from scgrid.methods.classify.singlecellnet import SingleCellNet
from scgrid.methods.classify.singler import SingleR
from scgrid.numerics.ranks import unit_rows
from tests.reference_splits import classify, paper_method


def overlapping(cells, seed, genes=150):
    """Counts of three populations that are hard to tell apart; `b` and `c` are the closest."""
    of_genes, random = np.random.default_rng(0), np.random.default_rng(seed)
    effects = of_genes.lognormal(0, 0.2, (3, genes)) * of_genes.lognormal(0, 0.3, (2, genes))[[0, 1, 1]]
    codes = np.arange(cells) % 3
    counts = random.poisson(
        (of_genes.lognormal(-0.3, 1, genes) * effects)[codes] * random.gamma(2, 0.5, (cells, genes))
    )
    names = np.array([f"G{column}" for column in range(genes)], object)
    return Cells(sparse.csr_array(counts.astype(np.float32)), names, labels=np.array(list("abc"), object)[codes])


TRAIN, QUERY = overlapping(90, seed=1), replace(overlapping(40, seed=2), labels=None)
KNOWN, UNKNOWN = (cells.matrix.toarray().astype(float) for cells in (TRAIN, QUERY))


def spearman(rows, profile):
    return np.array([np.corrcoef(stats.rankdata(row), stats.rankdata(profile))[0, 1] for row in rows]).round(12)


def test_scmap_cluster_takes_the_vote_of_three_similarities():
    method = ScmapCluster(features=30)
    columns, found = method.feature_columns(TRAIN), method.fit(TRAIN)(QUERY)
    medians = pd.DataFrame(KNOWN[:, columns]).groupby(TRAIN.labels).median().to_numpy()
    for row, cell in enumerate(UNKNOWN[:, columns]):
        cosine = medians @ cell / np.linalg.norm(medians, axis=1) / np.linalg.norm(cell)
        measures = [cosine, np.corrcoef(cell, medians)[0, 1:], spearman(medians, cell)]
        winner, votes = stats.mode([measure.argmax() for measure in measures])
        assert found.rejected[row] == (votes < 2)
        if votes >= 2:
            assert found.labels[row] == "abc"[winner]
            assert found.confidence[row] == pytest.approx(max(m.max() for m in measures if m.argmax() == winner))


def test_scmap_cluster_never_names_a_population_whose_medians_are_zero():
    emptied = replace(TRAIN, matrix=sparse.csr_array((KNOWN * (TRAIN.labels != "a")[:, None]).astype(np.float32)))
    assert set(ScmapCluster().fit(emptied)(QUERY).labels) == {"b", "c"}


def test_scmap_cluster_makes_no_dense_copy_of_the_features():
    many = overlapping(300, seed=1, genes=500).take_cells(np.arange(60_000) % 300)
    many = replace(many, matrix=(many.matrix > 2).astype(np.float32))
    tracemalloc.start()
    ScmapCluster().fit(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 60_000 * 500 * 0.75


def test_scmap_cell_takes_the_three_largest_quantised_similarities():
    method = scmap_cell.ScmapCell(features=45)
    columns, found = method.feature_columns(TRAIN), method.fit(TRAIN)(QUERY)
    used, index = scmap_cell._quantised(TRAIN.matrix[:, columns], np.random.default_rng(0))
    chunks = index[:, :-1].reshape(90, 4, 11) * 2
    assert np.allclose(np.linalg.norm(chunks, axis=2), 1, atol=1e-6)
    assert [len(np.unique(chunks[:, chunk], axis=0)) for chunk in range(4)] == [9] * 4
    similarities = unit_rows(UNKNOWN[:, columns[used]]) @ chunks.reshape(90, -1).T / 2
    assert np.allclose(found.confidence, similarities.max(axis=1), atol=1e-6)
    untied = np.diff(np.sort(similarities)[:, -4:]).min(axis=1) > 1e-6
    votes = TRAIN.labels[np.argsort(-similarities[untied])[:, :3]]
    assert untied.sum() >= 30
    assert list(found.labels[untied]) == list(votes[:, 0])
    assert list(found.rejected[untied]) == [len(set(three)) > 1 for three in votes]


@pytest.mark.parametrize(("name", "setting"), [("scmap_cluster", "features"), ("chetah", "contrast_genes")])
def test_genes_chosen_by_the_grid_turn_off_the_methods_own_selection(name, setting):
    def confidence(**settings):
        return classify(paper_method(name, **settings), TRAIN, QUERY).confidence

    assert np.array_equal(confidence(genes=60, **{setting: 20}), confidence(genes=60, **{setting: 60}))
    assert not np.array_equal(confidence(**{setting: 20}), confidence(**{setting: 60}))


def test_chetah_keeps_the_lowest_confidence_on_the_way_to_a_leaf():
    profiles = {name: KNOWN[TRAIN.labels == name].mean(axis=0) for name in "abc"}

    def score(name, others):
        difference = profiles[name] - np.mean([profiles[other] for other in others], axis=0)
        genes = np.argsort(-np.abs(difference), kind="stable")[:40]
        query, own, other = (
            spearman(values[:, genes], profiles[name][genes])
            for values in (UNKNOWN, KNOWN[TRAIN.labels == name], KNOWN[np.isin(TRAIN.labels, list(others))])
        )
        return stats.ecdf(own).cdf.evaluate(query) - (1 - stats.ecdf(other).cdf.evaluate(query))

    a, b, c, b_below, c_below = score("a", "bc"), score("b", "a"), score("c", "a"), score("b", "c"), score("c", "b")
    is_a = a >= np.maximum(b, c)
    found = Chetah(contrast_genes=40).fit(TRAIN)(QUERY)
    assert list(found.labels) == list(np.where(is_a, "a", np.where(b_below >= c_below, "b", "c")))
    expected = np.where(is_a, a - (b + c) / 2, np.minimum(np.maximum(b, c) - a, np.abs(b_below - c_below)))
    assert np.allclose(found.confidence, expected)


def test_singler_equals_the_package_on_all_genes():
    import singler

    expected = singler.classify_single(UNKNOWN.T, singler.train_single(KNOWN.T, list(TRAIN.labels), list(TRAIN.genes)))
    found = SingleR().fit(TRAIN)(QUERY)
    assert list(found.labels) == list(expected["best"])
    assert np.allclose(found.confidence, expected["delta"])


def test_scpred_keeps_the_components_that_differ():
    points, inside = np.random.default_rng(0).normal(size=(100, 4)), np.arange(100) < 30
    points[inside] += [0, 2, 0, -2]
    assert list(scpred.informative_components(points, inside)) == [1, 3]


def test_singlecellnet_pairs_are_the_most_correlated_with_three_uses_of_a_gene():
    def ranked(columns, name):
        correlations = [round(np.corrcoef(column, TRAIN.labels == name)[0, 1], 12) for column in columns]
        return np.argsort(-np.array(correlations), kind="stable")

    detected = (KNOWN > 0).sum(axis=0)
    common = detected > 0.05 * 90
    passing = np.append(np.flatnonzero(common), np.flatnonzero(~common & (KNOWN.sum(axis=0) > 2 * detected)))
    genes = pd.unique(np.concatenate([passing[ranked(KNOWN.T[passing], name)][np.r_[:4, -4:0]] for name in "abc"]))
    pairs = [(a, b) for a, b in combinations(genes, 2) if (KNOWN[:, a] > KNOWN[:, b]).std() > 0]
    expected = set()
    for name in "abc":
        used = []
        for place in ranked([KNOWN[:, a] > KNOWN[:, b] for a, b in pairs], name):
            if len(used) < 2 * 12 and all(used.count(gene) < 3 for gene in pairs[place]):
                used += pairs[place]
                expected.add(pairs[place])
    found = SingleCellNet(top_genes=4, top_pairs=12).gene_pairs(TRAIN.matrix, np.arange(90) % 3)
    assert set(map(tuple, found)) == expected


def test_castle_information_is_scikit_learns():
    found = castle.mutual_information(castle._bin_counts(TRAIN.matrix, np.arange(90) % 3))
    bins = np.digitize(KNOWN[:, :20], [0, 1, 6], right=True)
    expected = [[normalized_mutual_info_score(gene, TRAIN.labels == name) for gene in bins.T] for name in "abc"]
    assert np.allclose(found[:, :20], expected)


def test_castle_codes_each_bin_but_a_genes_lowest():
    values = np.array([[0, 1, 3], [1, 7, 3], [6, 7, 4]], np.float32)
    assert castle._indicators(values).toarray().tolist() == [[1, 0, 0, 0], [1, 1, 0, 1], [1, 0, 1, 1]]


def test_actinn_scales_both_sets_and_drops_extreme_genes():
    query = QUERY.take_cells(np.arange(5))
    values = np.vstack([KNOWN, UNKNOWN[:5]])[:, KNOWN.any(axis=0) & UNKNOWN[:5].any(axis=0)]
    values = np.log2(values / values.sum(axis=1, keepdims=True) * 1e4 + 1)
    for statistic in (np.sum, stats.variation):
        scores = statistic(values, axis=0)
        values = values[:, (scores >= np.percentile(scores, 1)) & (scores <= np.percentile(scores, 99))]
    assert np.allclose(actinn.prepared(TRAIN.matrix, query.matrix).toarray(), values, atol=1e-5)


def test_lambda_keeps_the_most_variable_fifth_of_the_common_genes():
    values = np.vstack([KNOWN, UNKNOWN])
    common = np.flatnonzero((values == 0).mean(axis=0) < 0.5)
    variances = values[:, common].var(axis=0)
    expected = common[variances > np.percentile(variances, 80)]
    assert list(lambda_.variable_genes(TRAIN.matrix, QUERY.matrix)) == list(expected)


def test_lambda_balances_to_a_percentile_and_tunes_on_a_quarter():
    codes, random = np.repeat([0, 1, 2], [4, 20, 100]), np.random.default_rng(0)
    rows = lambda_.balanced_rows(codes, 30, random)
    assert list(np.bincount(codes[rows])) == [14] * 3
    assert list(np.bincount(codes[np.unique(rows)])) == [4, 14, 14]
    assert list(np.bincount(codes[lambda_.tuning_cells(codes, random)])) == [0, 5, 25]


def test_lambda_refits_with_the_trial_of_the_lowest_brier_score(monkeypatch):
    trials = []

    def probabilities(trial, values, codes, query, random):
        trials.append(trial)
        return np.full((len(query), 3), 1 / 3 + (len(trials) != 5))

    monkeypatch.setattr(lambda_, "_forest_probabilities", probabilities)
    lambda_.Lambda().fit(TRAIN)(QUERY)
    assert len(set(trials)) == 50 and trials[-1] == trials[4]
    assert np.all((np.array(trials) >= [20, 0.2, 10, 100]) & (np.array(trials) <= [50, 0.6, 200, 1000]))


@pytest.mark.parametrize(
    "name", ["scmap_cluster", "scmap_cell", "singler", "scpred", "singlecellnet", "castle", "actinn", "lambda", "moana"]
)
def test_values_with_nothing_to_learn_are_declined_with_a_reason(name):
    empty = replace(TRAIN, matrix=sparse.csr_array(KNOWN.shape, dtype=np.float32))
    with pytest.raises(Skip, match=r"gene|component|counts"):
        classify(paper_method(name), empty, QUERY)
