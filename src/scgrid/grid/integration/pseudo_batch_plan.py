"""Plans each corrector on the cells of one batch, split at random, where there is nothing to correct."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError
from scgrid.grid.integration.corrections import Corrections
from scgrid.grid.plan import Part
from scgrid.grid.variants import Variant
from scgrid.methods.correct.precomputed import Precomputed
from scgrid.numerics.neighbour_search import EXACT_CELLS
from scgrid.numerics.sampling import sample_rows

DISTORTION = f"{__package__}.distortion"


class PseudoBatchPlan:
    def __init__(self, whole: Corrections, count: int | None) -> None:
        self._splits: list[Corrections] = []
        if count is None:
            return
        name, size = max(whole.given.shape.batch_sizes.items(), key=lambda batch: batch[1])
        if size < 2 * count:
            raise InputError(f"The largest batch, {name!r}, has {size} cells: too few for {count} pseudo-batches.")
        batch = whole.selection.take(whole.selection.cells["batch"] == name).take(sample_rows(size, EXACT_CELLS))
        for seed in (0, 1):
            codes = np.random.default_rng([seed, 5]).permutation(len(batch)) % count
            dealt = pd.Categorical.from_codes(codes, [f"pseudo-batch {code + 1}" for code in range(count)])
            selection = replace(batch, cells=batch.cells.assign(batch=dealt))
            title = f"{whole.dataset}, pseudo-batches {seed + 1}"
            self._splits.append(Corrections(whole.builder, selection, title, whole.uncorrected))
        note = f"The pseudo-batches are {len(batch):,} cells of batch {name!r}, dealt at random into {count}."
        whole.builder.cases[-1].notes.append(note)

    def parts(self, variant: Variant) -> list[Part]:
        """A part of its own, because a method that cannot run on so few cells keeps its other scores."""
        if not self._splits or isinstance(variant.method, Precomputed):
            return []
        first, second = self._splits
        correction = first.add(variant)
        before = first.before(correction.method)
        spaces = [first.space(correction), second.space(second.add(variant)), first.space(before)]
        task = first.builder.add_task(DISTORTION, f"distortion by {correction.title}", {}, inputs=spaces)
        return [Part("pseudo_batches", [], [task])]
