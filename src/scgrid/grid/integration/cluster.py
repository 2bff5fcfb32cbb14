"""The task that runs one clustering on an output, or on a fraction of its genes."""

from importlib import import_module

import numpy as np
import pandas as pd

from scgrid.core.errors import Skip
from scgrid.core.types import Array, OutputKind
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.outputs import Output
from scgrid.numerics.statistics import moments, top_indices


def run(
    context: TaskContext, module: str, code: str, kind: OutputKind, fraction: float, populations: int, seed: int
) -> None:
    """`code` only brings the source of `module` into the key. Below a `fraction` of 1 the second input is
    the uncorrected matrix."""
    output = Output(context, context.inputs[0])
    with context.meter.loading():
        if fraction < 1:
            columns = _most_variable(Output(context, context.inputs[1]), output, fraction)
            values = output.take(np.arange(output.shape[0]), columns)
        else:
            values = output.whole()
    try:
        with context.meter.phase("cluster"):
            labels = import_module(module).cluster(values, kind=kind, populations=populations, seed=seed)
    except Skip as reason:  # one fraction that cannot be clustered must not hide the others
        context.notes.append(str(reason))
        labels = np.full(values.shape[0], -1)
    context.write_table("clusters", pd.DataFrame({"cluster": labels}))


def _most_variable(uncorrected: Output, output: Output, fraction: float) -> Array:
    """The output's columns with the highest sd / mean before correction, so that all methods get the same."""
    genes = moments(uncorrected.whole())
    means, spreads = genes.means[0], np.sqrt(genes.variances()[0])
    variation = np.divide(spreads, means, np.zeros(len(means)), where=means > 0)[uncorrected.columns_of(output)]
    return np.sort(top_indices(variation, max(1, round(fraction * len(variation)))))
