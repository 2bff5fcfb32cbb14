"""Plans classify -> score for each method and split, and one score over all splits."""

from dataclasses import replace

from scgrid.grid.builder import PlanBuilder
from scgrid.grid.designs._design import POOLED, Case
from scgrid.grid.experiment import Experiment
from scgrid.grid.plan import Part
from scgrid.grid.variants import Variant
from scgrid.methods.contract import Classifier

CLASSIFY, SCORE, POOL = (f"{__package__}.{name}" for name in ("classify", "score", "pool"))


class ClassificationExperiment(Experiment):
    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        splits = []
        for split in case.splits:
            assert split.test is not None
            train = split.train.save(builder.store)
            # The task that runs the method is not even told where the test cells' labels are.
            fitting = {"train": train, "query": split.test.without("label").save(builder.store)}
            scoring = {"test": split.test.save(builder.store), "trained": sorted(split.train.sizes("label"))}
            splits.append((split.name, fitting, scoring, builder.describe(split.train, split.test)))
        for variant in builder.affordable(variants, splits[0][3]):
            method = variant.method
            assert isinstance(method, Classifier)
            fitted = replace(variant, method=method.model_copy(update={"threshold": None}))
            parts = []
            for split_name, fitting, scoring, given in splits:
                title = f"{variant.name} on {case.dataset}, split {split_name}"
                skip = "the training cells are of one population" if given.shape.populations < 2 else None
                skip = skip or given.skip_reason(method)
                fit = builder.add_task(CLASSIFY, title, fitting, variant=fitted, cost=given.cost(method), skip=skip)
                rule = scoring | {"threshold": method.threshold}
                parts.append(Part(split_name, [fit], [builder.add_task(SCORE, f"score {title}", rule, inputs=[fit])]))
            scores = [part.scores[0] for part in parts]
            pooled = builder.add_task(POOL, f"pool {variant.name} on {case.dataset}", {}, inputs=scores)
            parts.append(Part(POOLED, [part.costs[0] for part in parts], [pooled]))
            builder.add_entry(name, case, variant, parts)
