"""An output's neighbours and coordinates on their way from one task to the next."""

from dataclasses import fields

from scgrid.grid.execution.context import TaskContext
from scgrid.metrics.space import Space
from scgrid.storage.record import Record


def write_space(context: TaskContext, space: Space) -> None:
    for name, values in vars(space).items():
        if values is not None:
            context.write_matrix(name, values)


def read_space(context: TaskContext, record: Record) -> Space:
    stored = {path.partition(".")[0] for path in record.files}
    return Space(*(context.read_matrix(record, part.name) for part in fields(Space) if part.name in stored))
