"""The task that measures how alike a case's populations are."""

import numpy as np
import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.methods.normalisation import normalise
from scgrid.metrics.difficulty import nearest_populations
from scgrid.numerics.statistics import moments
from scgrid.storage.selection import Selection


def run(context: TaskContext, cells: str) -> None:
    """Also keeps each population's mean and detected share of every gene, for the task on markers."""
    selection = Selection.load(context.store, cells)
    codes, names = pd.factorize(selection.values("label"), sort=True)
    totals = np.zeros((2, len(names), len(selection.genes)))
    for positions, values, scale in selection.blocks(context.store):
        normalise(values, scale, "log_cp10k")
        block = moments(values, codes[positions], len(names))
        totals += (block.sums, block.detected)
    sizes = np.bincount(codes)
    means, shares = totals / sizes[:, None]
    context.write_matrix("means", means)
    context.write_matrix("shares", shares)
    nearest, correlations = nearest_populations(means)
    context.metrics["complexity"] = correlations.mean()
    table = {"population": names, "cells": sizes, "nearest": names[nearest], "correlation": correlations}
    context.add_table("complexity", pd.DataFrame(table).assign(complexity=correlations.mean()))
