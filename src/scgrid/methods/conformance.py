"""The conformance suite: what every classifier and corrector must do, tried on small simulated counts.

A method's class may declare `check_settings`, the settings to check it with, and `expected_failures`, a reason
for each check that it cannot pass.
"""

import random
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from scgrid.core.errors import InputError, Skip, unknown
from scgrid.core.types import Array, Cells, Matrix, Prediction, Shape
from scgrid.methods.checks import BadOutput, checked_correction, checked_prediction
from scgrid.methods.conformance_data import GENES, MARKERS, POPULATIONS, simulated_counts
from scgrid.methods.contract import Classifier, Corrector, Method, Predictor
from scgrid.methods.normalisation import normalise
from scgrid.numerics.blocks import dense
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.statistics import moments, one_hot

Status: TypeAlias = Literal["passed", "failed", "expected failure", "declined", "not applicable"]

CLEARLY_RIGHT = 0.8
ABOUT_CHANCE = 0.5


@dataclass(frozen=True)
class CheckResult:
    check: str
    status: Status
    detail: str = ""


class _NotApplicable(Exception):
    """The method's declarations exempt it from a check."""


def check_method(kind: type[Method], settings: dict[str, Any] | None = None) -> Iterator[CheckResult]:
    """Each check's result as soon as it is known. `settings` win over the class's `check_settings`."""
    method = kind.parse(kind.check_settings | (settings or {}), where="Settings")
    suite = _ClassifierSuite(method) if isinstance(method, Classifier) else _CorrectorSuite(method)
    checks, excuses = suite.checks(), kind.expected_failures
    for name, reason in excuses.items():
        if name not in checks:
            raise InputError(f"expected_failures: {unknown('check', name, checks)}")
        if not (isinstance(reason, str) and reason.strip()):
            raise InputError(f"expected_failures: write why the method fails {name!r}.")
    for name, check in checks.items():
        status, detail = _attempt(check)
        if name in excuses and status == "passed":
            status, detail = "failed", "it passes, so take it out of `expected_failures`"
        elif name in excuses and status in ("failed", "declined"):
            status, detail = "expected failure", excuses[name]
        elif name == "runs" and status == "declined":
            status, detail = "failed", f"it declines ordinary data: {detail}"
        yield CheckResult(name, status, detail)
        if name == "runs" and status != "passed":
            return


def _attempt(check: Callable[[], object]) -> tuple[Status, str]:
    try:
        check()
    except _NotApplicable as reason:
        return "not applicable", str(reason)
    except Skip as reason:
        return "declined", str(reason)
    except BadOutput as fault:
        return "failed", str(fault)
    except (Exception, SystemExit) as error:
        return "failed", f"{type(error).__name__}: {error}"
    return "passed", ""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise BadOutput(fault)


def _with_few(cells: Cells, count: int) -> Cells:
    """With only `count` cells of the last population."""
    last = cells.labels == POPULATIONS[-1]
    return cells.take_cells(np.flatnonzero(~last | (np.cumsum(last) <= count)))


def _with_zeros(cells: Cells) -> Cells:
    """With two cells and one gene that have no count."""
    values = dense(cells.matrix)
    values[[0, len(cells) // 2]] = values[:, -1] = 0
    return replace(cells, matrix=sparse.csr_array(values))


def _same_cells(left: Cells, right: Cells) -> bool:
    names = all(np.array_equal(getattr(left, key), getattr(right, key)) for key in ("genes", "batches", "labels"))
    return names and np.array_equal(dense(left.matrix), dense(right.matrix))


class _Suite:
    """What the checks of both kinds share. Each run gets its own copy of the values, as in a grid."""

    def __init__(self, method: Any) -> None:
        self.method = method
        self.handed_over: list[tuple[Cells, Cells]] = []

    def start(self, cells: Cells, query_cells: int = 0) -> None:
        """What the runner does before a method starts."""
        names, codes = cells.coded_batches()
        sizes = dict(zip(names, np.bincount(codes).tolist(), strict=True))
        populations = len(cells.coded_labels()[0])
        shape = Shape(len(cells), GENES, cells.matrix.nnz / len(cells), populations, sizes, query_cells)
        if reason := self.method.skip_reason(shape):
            raise Skip(reason)
        random.seed(self.method.seed)
        np.random.seed(self.method.seed)  # noqa: NPY002

    def given(self, counts: Cells, *, labelled: bool) -> Cells:
        cells = deepcopy(counts if labelled else replace(counts, labels=None))
        normalise(cells.matrix, "counts", self.method.normalisation)
        self.handed_over.append((cells, deepcopy(cells)))
        return cells

    def input_unchanged(self) -> None:
        _require(all(_same_cells(*pair) for pair in self.handed_over), "it changed the cells that it was given")

    def unless_control(self) -> None:
        if self.method.control:
            raise _NotApplicable("it is a control")


class _ClassifierSuite(_Suite):
    method: Classifier

    def __init__(self, method: Classifier) -> None:
        super().__init__(method)
        self.train, self.query = simulated_counts(180, seed=0), simulated_counts(120, seed=1)

    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "runs": lambda: self.first,
            "learns": lambda: self.learns(self.first, self.query),
            "same_seed": self.same_seed,
            "query_order": lambda: self.agrees_on(np.arange(len(self.query))[::-1]),
            "one_cell_query": lambda: self.agrees_on(np.array([7])),
            "two_populations": self.two_populations,
            "population_of_three": lambda: self.predict(self.fit(_with_few(self.train, 3)), self.query),
            "all_zero_cells": lambda: self.predict(self.fit(_with_zeros(self.train)), _with_zeros(self.query)),
            "shuffled_labels": self.shuffled_labels,
            "input_unchanged": self.input_unchanged,
        }

    def fit(self, counts: Cells) -> Predictor:
        self.start(counts, len(self.query))
        predict = self.method.fit(self.given(counts, labelled=True))
        return lambda query: checked_prediction(predict(query), counts, query)

    def predict(self, predictor: Predictor, counts: Cells) -> Prediction:
        return predictor(self.given(counts, labelled=False))

    @cached_property
    def predictor(self) -> Predictor:
        return self.fit(self.train)

    @cached_property
    def first(self) -> Prediction:
        return self.predict(self.predictor, self.query)

    def learns(self, prediction: Prediction, query: Cells) -> None:
        self.unless_control()
        right = np.mean(prediction.labels == query.labels)
        _require(right >= CLEARLY_RIGHT, f"only {right:.0%} of the cells of clear populations get the right label")

    def same_seed(self) -> None:
        again = self.predict(self.fit(self.train), self.query)
        _require(self.repeats(again, np.arange(len(self.query))), "a second fit with the same seed answers otherwise")

    def agrees_on(self, rows: Array) -> None:
        if self.method.sees_query:
            raise _NotApplicable("it declares `sees_query`")
        again = self.predict(self.predictor, self.query.take_cells(rows))
        _require(self.repeats(again, rows), "a cell's answer depends on the other query cells: declare `sees_query`")

    def repeats(self, again: Prediction, rows: Array) -> bool:
        """Whether these are the first run's answers for these rows."""
        first: Any = self.first
        if not (np.array_equal(again.labels, first.labels[rows]) and np.all(again.rejected == first.rejected[rows])):
            return False
        return again.confidence is None or np.allclose(again.confidence, first.confidence[rows], 1e-4, 1e-4, True)

    def two_populations(self) -> None:
        query = _with_few(self.query, 0)
        self.learns(self.predict(self.fit(_with_few(self.train, 0)), query), query)

    def shuffled_labels(self) -> None:
        """A method that names whole clusters can be lucky once, but not under each renaming of one shuffle."""
        codes = np.random.default_rng(2).permutation(len(self.train)) % len(POPULATIONS)
        for turn in range(len(POPULATIONS)):
            shuffled = replace(self.train, labels=np.roll(POPULATIONS, turn)[codes])
            try:
                prediction = self.predict(self.fit(shuffled), self.query)
            except Skip:  # finding nothing to learn is a right answer here
                return
            if np.mean(prediction.labels == self.query.labels) <= ABOUT_CHANCE:
                return
        raise BadOutput("it beats chance after training on shuffled labels, so its answers have another source")


class _CorrectorSuite(_Suite):
    method: Corrector

    def __init__(self, method: Any) -> None:
        super().__init__(method)
        self.cells = simulated_counts(max(240, 6 * self.method.fewest_cells()), seed=0)

    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "runs": lambda: self.first,
            "cell_order": self.cell_order,
            "gene_order": self.gene_order,
            "same_seed": self.same_seed,
            "two_populations": lambda: self.correct(_with_few(self.cells, 0)),
            "population_of_three": lambda: self.correct(_with_few(self.cells, 3)),
            "all_zero_cells": lambda: self.correct(_with_zeros(self.cells)),
            "input_unchanged": self.input_unchanged,
        }

    def correct(self, counts: Cells) -> Matrix:
        self.start(counts)
        output = self.method.correct(self.given(counts, labelled=self.method.uses_labels))
        return checked_correction(output, counts, self.method.output)

    @cached_property
    def first(self) -> Matrix:
        return self.correct(self.cells)

    def cell_order(self) -> None:
        """Populations are spread over the rows at random, so rows that have moved land among strangers."""
        self.unless_control()
        graph = self.first if self.method.output == "graph" else neighbour_graph(nearest(self.first, 5).indices)
        codes = self.cells.coded_labels()[1]
        right = np.mean(dense(graph @ one_hot(codes, len(POPULATIONS))).argmax(axis=1) == codes)
        fault = f"only {right:.0%} of the rows lie among their own population: are they in the input's order?"
        _require(right >= 0.95, fault)

    def gene_order(self) -> None:
        self.unless_control()
        if self.method.output != "matrix":
            raise _NotApplicable("its output has no genes")
        codes, markers = self.cells.coded_labels()[1], MARKERS * len(POPULATIONS)
        before, after = (moments(values, codes).means[:, :markers] for values in (self.cells.matrix, self.first))
        right = np.mean(before.argmax(axis=0) == after.argmax(axis=0))
        fault = f"only {right:.0%} of the markers still mark their population: are genes in the input's order?"
        _require(right >= 0.95, fault)

    def same_seed(self) -> None:
        same = np.allclose(dense(self.correct(self.cells)), dense(self.first), 1e-4, 1e-5)
        _require(same, "a second run with the same seed gives other values")
