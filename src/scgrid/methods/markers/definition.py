"""What a marker file says, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


class Bound(NamedTuple):
    """A gene's count lies strictly between the two values."""

    gene: str
    low: float
    high: float


@dataclass
class CellType:
    expressed: list[str] = field(default_factory=list)
    not_expressed: list[str] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    parent: str | None = None

    @property
    def genes(self) -> list[str]:
        return [*self.expressed, *self.not_expressed, *(bound.gene for bound in self.bounds)]


Markers: TypeAlias = dict[str, CellType]
"""By the file's names and in its order."""
Parents: TypeAlias = dict[str, str | None]
"""Each type's parent, or None at the top."""


def parents_of(markers: Markers) -> Parents:
    return {name: kind.parent for name, kind in markers.items()}


def lineage(parents: Parents, name: str | None) -> Iterator[str]:
    """The type, its parent, and so on to the top."""
    while name is not None:
        yield name
        name = parents[name]


def family(parents: Parents, name: str) -> list[str]:
    """The type and all its descendants."""
    return [other for other in parents if name in lineage(parents, other)]


def children(parents: Parents, name: str | None) -> list[str]:
    return [other for other, parent in parents.items() if parent == name]
