"""What scmap's two classifiers share."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells
from scgrid.methods.contract import Classifier
from scgrid.methods.gene_selection import dropout_residuals
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.statistics import moments, top_indices

FEWEST_FEATURES = 10


class Scmap(Classifier):
    citation = "Kiselev et al. 2018, Nat Methods 15:359"
    implementation = "scgrid"
    paper = {"normalisation": "log2p1"}

    features: int = Field(500, ge=FEWEST_FEATURES)
    """How many genes it selects. Ignored if `genes` has chosen them already."""

    def feature_columns(self, train: Cells) -> Array:
        """The genes with more zeros than their mean predicts, in the data's order."""
        residuals = dropout_residuals(moments(train.matrix))
        best = top_indices(residuals, self.features if self.genes == "all" else len(residuals))
        best = best[np.isfinite(residuals[best])]
        if len(best) < FEWEST_FEATURES:
            raise Skip(f"scmap needs {FEWEST_FEATURES} genes that are zero in some cells but not all; got {len(best)}")
        return np.sort(best)


def feature_blocks(cells: Cells, columns: Array) -> Iterator[tuple[slice, Array]]:
    """The features' values, dense, for a few thousand cells at a time."""
    for rows in row_slices(len(cells), len(columns)):
        yield rows, dense(cells.matrix[rows][:, columns], np.float64)
