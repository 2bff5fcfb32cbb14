"""Plans correct -> neighbours for one set of cells: what every analysis starts from."""

from dataclasses import dataclass, replace
from typing import Any

from scgrid.core.types import Cost, OutputKind
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.integration.precomputed import take_in
from scgrid.grid.variants import Variant
from scgrid.methods.contract import Corrector
from scgrid.methods.correct.precomputed import Precomputed
from scgrid.storage.selection import Selection

CORRECT, PRECOMPUTED, NEIGHBOURS = (f"{__package__}.{name}" for name in ("correct", "precomputed", "neighbours"))
ONE_BATCH = "there is one batch, so nothing to correct"


@dataclass(frozen=True)
class Correction:
    method: Corrector
    title: str
    kind: OutputKind
    task: str
    columns: int
    """About as many as the output has."""


class Corrections:
    def __init__(self, builder: PlanBuilder, selection: Selection, dataset: str, uncorrected: Variant) -> None:
        self.builder, self.selection, self.dataset = builder, selection, dataset
        self.uncorrected = uncorrected
        self.given = builder.describe(selection)
        self.labelled = selection.save(builder.store)
        self._unlabelled = selection.without("label").save(builder.store)

    def add(self, variant: Variant) -> Correction:
        method, title = variant.method, f"{variant.name} on {self.dataset}"
        assert isinstance(method, Corrector)
        if isinstance(method, Precomputed):
            kind, task, genes = method.kind, self._add_precomputed(method, title), self.given.shape.genes
        else:
            kind, genes = method.output, self.given.shape_for(method).genes
            task = self.builder.add_task(
                CORRECT,
                title,
                {"cells": self._cells_for(method)},
                variant=variant,
                cost=self.given.cost(method),
                skip=self._skip_reason(method),
            )
        return Correction(method, title, kind, task, genes if kind == "matrix" else 50)

    def before(self, method: Corrector) -> Correction:
        """The logged values, on the genes that this method is given, without correction."""
        names = ["genes", "gene_ranking"] + ["normalisation"] * method.normalisation.startswith("log")
        settings = {"normalisation": "log_normalised"} | method.model_dump(include=set(names))
        if isinstance(method, Precomputed):
            settings["genes"] = "all"
        return self.add(replace(self.uncorrected, method=self.uncorrected.method.model_copy(update=settings)))

    def space(self, correction: Correction) -> str:
        """The task that finds the output's neighbours."""
        held = len(self.selection) * correction.columns
        cost = self.cost(seconds=2e-4, memory_mb=5e-3)
        return self.builder.add_task(
            NEIGHBOURS,
            f"neighbours of {correction.title}",
            {"kind": correction.kind},
            inputs=[correction.task],
            cost=Cost(cost.seconds + 5e-8 * held, max(cost.memory_mb, 4.5e-6 * held) + 100),
        )

    def cost(self, *, seconds: float, memory_mb: float) -> Cost:
        """From amounts per cell."""
        return Cost(0.05 + seconds * len(self.selection), 50 + memory_mb * len(self.selection))

    def _cells_for(self, method: Corrector) -> str:
        if not method.reads_values:
            cells = self.selection if method.uses_labels else self.selection.without("label")
            return cells.without_genes().save(self.builder.store)
        return self.labelled if method.uses_labels else self._unlabelled

    def _skip_reason(self, method: Corrector) -> str | None:
        if method.uses_labels and not self.given.shape.populations:
            return "the method needs labels"
        if len(self.given.shape.batch_sizes) < 2 and not method.control:
            return ONE_BATCH
        return self.given.skip_reason(method)

    def _add_precomputed(self, method: Precomputed, title: str) -> str:
        source = method.file or self._origin()
        homeless = "these cells are not those of one data set, so it needs a `file`" if source is None else None
        if skip := method.skip_reason(self.given.shape) or homeless:
            return self.builder.add_task(PRECOMPUTED, title, {"reason": skip}, skip=skip)
        arguments, notes = take_in(self.builder.store, method, self.selection, source)
        self.builder.cases[-1].notes.extend(notes)
        return self.builder.add_task(PRECOMPUTED, title, arguments)

    def _origin(self) -> Any:
        """The path or AnnData that all the cells come from. Files with equal counts are told apart by name."""
        matrices = list(self.selection.cells["matrix"].unique())
        for name, dataset in self.builder.datasets.items():
            if matrices == [dataset.matrix.key] and (self.dataset == name or self.dataset.startswith(f"{name} (")):
                return dataset.config.path or dataset.config.anndata
        return None
