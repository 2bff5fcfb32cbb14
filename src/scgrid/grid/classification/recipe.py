"""What a plan keeps of a classifier's entry so that it can be trained again, outside the grid."""

import json
from dataclasses import dataclass
from typing import Any, Self

from scgrid.core.types import TaskKind
from scgrid.grid.plan import Entry
from scgrid.grid.variants import Variant
from scgrid.methods.registry import find_method


@dataclass(frozen=True)
class Recipe:
    classifier: Variant
    corrector: Variant | None = None
    training: tuple[str, ...] = ()
    """The keys of the splits' training cells."""

    def as_traits(self) -> dict[str, Any]:
        """In full: an entry's `settings` give files by name only."""
        steps = {"classifier": _dump(self.classifier), "corrector": self.corrector and _dump(self.corrector)}
        return {"recipe": steps | {"training": self.training}}

    @classmethod
    def of(cls, entry: Entry) -> Self:
        fields = entry.traits["recipe"]
        corrector = fields["corrector"] and _load(fields["corrector"], "integrate")
        return cls(_load(fields["classifier"], "classify"), corrector, cls.training_of(entry))

    @staticmethod
    def training_of(entry: Entry) -> tuple[str, ...]:
        return tuple(entry.traits["recipe"]["training"])


def _dump(variant: Variant) -> dict[str, Any]:
    return {"name": variant.name, "reference": variant.reference, "settings": variant.method.model_dump(mode="json")}


def _load(fields: dict[str, Any], task: TaskKind) -> Variant:
    method = find_method(fields["reference"], task).model_validate_json(json.dumps(fields["settings"]))
    return Variant(fields["name"], fields["reference"], method)
