from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from scgrid.core.errors import InputError, Skip
from scgrid.core.types import Prediction
from scgrid.methods.classify.nmc import NearestMean
from scgrid.methods.conformance import check_method
from scgrid.methods.conformance_data import simulated_counts
from scgrid.methods.contract import Corrector
from scgrid.methods.registry import find_method, method_names, missing_package

FITS = count()
SLOW_TO_IMPORT = {"torch", "scvi", "scanpy", "bbknn", "celltypist"}


def registered():
    for task in ("classify", "integrate"):
        for name in method_names(task):
            kind = find_method(name, task)
            needed = {key for key, field in kind.model_fields.items() if field.is_required()}
            # A wrapper of the user's own program or values has nothing to check until they are given.
            if not kind.control and name != "precomputed" and needed <= set(kind.check_settings):
                slow = SLOW_TO_IMPORT & {library.partition(".")[0] for library in kind.libraries}
                yield pytest.param(kind, id=f"{task}-{name}", marks=[pytest.mark.slow] if slow else [])


@pytest.mark.parametrize("kind", list(registered()))
def test_every_registered_method_conforms(kind):
    if missing := missing_package(kind):
        pytest.skip(missing)
    results = list(check_method(kind))
    assert [result for result in results if result.status in ("failed", "declined")] == []
    assert len(results) >= 8


class ChangesWithEachFit(NearestMean):
    def fit(self, train):
        predict, noise = super().fit(train), next(FITS)
        return lambda query: Prediction(predict(query).labels, np.full(len(query), noise))


class ScalesInPlace(NearestMean):
    def fit(self, train):
        train.matrix.data *= 1.01
        return super().fit(train)


class RanksTheQuery(NearestMean):
    def fit(self, train):
        predict = super().fit(train)
        return lambda query: Prediction(predict(query).labels, np.arange(len(query)))


class KnowsTheAnswers(NearestMean):
    def fit(self, train):
        truth = simulated_counts(180, seed=0)
        return super().fit(train if len(train) != len(truth) else replace(train, labels=truth.labels))


class DividesByTotals(NearestMean):
    def fit(self, train):
        predict = super().fit(train)
        return lambda query: Prediction(predict(query).labels, np.where(query.matrix.sum(axis=1) > 0, 1, np.nan))


class AlwaysTheFirst(NearestMean):
    def fit(self, train):
        return lambda query: Prediction(np.full(len(query), train.labels[0]))


class NeedsFiveCells(NearestMean):
    def fit(self, train):
        assert np.bincount(train.coded_labels()[1]).min() >= 5
        return super().fit(train)


class SortsByBatch(Corrector):
    def correct(self, cells):
        return cells.matrix.toarray()[np.argsort(cells.batches)]


class SortsGenes(Corrector):
    output = "matrix"

    def correct(self, cells):
        return cells.matrix[:, np.argsort(cells.genes)]


def statuses(kind, status):
    return {result.check for result in check_method(kind) if result.status == status}


@pytest.mark.parametrize(
    ("kind", "failed"),
    [
        (ChangesWithEachFit, {"same_seed"}),
        (ScalesInPlace, {"input_unchanged"}),
        (RanksTheQuery, {"query_order", "one_cell_query"}),
        (KnowsTheAnswers, {"shuffled_labels"}),
        (DividesByTotals, {"all_zero_cells"}),
        (AlwaysTheFirst, {"learns", "two_populations"}),
        (NeedsFiveCells, {"population_of_three"}),
        (SortsByBatch, {"cell_order"}),
        (SortsGenes, {"gene_order"}),
    ],
)
def test_each_fault_fails_its_own_check(kind, failed):
    assert statuses(kind, "failed") == failed


def test_declaring_sees_query_exempts_from_the_query_checks():
    class Declared(RanksTheQuery):
        sees_query = True

    assert statuses(Declared, "not applicable") == {"query_order", "one_cell_query"}


def test_an_expected_failure_must_fail():
    class Excused(NeedsFiveCells):
        expected_failures = {"population_of_three": "it makes five parts", "same_seed": "out of date"}

    assert statuses(Excused, "expected failure") == {"population_of_three"}
    assert statuses(Excused, "failed") == {"same_seed"}


@pytest.mark.parametrize(("excuses", "message"), [({"same_seed": " "}, "write why"), ({"same_sed": "x"}, "same_seed")])
def test_an_expected_failure_needs_a_known_check_and_a_reason(excuses, message):
    class Excused(NearestMean):
        expected_failures = excuses

    with pytest.raises(InputError, match=message):
        list(check_method(Excused))


def test_declining_everything_is_no_pass():
    class Declines(NearestMean):
        def fit(self, train):
            raise Skip("not today")

    assert [(result.check, result.status) for result in check_method(Declines)] == [("runs", "failed")]
