"""The task that applies a user's metric to a corrector's output."""

from collections.abc import Callable

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.outputs import Output
from scgrid.storage.selection import Selection


def run(context: TaskContext, function: Callable[..., float], name: str, cells: str) -> None:
    selection = Selection.load(context.store, cells)
    output = Output(context, context.inputs[0]).whole()
    context.metrics[name] = float(function(output, selection.values("batch"), selection.values("label")))
