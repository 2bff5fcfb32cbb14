"""What the scheduler needs of an engine."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Protocol, TypeAlias

from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.options import RunOptions

Reply: TypeAlias = Callable[[Outcome | BaseException], None]


class Engine(Protocol):
    def slots(self) -> int:
        """How many jobs can run at once."""

    def submit(self, job: Job, reply: Reply) -> None:
        """Start the job. `reply` is called once, from any thread, with the outcome or with why it was lost."""


def start_engine(options: RunOptions) -> AbstractContextManager[Engine]:
    engine: AbstractContextManager[Engine] = import_module(f"{__package__}.{options.engine}").start(options)
    return engine
