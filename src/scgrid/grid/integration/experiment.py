"""Plans correct -> neighbours -> score for each method."""

from scgrid.grid.builder import PlanBuilder
from scgrid.grid.designs._design import Case
from scgrid.grid.experiment import Experiment
from scgrid.grid.plan import Part
from scgrid.grid.variants import Variant
from scgrid.methods.contract import Corrector

CORRECT, NEIGHBOURS, ENTROPY = (f"{__package__}.{name}" for name in ("correct", "neighbours", "entropy"))


class IntegrationExperiment(Experiment):
    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        (split,) = case.splits
        labelled = split.train.save(builder.store)
        unlabelled = split.train.without("label").save(builder.store)
        given = builder.describe(split.train)
        for variant in builder.affordable(variants, given):
            method = variant.method
            assert isinstance(method, Corrector)
            title = f"{variant.name} on {case.dataset}"
            skip = "the method needs labels" if method.uses_labels and not given.shape.populations else None
            corrected = builder.add_task(
                CORRECT,
                title,
                {"cells": labelled if method.uses_labels else unlabelled},
                variant=variant,
                cost=given.cost(method),
                skip=skip or given.skip_reason(method),
            )
            graph = builder.add_task(NEIGHBOURS, f"neighbours of {title}", {"kind": method.output}, inputs=[corrected])
            entropy = builder.add_task(ENTROPY, f"entropy of {title}", {"cells": labelled}, inputs=[graph])
            builder.add_entry(name, case, variant, [Part(split.name, [corrected], [entropy])])
