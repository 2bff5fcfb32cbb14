"""The task that answers "Do I need correction at all?" from the uncorrected data."""

import numpy as np

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.batch_effect import batch_effect
from scgrid.metrics.mixing import confined, crosstab

ALPHA, SLIGHT = 0.05, 0.05
QUESTION = "Do you need correction at all?"


def run(context: TaskContext, cells: str) -> None:
    known = Annotations.load(context.store, cells)
    types = np.zeros_like(known.batches) if known.types is None else known.types
    if known.types is not None and confined(crosstab(types, known.batches)).all():
        context.notes.append(f"{QUESTION} This data cannot tell, because no cell type has enough cells in two batches.")
        return
    rows, space = read_space(context, context.inputs[0]).sample(types)
    context.metrics |= batch_effect(space, types[rows], known.batches[rows])
    context.notes.append(_in_words(context.metrics, labelled=known.types is not None))


def _in_words(found: dict[str, float], *, labelled: bool) -> str:
    if found["batch_effect_p"] > ALPHA:
        answer = "Probably not: no batch effect shows, and a correction can only distort."
    elif found["batch_effect"] < SLIGHT:
        answer = "Perhaps not: the batch effect is real but slight."
    elif labelled:
        answer = "Yes, unless the batches differ in a biological condition that you want to keep."
    else:
        answer = "The batches differ, but without labels a different mix of cell types looks the same as an artefact."
    return (
        f"{QUESTION} {answer} Before correction {found['same_batch_share']:.1%} of a cell's neighbours are from its "
        f"own batch, against {found['same_batch_share_permuted']:.1%} with the batch names shuffled"
        f"{' within each cell type' * labelled} (permutation p = {found['batch_effect_p']:.2f})."
    )
