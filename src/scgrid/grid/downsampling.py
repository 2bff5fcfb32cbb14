"""Smaller versions of a data set, as axes that any design can be run along."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from scgrid.core.errors import InputError
from scgrid.core.hashing import canonical
from scgrid.core.settings import OneOrMore, Settings
from scgrid.grid.designs._strata import stratified_order
from scgrid.grid.splits import Filtered

_Counts: TypeAlias = Annotated[tuple[PositiveInt | Literal["all"], ...], OneOrMore]
_ROLES = {"populations": "label", "batches": "batch"}


class Downsampling(Settings):
    """Every combination of the values makes a case. They apply in the order of the fields."""

    populations: _Counts = ()
    """The largest ones."""
    batches: _Counts = ()
    """The largest ones."""
    cells_per_batch: _Counts = ()
    cells: _Counts = ()
    fraction: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], OneOrMore] = ()

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.cells and self.fraction:
            raise ValueError("Give `cells` or `fraction`, not both")
        return self

    def samples(self, data: list[Filtered], seed: int) -> Iterator[tuple[dict[str, Any], list[Filtered]]]:
        """Each combination's axes and data. An axis holds what was reached, which may be less than was asked."""
        steps = {name: values for name, values in self if values}
        seen = set()
        for point in product(*steps.values()):
            axes, sampled = {}, data
            for name, wanted in zip(steps, point, strict=True):
                sampled = [_reduced(one, name, wanted, seed) for one in sampled]
                axes[name] = wanted if name == "fraction" else max(_reached(one, name) for one in sampled)
            if canonical(axes) not in seen:
                seen.add(canonical(axes))
                yield axes, sampled


def _reduced(data: Filtered, step: str, wanted: Any, seed: int) -> Filtered:
    selection = data.selection
    role = _ROLES.get(step, "batch" if step == "cells_per_batch" else None)
    if role and role not in selection.cells:
        raise InputError(f"Data set {data.dataset.name!r} needs a {role} column to be down-sampled by `{step}`.")
    if wanted == "all":
        return data
    if step in _ROLES:
        return largest(data, step, wanted)
    if step == "cells_per_batch":
        batches = selection.cells.groupby("batch", observed=True, dropna=False).indices.values()
        kept = np.concatenate([rows[stratified_order(selection.take(rows), seed)[:wanted]] for rows in batches])
    else:
        count = max(1, round(wanted * len(selection))) if step == "fraction" else wanted
        kept = stratified_order(selection, seed)[:count]
    if len(kept) == len(selection):
        return data
    note = f"Down-sampled to {len(kept):,} of {len(selection):,} cells, keeping the populations' shares."
    return replace(data, selection=selection.take(np.sort(kept))).noting(note)


def largest(data: Filtered, what: str, count: int) -> Filtered:
    """Only the largest `populations` or `batches`; among equals, the first by name."""
    sizes = data.selection.sizes(_ROLES[what])
    kept = sorted(sizes, key=lambda name: (-sizes[name], name))[:count]
    return data.drop_cells(~data.selection.cells[_ROLES[what]].isin(kept), f"cells outside the {count} largest {what}")


def _reached(data: Filtered, step: str) -> int:
    if step in _ROLES:
        return len(data.selection.sizes(_ROLES[step]))
    return len(data.selection) if step == "cells" else max(data.selection.sizes("batch").values())
