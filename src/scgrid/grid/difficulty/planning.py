"""Plans the complexity of a classification case."""

from scgrid.core.types import Cost
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.designs._design import Case
from scgrid.grid.variants import Variant

COMPLEXITY = f"{__package__}.complexity"


def plan_difficulty(builder: PlanBuilder, case: Case, variants: list[Variant]) -> None:
    selection = case.cells().without("batch", "group")
    populations = len(selection.sizes("label"))
    if populations < 2:
        return
    cost = Cost(3e-8 * selection.cells["detected"].sum(), 250 + 1e-4 * populations * len(selection.genes))
    cells = {"cells": selection.save(builder.store)}
    builder.cases[-1].scores.append(builder.add_task(COMPLEXITY, f"complexity of {case.dataset}", cells, cost=cost))
