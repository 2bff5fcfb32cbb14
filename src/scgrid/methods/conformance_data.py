"""The small simulated counts that the conformance suite tries a method on."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Cells

# Names out of alphabetical order, with characters and words that tools tend to rewrite or reserve.
POPULATIONS = np.array(["unknown", "CD4+/CD25 T Reg", "B cell"], dtype=object)
BATCHES = np.array(["run 2", "run 10", "day/1"], dtype=object)
GENES = 150
MARKERS = 20
"""Population i over-expresses the genes in columns 20 i to 20 i + 19."""


def simulated_counts(cells: int, seed: int) -> Cells:
    """Three clear populations in three unequal batches, in random row order, with unsorted gene names."""
    of_genes, of_cells = np.random.default_rng(0), np.random.default_rng([1, seed])
    profiles = np.tile(of_genes.lognormal(0, 1, GENES), (len(POPULATIONS), 1))
    profiles[:, : MARKERS * len(POPULATIONS)] = 0.2
    for code, profile in enumerate(profiles):
        profile[code * MARKERS : (code + 1) * MARKERS] = of_genes.lognormal(3, 0.5, MARKERS)
    effects = of_genes.lognormal(0, 0.2, (len(BATCHES), GENES))
    codes = of_cells.permutation(cells) % len(POPULATIONS)
    batches = np.digitize(of_cells.permutation(cells) / cells, [0.3, 0.7])
    means = profiles[codes] * effects[batches] * of_cells.lognormal(0.5, 0.2, (cells, 1))
    counts = of_cells.poisson(means * of_cells.gamma(5, 1 / 5, means.shape)) * (of_cells.random(means.shape) > 0.1)
    genes = np.array([f"G{number}" for number in of_genes.permutation(GENES)], dtype=object)
    return Cells(sparse.csr_array(counts.astype(np.float32)), genes, BATCHES[batches], POPULATIONS[codes])
