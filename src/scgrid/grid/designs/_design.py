"""What a design is given and what it yields."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, TypeAlias

from pydantic import BeforeValidator, Field

from scgrid.core.settings import Settings
from scgrid.core.types import TaskKind
from scgrid.storage.dataset import Dataset
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store

POOLED = "all"

OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""Marks a list setting that also takes a single value."""
Names: TypeAlias = Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]


@dataclass(frozen=True)
class Filtered:
    """A data set after an experiment's filters."""

    dataset: Dataset
    selection: Selection
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Split:
    name: str
    train: Selection
    """For a corrector, all of its cells."""
    test: Selection | None = None


@dataclass(frozen=True)
class Case:
    """The splits on which methods are compared with each other. Results are pooled over them."""

    dataset: str
    splits: list[Split]
    notes: tuple[str, ...] = ()
    axes: dict[str, Any] = field(default_factory=dict)
    """What sets it apart from the design's other cases on this data set; listed among a result's settings."""


class Design(Settings):
    task: ClassVar[TaskKind] = "classify"

    @abstractmethod
    def cases(self, data: list[Filtered], store: Store, seed: int) -> Iterator[Case]: ...


class SingleDatasetDesign(Design):
    """A design that treats each data set by itself."""

    def cases(self, data: list[Filtered], store: Store, seed: int) -> Iterator[Case]:
        return (self.case(one, seed) for one in data)

    @abstractmethod
    def case(self, data: Filtered, seed: int) -> Case: ...
