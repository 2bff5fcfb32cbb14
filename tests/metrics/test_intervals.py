import numpy as np
import pytest
from scipy import stats

from scgrid.metrics.intervals import Estimate
from tests.report.simulation import Classifiers, Correctors, rates


def of_donors(scores):
    return Estimate.from_jackknife(scores.mean(), (scores.sum() - scores) / (len(scores) - 1), [1e12])


def test_the_gap_of_two_means_is_the_paired_t_interval():
    better, worse = np.random.default_rng(0).normal([[0.8], [0.7]], 0.05, (2, 8))
    assert of_donors(worse).gap_to(of_donors(better), 2) == pytest.approx(
        stats.ttest_rel(better, worse).confidence_interval()
    )


def test_seeds_alone_give_welchs_interval():
    better, worse = np.array([0.8, 0.83, 0.79]), np.array([0.7, 0.79, 0.75, 0.6])
    best, other = (Estimate.over_seeds([Estimate(score, np.zeros(9)) for score in runs]) for runs in (better, worse))
    expected = stats.ttest_ind(better, worse, equal_var=False).confidence_interval()
    assert other.gap_to(best, 2) == pytest.approx(expected)


def test_a_perfect_score_on_few_cells_is_not_certain():
    few, many = (Estimate.from_jackknife(1.0, np.ones(20), [size, size]).interval() for size in (10, 1000))
    assert few[0] < 0.95 < many[0] < few[1] == many[1] == 1


@pytest.mark.parametrize(
    "scenario", [Classifiers(1500), Classifiers(1500, donors=6), Correctors(200), Correctors(200, seeds=3)], ids=repr
)
def test_intervals_cover_and_equal_methods_have_no_sole_winner(scenario):
    found = rates(scenario, trials=100)
    assert min(found["score covered"], found["gap covered"]) >= 0.92
    assert found["sole winner"] <= 0.1


def test_a_clear_lead_is_found():
    assert rates(Classifiers(3000), trials=10, advantage=0.7)["sole winner"] >= 0.9
