"""What planning needs to know of one split, worked out once for all methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from scgrid.core.types import Cost, Scale, Shape
from scgrid.methods.contract import Method
from scgrid.methods.normalisation import unavailable_reason
from scgrid.storage.selection import Selection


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
        return replace(self.shape, genes=genes, values_per_cell=min(self.shape.values_per_cell, genes / 2))

    def cost(self, method: Method) -> Cost:
        estimate, values = method.estimate(self.shape_for(method)), self.shape.stored_values
        return Cost(estimate.seconds + 3e-8 * values, estimate.memory_mb + 8e-6 * values)

    def skip_reason(self, method: Method) -> str | None:
        reasons = (unavailable_reason(scale, method.normalisation) for scale in sorted(self.scales))
        return next(filter(None, reasons), None) or method.skip_reason(self.shape_for(method))
