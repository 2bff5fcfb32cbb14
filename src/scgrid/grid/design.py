"""What a design is: the modules of `designs` each hold one."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from scgrid.core.settings import InputFile, Settings
from scgrid.core.types import TaskKind
from scgrid.grid.splits import Case, Filtered
from scgrid.storage.store import Store


@dataclass(frozen=True)
class DesignContext:
    store: Store
    seed: int
    orthologs: InputFile | None = None


class Design(Settings):
    task: ClassVar[TaskKind] = "classify"
    compares_datasets: ClassVar[bool] = False
    """Whether a case may span data sets. Other designs are given one data set at a time."""
    makes_batches: ClassVar[bool] = False

    @abstractmethod
    def cases(self, data: list[Filtered], context: DesignContext) -> Iterator[Case]: ...


class SingleDatasetDesign(Design):
    """A design that makes one case of each data set."""

    def cases(self, data: list[Filtered], context: DesignContext) -> Iterator[Case]:
        return (self.case(one, context.seed) for one in data)

    @abstractmethod
    def case(self, data: Filtered, seed: int) -> Case: ...
