"""What planning needs to know of one split, worked out once for all methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from scgrid.core.types import Cost, Scale, Shape
from scgrid.methods.contract import Method
from scgrid.methods.normalisation import unavailable_reason
from scgrid.storage.selection import Selection

SELECTED_DENSITY = 3
"""Selected genes are taken to be detected this many times as often as the average gene."""
VALUE_MB = 8e-6


@dataclass(frozen=True)
class PlannedInput:
    shape: Shape
    scales: frozenset[Scale]

    @classmethod
    def of(cls, train: Selection, test: Selection | None = None, *, scale_of: Callable[[str], Scale]) -> Self:
        """`scale_of` takes a stored matrix's key."""
        shape = Shape(
            cells=len(train),
            genes=len(train.genes),
            values_per_cell=float(train.cells["detected"].mean()),
            populations=len(train.sizes("label")),
            batch_sizes=train.sizes("batch"),
            query_cells=0 if test is None else len(test),
        )
        keys = {key for part in (train, test) if part is not None for key in part.cells["matrix"].unique()}
        return cls(shape, frozenset(map(scale_of, keys)))

    def shape_for(self, method: Method) -> Shape:
        genes = self.shape.genes if method.genes == "all" else min(self.shape.genes, method.genes)
        share = min(1, SELECTED_DENSITY * genes / self.shape.genes) if method.reads_values else 0
        return replace(self.shape, genes=genes, values_per_cell=min(share * self.shape.values_per_cell, genes / 2))

    def cost(self, method: Method) -> Cost:
        given, read = self.shape_for(method), self.shape.stored_values * method.reads_values
        estimate = method.estimate(given)
        if given.genes == self.shape.genes:
            memory_mb = VALUE_MB * read + estimate.memory_mb
        else:  # all that was read is freed once the genes are selected
            memory_mb = VALUE_MB * given.stored_values + max(VALUE_MB * read, estimate.memory_mb)
        return Cost(estimate.seconds + 3e-8 * read, memory_mb)

    def skip_reason(self, method: Method) -> str | None:
        reasons = (unavailable_reason(scale, method.normalisation) for scale in sorted(self.scales))
        return next(filter(None, reasons), None) or method.skip_reason(self.shape_for(method))
