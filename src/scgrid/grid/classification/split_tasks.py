"""Plans the tasks of one split: correct and measure novelty if asked, classify, and score."""

from dataclasses import replace
from functools import cached_property

from scgrid.core.types import Cost
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.classification.corrected_input import joined, output_form, pair_problem
from scgrid.grid.integration.corrections import ONE_BATCH
from scgrid.grid.plan import Part
from scgrid.grid.planned_input import PlannedInput
from scgrid.grid.splits import Split
from scgrid.grid.variants import Variant
from scgrid.methods.contract import Classifier, Corrector

CLASSIFY, CLASSIFY_CORRECTED, NOVELTY, SCORE = (
    f"{__package__}.{name}" for name in ("classify", "classify_corrected", "novelty", "score")
)
CORRECT = "scgrid.grid.integration.correct"
EMBEDDING_WIDTH = 50
"""For forecasts only."""


class SplitTasks:
    def __init__(self, builder: PlanBuilder, dataset: str, split: Split) -> None:
        assert split.test is not None
        self._builder, self._dataset, self._split = builder, dataset, split
        self._place = f"on {dataset}, split {split.name}"
        # The tasks that run methods are not even told where the test cells' labels are.
        self._query = split.test.without("label")
        self.cells = {"train": split.train.save(builder.store), "query": self._query.save(builder.store)}
        self._scoring = {"test": split.test.save(builder.store), "trained": sorted(split.train.sizes("label"))}
        self.labels = {*split.train.sizes("label"), *split.test.sizes("label")}
        self.given = builder.describe(split.train, split.test)
        self._skip = "the training cells are of one population" if self.given.shape.populations < 2 else None

    def add(self, fitted: Variant, corrector: Variant | None, rejection: dict[str, float | None]) -> Part:
        """`rejection` has the settings that apply after the fit, and that `fitted` is therefore without."""
        title = f"{fitted.name}{f' after {corrector.name}' if corrector else ''} {self._place}"
        costs = self._classify_corrected(title, fitted, corrector) if corrector else [self._classify(title, fitted)]
        skip = self._builder.tasks[costs[-1]].skip
        novelty = [] if rejection["novelty"] is None or skip else [self._novelty]
        rule = self._scoring | rejection
        score = self._builder.add_task(SCORE, f"score {title}", rule, inputs=[costs[-1], *novelty])
        return Part(self._split.name, [*costs, *novelty], [score])

    def _classify(self, title: str, variant: Variant) -> str:
        method = variant.method
        cells = self.cells if method.reads_values else self._without_genes
        skip = self._skip or self.given.skip_reason(method)
        return self._builder.add_task(CLASSIFY, title, cells, variant=variant, cost=self.given.cost(method), skip=skip)

    def _classify_corrected(self, title: str, variant: Variant, corrector: Variant) -> list[str]:
        method, first = variant.method, corrector.method
        assert isinstance(method, Classifier) and isinstance(first, Corrector)
        if problem := pair_problem(first, method) or self._skip:
            pair = self.cells | {"corrector": corrector.name, "problem": problem}
            return [self._builder.add_task(CLASSIFY_CORRECTED, title, pair, variant=variant, skip=problem)]
        key, whole = self._joined
        one_batch = ONE_BATCH if len(whole.shape.batch_sizes) < 2 else None
        # Splits that divide the same cells give the same key, so those cells are corrected once.
        corrected = self._builder.add_task(
            CORRECT,
            f"{corrector.name} on {self._dataset}, before classifying",
            {"cells": key},
            variant=corrector,
            cost=whole.cost(first),
            skip=one_batch or whole.skip_reason(first),
        )
        width = whole.shape_for(first).genes if first.output == "matrix" else EMBEDDING_WIDTH
        shape = replace(self.given.shape, genes=width, values_per_cell=width)
        cost = PlannedInput(shape, self.given.scales).cost(method)
        arguments = self.cells | {"corrected": key, "form": output_form(first)}
        skip = method.skip_reason(shape)
        fit = self._builder.add_task(
            CLASSIFY_CORRECTED, title, arguments, inputs=[corrected], variant=variant, cost=cost, skip=skip
        )
        return [corrected, fit]

    @cached_property
    def _novelty(self) -> str:
        values = self.given.shape.stored_values
        cost = Cost(seconds=1 + 2e-7 * values, memory_mb=300 + 12e-6 * values)
        return self._builder.add_task(NOVELTY, f"novelty {self._place}", self.cells, cost=cost)

    @cached_property
    def _joined(self) -> tuple[str, PlannedInput]:
        whole = joined(self._split.train, self._query)
        return whole.save(self._builder.store), self._builder.describe(whole)

    @cached_property
    def _without_genes(self) -> dict[str, str]:
        parts = {"train": self._split.train, "query": self._query}
        return {name: part.without_genes().save(self._builder.store) for name, part in parts.items()}
