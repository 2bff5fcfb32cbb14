from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from scgrid.core.errors import InputError
from scgrid.core.settings import OneOrMore
from scgrid.core.types import Array, Matrix, Scale
from scgrid.grid.design import Design, DesignContext
from scgrid.grid.designs._strata import stratified_order
from scgrid.grid.downsampling import largest
from scgrid.grid.splits import POOLED, Case, Filtered, Split
from scgrid.methods.normalisation import normalise
from scgrid.numerics.statistics import moments
from scgrid.storage.ingest import ingest
from scgrid.storage.selection import Selection, cell_names
from scgrid.storage.source import DatasetConfig
from scgrid.storage.store import Store

SHARE_STEPS = 20


class ArtificialBatches(Design):
    """BatchBench's simulated batches: a sample of cells, and copies of it with counts added to some genes."""

    task = "integrate"
    makes_batches = True

    batches: Annotated[tuple[Annotated[int, Field(ge=2, le=1000)], ...], OneOrMore, Field(min_length=1)] = (
        2,
        3,
        5,
        10,
        20,
        50,
    )
    cells: int = Field(1001, ge=2)
    """In each batch."""
    populations: int = Field(10, ge=1)
    """The largest ones."""

    def cases(self, data: list[Filtered], context: DesignContext) -> Iterator[Case]:
        for one in data:
            if "label" not in one.selection.cells or one.selection.cells["matrix"].nunique() > 1:
                raise InputError(f"Artificial batches need one labelled data set, which {one.dataset.name!r} is not.")
            one = largest(one, "populations", self.populations)
            base = one.selection.take(np.sort(stratified_order(one.selection, context.seed)[: self.cells]))
            for count in dict.fromkeys(self.batches):
                split = Split(POOLED, _batches(context.store, base, count, context.seed))
                note = f"The {count} batches are artificial: the same {len(base):,} cells, with noise in all but one."
                yield Case(one.dataset.name, [split], (*one.notes, note), {"batches": count})


def shifted(values: Matrix, populations: Array, batches: int, random: np.random.Generator, *, whole: bool) -> Matrix:
    """One batch. Each population's commonly detected genes move by a normal draw each, and stop at zero."""
    share = random.integers(1, SHARE_STEPS + 1) / SHARE_STEPS
    deviation = random.integers(1, 2 * batches + 1) / 2
    statistics = moments(values, populations)
    shifts = random.normal(0, deviation, statistics.sums.shape) * (statistics.detected / statistics.sizes > share)
    moved = values + sparse.csr_array(np.rint(shifts) if whole else shifts, dtype=np.float32)[populations]
    return moved.maximum(0)


def _batches(store: Store, base: Selection, count: int, seed: int) -> Selection:
    ((_, values, scale),) = base.pieces(store)
    normalise(values, scale, "linear")
    random = np.random.default_rng([seed, count])
    populations, names = pd.factorize(base.cells["label"])[0], cell_names(store, base.cells)
    parts = []
    for number in range(count):
        batch = f"batch {number + 1:0{len(str(count))}}"
        copy = shifted(values, populations, count, random, whole=scale == "counts") if number else values.copy()
        if scale.startswith("log"):
            normalise(copy, "linear", "log1p" if scale == "log" else "log2p1")
        cells = pd.DataFrame({"label": base.values("label"), "batch": batch}, index=names + f" {batch}")
        parts.append(_stored(store, copy, cells, base.genes["gene"], scale))
    genes = pd.concat([parts[0].genes[["gene"]], *(part.genes.drop(columns="gene") for part in parts)], axis=1)
    return Selection(Selection.stacked(parts).cells, genes)


def _stored(store: Store, values: Matrix, cells: pd.DataFrame, genes: pd.Series, scale: Scale) -> Selection:
    from anndata import AnnData

    data = AnnData(values, obs=cells)
    data.var_names = genes.to_numpy(object)
    config = DatasetConfig(anndata=data, label="label", batch="batch", scale=scale)
    return Selection.whole(store, ingest(store, "artificial batch", config))
