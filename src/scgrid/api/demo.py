"""A grid on the 700 blood cells that ship with scanpy (10x Genomics; labels of Zheng et al. 2017)."""

from typing import Any

import numpy as np
from anndata import AnnData
from scanpy.datasets import pbmc68k_reduced

BATCHES = 3


def demo_config() -> dict[str, Any]:
    packaged = pbmc68k_reduced()
    real = AnnData(packaged.raw.X, obs=packaged.obs[["bulk_labels"]], var=packaged.raw.var[[]])
    return {
        "datasets": {
            "pbmc": {"anndata": real, "label": "bulk_labels"},
            "pbmc_simulated_batches": {
                "anndata": _with_simulated_batches(real),
                "label": "bulk_labels",
                "batch": "simulated_batch",
                "scale": "log",  # the batches' factors hide it, and the run would ask the user to check
            },
        },
        "experiments": {
            "classify": {
                "datasets": ["pbmc"],
                "methods": ["svm", "svm_rejection", "lda", "nmc", "knn", "rf"],
            },
            "integrate": {
                "datasets": ["pbmc_simulated_batches"],
                "design": "integration",
                "methods": ["uncorrected", "harmony", "scanorama"],
            },
        },
    }


def _with_simulated_batches(data: AnnData) -> AnnData:
    """Cells are dealt into batches at random, and each batch scales each gene by a factor of its own."""
    random = np.random.default_rng(0)
    batches = random.integers(BATCHES, size=data.n_obs)
    factors = random.lognormal(sigma=0.6, size=(BATCHES, data.n_vars))
    values = np.log1p(np.expm1(data.X.toarray()) * factors[batches]).astype(np.float32)
    obs = data.obs.assign(simulated_batch=[f"simulated {batch + 1}" for batch in batches])
    return AnnData(values, obs=obs, var=data.var)
