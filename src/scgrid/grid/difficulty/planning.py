"""Plans the complexity of a classification case, and the quality of its methods' marker files."""

from scgrid.core.settings import InputFile
from scgrid.core.types import Cost
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.plan import Entry
from scgrid.grid.splits import Case
from scgrid.grid.variants import Variant

COMPLEXITY, MARKERS = (f"{__package__}.{name}" for name in ("complexity", "marker_quality"))


def plan_difficulty(builder: PlanBuilder, case: Case, variants: list[Variant], entries: list[Entry]) -> None:
    selection = case.cells().without("batch", "group")
    populations = len(selection.sizes("label"))
    if populations < 2:
        return
    cost = Cost(3e-8 * selection.cells["detected"].sum(), 250 + 1e-4 * populations * len(selection.genes))
    cells = {"cells": selection.save(builder.store)}
    profiles = builder.add_task(COMPLEXITY, f"complexity of {case.dataset}", cells, cost=cost)
    builder.cases[-1].scores.append(profiles)
    for variant in variants:
        if not isinstance(file := getattr(variant.method, "markers", None), InputFile):
            continue
        arguments = cells | {
            "file": file.model_dump(mode="json"),
            "names": getattr(variant.method, "names", None) or {},
        }
        settings = variant.method.shown_settings()
        for entry in entries:
            if entry.method == variant.name and entry.settings | settings == entry.settings:
                scores, title = entry.parts[-1].scores, f"markers of {variant.name} on {case.dataset}"
                scores.append(builder.add_task(MARKERS, title, arguments, inputs=[profiles, scores[0]]))
