"""From records to the ranking and the verdict."""

import json

import numpy as np
import pytest

from scgrid.cli.printing import print_results
from tests.report.simulation import Grid


def text(findings):
    return " ".join(findings.verdicts[0])


def test_ties_and_the_cheapest_of_them_are_named(store, capsys):
    findings = Grid(store).add("poor", 0.6, seconds=0.1).add("slow", 0.9, seconds=9).add("quick", 0.895).findings()
    ranking = findings.ranking
    assert list(ranking["method"]) == ["slow", "quick", "poor"]
    assert list(ranking["tied_with_best"]) == [True, True, False]
    assert ((ranking["low"] < ranking["score"]) & (ranking["score"] < ranking["high"])).all()
    assert "tied with quick:" in text(findings)
    assert "cheapest of these is quick (1.0 s against 9.0 s)" in text(findings)
    assert "each of 8 groups" in text(findings)
    print_results(findings)
    printed = capsys.readouterr().out
    assert printed.count("1=") == 2
    assert "tied with quick" in printed


def test_the_best_of_a_settings_axis_is_optimistic(store):
    findings = Grid(store).add("knn", 0.7, k=1).add("knn", 0.9, k=9).add("svm", 0.8).findings()
    assert list(findings.ranking["optimistic"]) == [True, False, False]
    assert "best of 2 settings of knn" in text(findings)
    assert "better than every other" in text(findings)


def test_seeds_are_averaged_and_widen_the_interval(store):
    findings = Grid(store).add("rf", 0.95, seed=0).add("rf", 0.75, seed=1).add("svm", 0.9).findings()
    svm, rf = findings.ranking.itertuples()
    assert (rf.score, rf.seeds, rf.optimistic, rf.tied_with_best) == (pytest.approx(0.85), 2, False, True)
    assert json.loads(rf.settings) == {"seed": [0, 1]}
    assert rf.high - rf.low > 3 * (svm.high - svm.low)


def test_a_partial_grid_ranks_only_what_is_whole(store):
    grid = Grid(store).add("svm", 0.8).add("lda", 0.9, status="pending").add("rf", 0.99, seed=0)
    findings = grid.add("rf", 0.9, seed=1, status="failed").findings()
    ranking = findings.ranking.set_index("method")
    assert ranking["standing"].to_dict() == {"svm": "ranked", "lda": "pending", "rf": "incomplete"}
    assert list(ranking["score"].dropna().index) == ["svm"]
    assert "Not finished: lda" in text(findings)
    assert "not ranked: rf" in text(findings)


def test_nothing_finished_means_no_winner(store):
    assert "no winner" in text(Grid(store).add("svm", 0.8, status="pending").findings())


def test_a_winner_no_better_than_a_control_is_called_out(store):
    findings = Grid(store).add("svm", 0.3).add("shuffled_labels", 0.31, traits={"control": True}).findings()
    assert list(findings.ranking["method"]) == ["svm"]
    assert "Do not rely on svm" in text(findings)


def test_correctors_are_held_against_the_uncorrected_data_but_not_the_oracle(store):
    grid = Grid(store, "integrate").add("harmony", 0.7).add("combat", 0.6)
    grid.add("uncorrected", 0.699, traits={"control": True})
    grid.add("label_oracle", 1.0, traits={"control": True, "uses_labels": True})
    findings = grid.add("bbknn", 0.9, traits={"mixes_by_construction": True}).findings()
    assert list(findings.ranking["tied_with_best"]) == [True, False, None]
    assert "may not need a correction" in text(findings)
    assert "Do not rely" not in text(findings)


def test_without_labels_there_is_no_winner(store):
    findings = Grid(store, "integrate").add("harmony", None).add("combat", None).findings()
    assert findings.ranking["tied_with_best"].isna().all()
    assert "Without cell-type labels there is no winner" in text(findings)


def test_a_method_that_misses_a_data_set_gets_no_mean_rank(store):
    grid = Grid(store)
    for number in range(6):
        grid.add("svm", 0.9, dataset=str(number)).add("knn", 0.8 if number else 0.95, dataset=str(number))
        grid.add("nmc", 0.5, dataset=str(number))
        grid.add("frail", 0.99, dataset=str(number), status="done" if number else "failed")
    ranks = grid.findings().tables["ranks"]
    assert list(ranks["method"]) == ["svm", "knn", "nmc", "frail"]
    assert list(ranks["mean_rank"]) == pytest.approx([7 / 6, 11 / 6, 3, np.nan], nan_ok=True)
    assert list(ranks["tied_with_best"]) == [True, True, False, None]
    assert list(ranks["datasets"]) == [6, 6, 6, 5]


def test_no_method_on_every_data_set_gives_no_mean_rank(store):
    ranks = Grid(store).add("svm", 0.9, dataset="a").add("knn", 0.9, dataset="b").findings().ranks
    assert ranks["mean_rank"].isna().tolist() == [True, True]
