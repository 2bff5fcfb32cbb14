from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from scgrid.core.errors import Skip, listing
from scgrid.core.types import Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.threads import task_threads
from scgrid.numerics.pca import pca_cost
from scgrid.numerics.scaling import CAP, scaled_pcs

SCHEDULE_OF_2020 = {"lamb": 1, "max_iter_kmeans": 200, "epsilon_cluster": 1e-5, "epsilon_harmony": 1e-4}
CELLS_PER_CLUSTER = 30
MOST_CLUSTERS = 100


class Harmony(Corrector):
    """Soft clustering and per-cluster regression on the PCs of z-scored genes."""

    citation = "Korsunsky et al. 2019, Nat Methods 16:1289"
    implementation = "library"
    deviations = ("`schedule: 2020` gives today's harmonypy the penalty and the stopping rules of harmony 1.0.",)
    libraries = ("harmonypy",)
    paper = Corrector.paper | {"schedule": "2020"}

    pcs: PositiveInt = 20
    theta: NonNegativeFloat = 2.0
    schedule: Literal["current", "2020"] = "current"

    def estimate(self, shape: Shape) -> Cost:
        pca, seconds_per_cell = pca_cost(shape), 8e-5 if self.schedule == "2020" else 2e-5
        return Cost(
            pca.seconds + seconds_per_cell * shape.cells, pca.memory_mb + (1e-3 + 4e-5 * self.pcs) * shape.cells
        )

    def correct(self, cells: Cells) -> Matrix:
        import harmonypy

        names, codes = cells.coded_batches()
        scores = scaled_pcs(cells.matrix, self.pcs, floor=-CAP) / np.sqrt(max(len(cells.genes) - 1, 1))
        if len(names) == 1:
            return scores
        result = harmonypy.run_harmony(
            scores.T,  # PCs x cells is what it assumes when the two are equal in number
            {"batch": codes},
            "batch",
            theta=self.theta,
            nclust=int(np.clip(round(len(cells) / CELLS_PER_CLUSTER), 1, MOST_CLUSTERS)),
            random_state=self.seed,
            ncores=task_threads(),
            verbose=False,
            **(SCHEDULE_OF_2020 if self.schedule == "2020" else {}),
        )
        corrected = result.Z_corr
        moved = np.bincount(codes, (corrected != result.Z_orig).any(axis=1)) > 0
        if not moved.all():
            raise Skip(f"harmonypy left {listing(names[~moved])} uncorrected: no cluster is shared with another batch")
        return corrected
