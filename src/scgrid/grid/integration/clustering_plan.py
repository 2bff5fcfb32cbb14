"""Plans the clusterings of each output over the gene fractions."""

from importlib import import_module

from scgrid.core.fingerprint import fingerprint
from scgrid.grid.integration.corrections import Correction, Corrections
from scgrid.grid.integration.settings import CLUSTERINGS, PAPER_FRACTIONS, Analyses
from scgrid.grid.plan import Part

CLUSTER, SCORES = (f"{__package__}.{name}" for name in ("cluster", "cluster_scores"))
QUICK_CLUSTERINGS, QUICK_CELLS = ("leiden", "louvain"), 5000


class ClusteringPlan:
    def __init__(self, corrections: Corrections, analyses: Analyses, *, paper: bool) -> None:
        self._corrections = corrections
        names, notes = analyses.clusterings, corrections.builder.cases[-1].notes
        self._fractions = sorted(set(analyses.gene_fractions or (PAPER_FRACTIONS if paper or names else [1.0])))
        if corrections.given.shape.populations < 2:
            names = ()
        elif names is None and (len(corrections.selection) <= QUICK_CELLS or analyses.gene_fractions):
            names = QUICK_CLUSTERINGS
        elif names is None:
            notes.append(f"Above {QUICK_CELLS:,} cells BatchBench's clusterings run only if `clusterings` names them.")
        modules = {name: f"{CLUSTERINGS}.{name}" for name in names or ()}
        self._algorithms = [(name, import_module(path), fingerprint(path).key) for name, path in modules.items()]
        if "ward" in modules:
            notes.append("On an embedding, Ward's result also depends on the arbitrary signs of the columns.")
        if modules and len(self._fractions) > 1:
            notes.append("The best score over gene fractions is chosen with the labels, so it is an upper bound.")

    def parts(self, correction: Correction) -> list[Part]:
        """A part of its own, so that a clustering that fails does not take the method out of the ranking."""
        builder, shape = self._corrections.builder, self._corrections.given.shape
        is_matrix = correction.kind == "matrix"
        runs, tasks = [], []
        for name, algorithm, code in self._algorithms:
            if correction.kind not in algorithm.KINDS:
                continue
            for fraction in self._fractions if is_matrix else [1.0]:
                arguments = {"module": algorithm.__name__, "code": code, "kind": correction.kind, "fraction": fraction}
                ranked = [self._ranked_on(correction)] if fraction < 1 else []
                runs.append((name, fraction if is_matrix else None))
                task = builder.add_task(
                    CLUSTER,
                    f"{name} of {correction.title}" + f", {fraction:.0%} of genes" * (fraction < 1),
                    arguments | {"populations": shape.populations, "seed": correction.method.seed},
                    inputs=[correction.task, *ranked],
                    libraries=(algorithm.__name__, *algorithm.LIBRARIES),
                    cost=algorithm.estimate(shape.cells, round(fraction * correction.columns)),
                )
                tasks.append(task)
        if not tasks:
            return []
        arguments = {"cells": self._corrections.labelled, "runs": runs}
        scores = builder.add_task(SCORES, f"score the clusterings of {correction.title}", arguments, inputs=tasks)
        return [Part("clusterings", [], [scores])]

    def _ranked_on(self, correction: Correction) -> str:
        """Uncorrected logs of at least the output's genes. A method that takes no logs has chosen other genes."""
        method = correction.method
        if not method.normalisation.startswith("log"):
            method = method.model_copy(update={"genes": "all"})
        return self._corrections.before(method).task
