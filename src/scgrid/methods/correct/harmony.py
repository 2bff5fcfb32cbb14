import os
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector
from scgrid.numerics.blocks import dense
from scgrid.numerics.pca import fit_pca

_SCHEDULE_OF_2020 = {"lamb": 1, "max_iter_kmeans": 200, "epsilon_cluster": 1e-5, "epsilon_harmony": 1e-4}


class Harmony(Corrector):
    """Soft clustering and per-cluster regression on the PCs of z-scored genes."""

    citation = "Korsunsky et al. 2019, Nat Methods 16:1289"
    implementation = "library"
    libraries = ("harmonypy",)
    paper = Corrector.paper | {"schedule": "2020"}

    pcs: PositiveInt = 20
    theta: NonNegativeFloat = 2.0
    schedule: Literal["current", "2020"] = "current"

    def correct(self, cells: Cells) -> Matrix:
        import harmonypy

        values = dense(cells.matrix)
        spread = values.std(axis=0, ddof=1)
        values = np.clip((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1), -10, 10)
        scores = fit_pca(values, self.pcs, centre=False).project(values) / np.sqrt(values.shape[1] - 1)
        return harmonypy.run_harmony(
            scores.T,  # PCs x cells is what it assumes when the two are equal in number
            pd.DataFrame({"batch": cells.batches}),
            "batch",
            theta=self.theta,
            random_state=self.seed,
            ncores=int(os.environ.get("OMP_NUM_THREADS", 1)),
            verbose=False,
            **(_SCHEDULE_OF_2020 if self.schedule == "2020" else {}),
        ).Z_corr
