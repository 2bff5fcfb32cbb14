"""Ward's linkage (R's `ward.D2`) on 1 - Pearson's r between cells, cut at the number of populations."""

from scipy.cluster.hierarchy import ward

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.methods.cluster._correlation import condensed_correlation_distances, on_varying_cells
from scgrid.numerics.blocks import dense
from scgrid.numerics.trees import cut_tree

KINDS: tuple[OutputKind, ...] = ("matrix", "embedding")
LIBRARIES: tuple[str, ...] = ()


def estimate(cells: int, columns: int) -> Cost:
    return Cost(seconds=cells**2 * (2e-8 + 2e-11 * columns), memory_mb=8e-6 * cells**2 + 24e-6 * cells * columns)


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    def label(varying: Matrix) -> Array:
        return cut_tree(ward(condensed_correlation_distances(dense(varying))), populations)

    return on_varying_cells(values, label)
