"""Plans each method on each split, one score over all splits, and the controls."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, ValidationInfo, model_validator

from scgrid.core.settings import resolve_path
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.classification.recipe import Recipe
from scgrid.grid.classification.split_tasks import SplitTasks
from scgrid.grid.experiment import Experiment, MethodList
from scgrid.grid.plan import Part
from scgrid.grid.splits import POOLED, Case
from scgrid.grid.variants import Variant, expand_methods
from scgrid.methods.contract import Classifier
from scgrid.methods.markers.classifier import MarkerClassifier

POOL = f"{__package__}.pool"
CONTROLS = ("majority_class", "shuffled_labels")
UNCORRECTED = "none"


class ClassificationExperiment(Experiment):
    controls: bool = True
    correct_first: MethodList | None = None
    """Correctors, written like `methods`, that each classifier follows; `none` stands for no correction."""

    _folder: Path = PrivateAttr(Path())

    @model_validator(mode="after")
    def _check_correctors(self, info: ValidationInfo) -> Self:
        self._folder = resolve_path(Path(), info)
        self._correctors(self.shared_axes())
        return self

    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        splits = [SplitTasks(builder, case.dataset, split) for split in case.splits]
        labels, notes = set().union(*(split.labels for split in splits)), builder.cases[-1].notes
        training = tuple(dict.fromkeys(split.cells["train"] for split in splits))
        for variant in builder.affordable(variants, splits[0].given) + self._controls(variants):
            method = variant.method
            assert isinstance(method, Classifier)
            if isinstance(method, MarkerClassifier):
                notes += [note for note in method.check_names(labels) if note not in notes]
            shared = {axis: getattr(method, axis) for axis in self.shared_axes()}
            correctors: list[Variant | None] = [None] if method.control else self._correctors(shared)
            for corrector in correctors:
                axes = _corrector_axes(corrector, correctors) if self.correct_first else None
                sees_query = method.sees_query or corrector is not None or method.novelty is not None
                traits = {"sees_query": sees_query} | Recipe(variant, corrector, training).as_traits()
                parts = _parts(builder, case, splits, variant, corrector)
                builder.add_entry(name, case, variant, parts, axes=axes, own_traits=traits)

    def _controls(self, variants: list[Variant]) -> list[Variant]:
        listed = {variant.name for variant in variants}
        missing = [name for name in CONTROLS if self.controls and name not in listed]
        seed = {"seed": variants[0].method.seed} if variants else {}
        return expand_methods(missing, "classify", shared=seed, paper=False, folder=self._folder)

    def _correctors(self, shared: dict[str, Any]) -> list[Variant | None]:
        """The experiment's shared settings apply to them too."""
        written = self.correct_first or (UNCORRECTED,)
        named = [item for item in written if item not in (None, UNCORRECTED)]
        found = expand_methods(named, "integrate", shared=shared, paper=self.preset == "paper", folder=self._folder)
        return [None, *found] if len(named) < len(written) else [*found]


def _parts(
    builder: PlanBuilder, case: Case, splits: list[SplitTasks], variant: Variant, corrector: Variant | None
) -> list[Part]:
    """One for each split, then all of them pooled."""
    method = variant.method
    assert isinstance(method, Classifier)
    rejection = {"threshold": method.threshold, "novelty": method.novelty}
    fitted = replace(variant, method=method.model_copy(update=dict.fromkeys(rejection)))
    parts = [split.add(fitted, corrector, rejection) for split in splits]
    title, scores = f"pool {variant.name} on {case.dataset}", [part.scores[0] for part in parts]
    pooled = builder.add_task(POOL, title, {"probabilities": method.gives_probabilities}, inputs=scores)
    return [*parts, Part(POOLED, list(dict.fromkeys(key for part in parts for key in part.costs)), [pooled])]


def _corrector_axes(corrector: Variant | None, others: list[Variant | None]) -> dict[str, Any]:
    """Its name, and the settings that tell it from its namesakes."""
    if corrector is None:
        return {"correct_first": UNCORRECTED}
    namesakes = [other.method.shown_settings() for other in others if other and other.name == corrector.name]
    varying = {
        f"correct_first.{name}": value
        for name, value in corrector.method.shown_settings().items()
        if any(settings.get(name) != value for settings in namesakes)
    }
    return {"correct_first": corrector.name} | varying
