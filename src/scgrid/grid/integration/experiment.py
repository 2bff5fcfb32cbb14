"""Plans correct -> neighbours -> score for each method."""

from pathlib import Path

from scgrid.grid.builder import PlanBuilder
from scgrid.grid.designs._design import Case
from scgrid.grid.experiment import Experiment
from scgrid.grid.integration.settings import Analyses
from scgrid.grid.plan import Part
from scgrid.grid.variants import Variant, expand_methods
from scgrid.methods.contract import Corrector

CORRECT, NEIGHBOURS, SCORE = (f"{__package__}.{name}" for name in ("correct", "neighbours", "score"))


class IntegrationExperiment(Experiment, Analyses):
    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        (split,) = case.splits
        labelled = split.train.save(builder.store)
        unlabelled = split.train.without("label").save(builder.store)
        given = builder.describe(split.train)
        wanted = ["uncorrected", "shuffled_cells", "label_oracle"][: 3 if given.shape.populations else 2]
        missing = [one for one in wanted if self.controls and one not in {variant.name for variant in variants}]
        controls = expand_methods(missing, "integrate", shared={}, paper=self.preset == "paper", folder=Path())
        for variant in builder.affordable(variants, given) + controls:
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
            space = builder.add_task(NEIGHBOURS, f"neighbours of {title}", {"kind": method.output}, inputs=[corrected])
            score = builder.add_task(
                SCORE, f"score {title}", {"cells": labelled}, inputs=[corrected, space], libraries=("igraph",)
            )
            builder.add_entry(name, case, variant, [Part(split.name, [corrected], [score])])
