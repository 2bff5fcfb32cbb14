"""Seeded counts with known populations and batches, drawn in blocks of cells."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy import sparse

from scgrid.core.settings import Settings
from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.jit import kernel

FAMILY = 3
"""Populations that share a coarse type."""
PROGRAMMES = 8
"""Expression programmes that cut across populations, so that a population is no single point."""
CHANGED_GENES = 0.1
SLOTS_PER_GENE = 16
EVEN_SHARE = 0.1
"""Of the molecules, spread evenly over the genes. It gives each gene a slot, so every cell can be filled."""


class Simulation(Settings):
    """Each cell draws molecules from its population's profile until it has its number of detected genes."""

    cells: int = Field(10_000, ge=1)
    genes: int = Field(10_000, ge=10, le=100_000)
    values_per_cell: int | None = Field(None, ge=1)
    """Mean number of detected genes; a tenth of the genes if left out."""
    populations: int = Field(10, ge=1, le=1000)
    batches: int = Field(4, ge=1, le=1000)
    separation: float = Field(1.0, ge=0, le=3)
    """The standard deviation of the log fold changes between coarse types; half of it within one."""
    batch_effect: float = Field(0.3, ge=0, le=1)
    """The standard deviation of a gene's log capture rate in a batch."""
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if 2 * self._values > self.genes:
            raise ValueError(f"values_per_cell can be at most half of the {self.genes:,} genes")
        if self.cells < max(self.populations, self.batches):
            raise ValueError(f"{self.cells:,} cells are too few to give each population and batch one")
        return self

    @property
    def _values(self) -> int:
        return self.values_per_cell or self.genes // 10

    def annotations(self) -> pd.DataFrame:
        """`cell_type`, `cell_type_coarse` and `batch`, indexed by cell ID."""
        populations, batches = self._codes()
        columns = {
            "cell_type": _named("type", populations),
            "cell_type_coarse": _named("family", populations // FAMILY),
            "batch": _named("batch", batches),
        }
        return pd.DataFrame(columns, index=pd.Index([f"cell{row}" for row in range(self.cells)], dtype=object))

    def gene_names(self) -> pd.Index:
        return pd.Index([f"GENE{column}" for column in range(self.genes)], dtype=object)

    def blocks(self) -> Iterator[Matrix]:
        """The counts as float32 CSR blocks of rows."""
        random = np.random.default_rng([self.seed, 1])
        slots = self._profiles(random)
        spread = np.clip(random.normal(size=(self.batches, self.genes)), -2, 2)
        capture = np.exp(self.batch_effect * (spread - 2)).astype(np.float32)
        populations, batches = self._codes()
        depths = random.gamma(10, self._values / 10, self.cells)
        lengths = np.clip(np.rint(depths), 1, int(0.9 * self.genes)).astype(np.int64)
        for rows in row_slices(self.cells, self._values):
            starts = np.append(0, np.cumsum(lengths[rows])).astype(np.int32)
            values, columns = _draw(random, slots, capture, populations[rows], batches[rows], starts)
            yield sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, self.genes))

    def _codes(self) -> tuple[Array, Array]:
        """Population sizes fall as 1/rank. Batches are equal in size and independent of the populations."""
        random = np.random.default_rng([self.seed, 0])
        shares = 1 / np.arange(1, self.populations + 1)
        sizes = 1 + random.multinomial(self.cells - self.populations, shares / shares.sum())
        populations = np.repeat(np.arange(self.populations), sizes)
        return random.permutation(populations), random.permutation(self.cells) % self.batches

    def _profiles(self, random: np.random.Generator) -> Array:
        """For each population, then each programme: genes, each repeated in proportion to its expression."""

        def changes(count: int, size: float) -> Array:
            shape = (count, self.genes)
            return random.normal(0, size, shape) * (random.random(shape) < CHANGED_GENES)

        families = changes(self.populations // FAMILY + 1, self.separation)[np.arange(self.populations) // FAMILY]
        logs = np.vstack([families + changes(self.populations, self.separation / 2), changes(PROGRAMMES, 1)])
        logs += random.normal(0, 1.5, self.genes)
        quantiles = (np.arange(SLOTS_PER_GENE * self.genes) + 0.5) / (SLOTS_PER_GENE * self.genes)
        slots = np.empty((len(logs), len(quantiles)), np.int32)
        for row, weights in enumerate(np.exp(logs)):
            shares = (1 - EVEN_SHARE) * weights / weights.sum() + EVEN_SHARE / self.genes
            slots[row] = np.searchsorted(np.cumsum(shares), quantiles)
        return slots


def _named(prefix: str, codes: Array) -> pd.Categorical:
    count = codes.max() + 1
    names = [f"{prefix}{number + 1:0{len(str(count))}}" for number in range(count)]
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))


@kernel()
def _draw(
    random: np.random.Generator, slots: Array, capture: Array, populations: Array, batches: Array, starts: Array
) -> tuple[Array, Array]:
    values, columns = np.empty(starts[-1] + 1, np.float32), np.empty(starts[-1] + 1, np.int32)
    counts = np.zeros(capture.shape[1], np.float32)
    for row in range(len(populations)):
        own, rates = slots[populations[row]], capture[batches[row]]
        programme, programme_share = slots[-1 - int(random.random() * PROGRAMMES)], 0.3 * random.random()
        missing = starts[row + 1] - starts[row]
        while missing:
            position = random.random() * len(own)
            slot = int(position)
            gene = programme[slot] if position - slot < programme_share else own[slot]
            chance = random.random()
            if chance < rates[gene]:
                missing -= counts[gene] == 0
                counts[gene] += 3 if chance < 0.1 * rates[gene] else 1  # bursts make the counts overdispersed
        entry = starts[row]
        for gene in range(len(counts)):  # without a branch, which is why the arrays have one spare entry
            values[entry], columns[entry] = counts[gene], gene
            entry += counts[gene] > 0
        counts[:] = 0
    return values[:-1], columns[:-1]
