"""The task that measures what a corrector does to cells that have no batch effect."""

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.batch_effect import neighbours_lost


def run(context: TaskContext) -> None:
    corrected, split_again, uncorrected = (read_space(context, record) for record in context.inputs)
    context.metrics["pseudo_batch_distortion"] = neighbours_lost(corrected, uncorrected)
    context.metrics["pseudo_batch_instability"] = neighbours_lost(corrected, split_again)
