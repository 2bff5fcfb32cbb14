"""How unlike the training cells a query cell is, whatever classifier labels it."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from scgrid.core.types import Array, Cells
from scgrid.methods.gene_selection import select_genes
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.pca import fit_pca

NORMALISATION: Final = "log_cp10k"


@dataclass(frozen=True)
class Novelty:
    scores: Array
    """Higher is less like any training population."""
    p_values: Array
    """The share of held-out training cells that score as high."""


def measure_novelty(train: Cells, query: Cells) -> Novelty:
    columns = select_genes(train, 2000, "dispersion", logged=True)
    pca = fit_pca(train.matrix[:, columns], 30)
    known, unknown = (pca.project(cells.matrix[:, columns]) for cells in (train, query))
    null = np.sort(nearest(known, 10).distances.mean(axis=1))
    scores = nearest(known, 10, unknown).distances.mean(axis=1)
    return Novelty(scores, (1 + len(null) - np.searchsorted(null, scores)) / (1 + len(null)))
