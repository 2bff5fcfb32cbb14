"""From the names of a marker file's types to the data's labels."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationInfo

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.settings import InputFile
from scgrid.core.text_table import read_table
from scgrid.methods.markers.definition import Parents, children, family, lineage

_ONE_LABEL = "A type can stand for one label only: to score it on several populations, merge their labels in the data."


def _read_name_map(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, dict):
        if several := [name for name, label in value.items() if isinstance(label, list)]:
            raise ValueError(f"{listing(several)} has a list of labels. {_ONE_LABEL}")
        return value
    file = InputFile.model_validate(value, context=info.context)
    table = read_table(file.content, file.name, ["cell_type", "label"])
    names: dict[str, str] = {}
    for name, label in zip(table["cell_type"], table["label"], strict=True):
        if label and names.setdefault(name, label) != label:
            raise InputError(f"{file.name} maps {name!r} to both {names[name]!r} and {label!r}. {_ONE_LABEL}")
    if not names:
        raise InputError(f"{file.name} maps no type to a label.")
    return names


NameMap = Annotated[dict[str, str], BeforeValidator(_read_name_map)]
"""Written out, or the path of a table with the columns `cell_type` and `label`."""


def check_name_map(names: dict[str, str], types: Collection[str], source: str) -> None:
    for name, label in names.items():
        if name not in types:
            raise InputError(f"`names` does not fit {source}. {unknown('type', name, types)}")
        if not label.strip():
            raise InputError(f"`names` gives {name!r} an empty label.")


def spelling_key(name: str) -> str:
    """The same for `B cells`, `b_cell` and `B`. Signs stay: `CD4+` is not `CD4-`."""
    text = re.sub(r"(?<=[^\W_])-(?=[^\W\d_]{3})", " ", unicodedata.normalize("NFKC", name).casefold())
    words = [re.sub(r"(?<=[a-z]{3})s$", "", word) for word in re.findall(r"[^\W_]+|[+-]", text)]
    return " ".join([word for word in words if word != "cell"] or words)


def _same_label(name: str, populations: Collection[str]) -> str | None:
    if name in populations:
        return name
    alike = [label for label in populations if spelling_key(label) == spelling_key(name)]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True)
class Naming:
    parents: Parents
    labels: dict[str, str]
    """The label of each type that has one: from the map, by its spelling, or from its nearest ancestor."""

    @classmethod
    def resolve(cls, parents: Parents, names: dict[str, str], populations: Collection[str]) -> Self:
        own = {name: _same_label(names.get(name, name), populations) or names.get(name) for name in parents}
        nearest = {name: next(filter(None, map(own.get, lineage(parents, name))), None) for name in parents}
        return cls(parents, {name: label for name, label in nearest.items() if label})

    def is_undecided(self, name: str) -> bool:
        """Whether the data's labels are finer than this type."""
        return name not in self.labels and any(other in self.labels for other in family(self.parents, name))

    @property
    def covered(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels.values())))

    def labelled_level(self, below: str | None = None) -> Iterator[list[str]]:
        """The lineages of the highest types whose subtypes the labels do not tell apart."""
        for name in children(self.parents, below):
            if len({self.labels.get(other) for other in family(self.parents, name)}) == 1:
                yield list(lineage(self.parents, name))
                continue
            yield from self.labelled_level(name)
            if name in self.labels:  # its label must stay within reach beside its subtypes'
                yield list(lineage(self.parents, name))

    def check(self, populations: Collection[str], source: str) -> list[str]:
        """Notes on what was left unmatched. A map that fits nothing, or has a likely typo, is refused."""
        matched = set(self.covered) & set(populations)
        left = sorted(set(populations) - matched)
        for name, label in self.labels.items():
            if label not in populations and get_close_matches(label, left, cutoff=0.85):
                raise InputError(f"`names` maps {name!r} of {source} to no label. {unknown('label', label, left)}")
        if not matched:
            raise InputError(
                f"No type of {source} is a label of the data. It has {listing(self.parents)}; the data has "
                f"{listing(left)}. Pair them with the setting `names`."
            )
        strangers = [n for n in self.parents if self.labels.get(n) not in matched and not self.is_undecided(n)]
        notes = [f"No label matches these types of {source}: {listing(strangers)}. The setting `names` pairs them."]
        uncovered = [f"{source} has no type for {listing(left)}, so its scores leave them out."]
        return notes * bool(strangers) + uncovered * bool(left)
