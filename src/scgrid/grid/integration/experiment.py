"""Plans correct -> neighbours -> scores and further analyses, for each method and for the controls."""

from pathlib import Path
from typing import Any

from scgrid.core.errors import listing
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.experiment import Experiment
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.clustering_plan import ClusteringPlan
from scgrid.grid.integration.corrections import Correction, Corrections
from scgrid.grid.integration.marker_plan import MarkerPlan
from scgrid.grid.integration.notes import annotation_notes, size_notes
from scgrid.grid.integration.pseudo_batch_plan import PseudoBatchPlan
from scgrid.grid.integration.settings import Analyses
from scgrid.grid.plan import Part
from scgrid.grid.splits import Case
from scgrid.grid.variants import Variant, expand_methods
from scgrid.methods.correct.precomputed import Precomputed

UNCORRECTED, SHUFFLED, ORACLE = "uncorrected", "shuffled_cells", "label_oracle"


class IntegrationExperiment(Experiment, Analyses):
    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        (split,) = case.splits
        uncorrected = [one for one in variants if one.name == UNCORRECTED] or self._control(UNCORRECTED)
        corrections = Corrections(builder, split.train, case.dataset, uncorrected[0])
        info, paper = builder.cases[-1], self.preset == "paper"
        info.notes.extend(annotation_notes(Annotations.of(split.train.cells)) + size_notes(len(split.train), self.umap))
        before = corrections.add(uncorrected[0])
        if len(corrections.given.shape.batch_sizes) > 1:
            info.scores.append(_analysis(corrections, "batch_effect", before, [corrections.space(before)]))
        clusterings = ClusteringPlan(corrections, self, paper=paper)
        markers = MarkerPlan(corrections, self.markers, paper=paper)
        pseudo_batches = PseudoBatchPlan(corrections, self.pseudo_batches)
        graphs = []
        for variant in self._with_controls(builder.affordable(variants, corrections.given), corrections):
            correction = corrections.add(variant)
            scores, side_parts = self._scores(corrections, correction, before), []
            if variant.name not in (SHUFFLED, ORACLE):  # they only mark the ends of the scale
                scores += markers.tasks(correction) + self._views(corrections, correction)
                side_parts = clusterings.parts(correction) + pseudo_batches.parts(variant)
            method = variant.method
            if isinstance(method, Precomputed):  # its time and memory were spent elsewhere
                main = Part(split.name, [], [correction.task, *scores])
                declared = {"output": method.kind, "uses_labels": method.made_with_labels}
            else:
                main, declared = Part(split.name, [correction.task], scores), {}
            builder.add_entry(name, case, variant, [*side_parts, main], own_traits=declared)
            if correction.kind == "graph" and not builder.tasks[correction.task].skip:
                graphs.append(variant.name)
        if graphs:
            info.notes.append(
                f"The graph of {listing(dict.fromkeys(graphs))} is scored on its own edges, so its entropies are not "
                "comparable with those of other methods, and it has no metric that needs coordinates."
            )

    def _control(self, name: str) -> list[Variant]:
        """On the experiment's genes and normalisations. Further seeds would only repeat it."""
        shared = {} if name == ORACLE else self.shared_axes()
        if isinstance(shared.get("seed"), list):
            shared["seed"] = shared["seed"][0]
        return expand_methods([name], "integrate", shared=shared, paper=self.preset == "paper", folder=Path())

    def _with_controls(self, variants: list[Variant], corrections: Corrections) -> list[Variant]:
        wanted = [UNCORRECTED, SHUFFLED] + [ORACLE] * (corrections.given.shape.populations > 1)
        missing = [name for name in wanted if self.controls and all(one.name != name for one in variants)]
        return variants + [one for name in missing for one in self._control(name)[: None if name == UNCORRECTED else 1]]

    def _scores(self, corrections: Corrections, correction: Correction, before: Correction) -> list[str]:
        space = corrections.space(correction)
        tasks = [_analysis(corrections, "score", correction, [correction.task, space], libraries=("igraph",))]
        if self.scib:
            inputs = [space, corrections.space(before)]
            tasks.append(_analysis(corrections, "scib", correction, inputs, libraries=("sklearn.cluster",)))
        return tasks

    def _views(self, corrections: Corrections, correction: Correction) -> list[str]:
        """The UMAP, and the entropies against k."""
        space, tasks = [corrections.space(correction)], []
        if self.umap:
            tasks.append(_analysis(corrections, "umap", correction, space, size=self.umap))
        sizes = sorted({k for k in self.entropy_k if k < len(corrections.selection)})
        if sizes and correction.kind != "graph":
            tasks.append(_analysis(corrections, "entropy_by_k", correction, space, sizes=sizes))
        return tasks


def _analysis(
    corrections: Corrections,
    module: str,
    correction: Correction,
    inputs: list[str],
    libraries: tuple[str, ...] = (),
    **arguments: Any,
) -> str:
    """A task of this package that works on an output's neighbours."""
    return corrections.builder.add_task(
        f"{__package__}.{module}",
        f"{module.replace('_', ' ')} of {correction.title}",
        {"cells": corrections.labelled} | arguments,
        inputs=inputs,
        libraries=libraries,
        cost=corrections.cost(seconds=2e-4, memory_mb=6e-3),
    )
