"""What the scheduler needs of an engine."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, Self, TypeAlias

from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.options import RunOptions

Reply: TypeAlias = Callable[[Outcome | BaseException], None]
Cancel: TypeAlias = Callable[[], object]


@dataclass(frozen=True, slots=True)
class Resources:
    cpus: int
    gpus: int
    memory_mb: int

    def covers(self, other: Self) -> bool:
        return self.cpus >= other.cpus and self.gpus >= other.gpus and self.memory_mb >= other.memory_mb

    def __add__(self, other: Self) -> "Resources":
        return Resources(self.cpus + other.cpus, self.gpus + other.gpus, self.memory_mb + other.memory_mb)

    def __sub__(self, other: Self) -> "Resources":
        return Resources(self.cpus - other.cpus, self.gpus - other.gpus, self.memory_mb - other.memory_mb)


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    name: str
    size: Resources


class Engine(Protocol):
    is_local: bool
    """Whether its only node is this machine, with this interpreter."""

    def nodes(self) -> list[Node]:
        """Those alive now."""

    def submit(self, job: Job, node: Node, needs: Resources, reply: Reply) -> Cancel:
        """Start the job there. `reply` is called from any thread, with the outcome or with why it was lost."""

    def possible_nodes(self) -> list[Resources]:
        """The sizes of node that an autoscaler could add."""
        return []

    def ask_for(self, needs: list[Resources]) -> None:
        """Show an autoscaler the tasks that are waiting for room."""
        return


def start_engine(options: RunOptions) -> AbstractContextManager[Engine]:
    engine: AbstractContextManager[Engine] = import_module(f"{__package__}.{options.engine}").start(options)
    return engine
