"""Training the models of scvi-tools quietly, on the task's device, and without leaving files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from scipy import sparse

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cost, Matrix, Shape
from scgrid.methods.contract import Method
from scgrid.methods.deep.device import task_device
from scgrid.numerics.statistics import row_sums

BATCH_SIZE = 128


class ScviMethod(Method):
    """The settings that scVI and scANVI share. The defaults are those of scvi-tools."""

    implementation = "library"
    libraries = ("torch", "anndata", "scvi")
    extra = "deep"
    by_default = False
    uses_gpu = True

    normalisation: Literal["counts"] = "counts"
    dimensions: PositiveInt = 10
    layers: PositiveInt = 1
    likelihood: Literal["zinb", "nb"] = "zinb"
    epochs: PositiveInt | None = None
    """By default 400, and fewer above 20,000 cells."""

    def epochs_for(self, cells: int) -> int:
        return self.epochs or max(1, min(400, round(400 * 20_000 / cells)))

    def epoch_cost(self, shape: Shape, epochs: float) -> Cost:
        cells = shape.cells + shape.query_cells
        seconds = epochs * cells * (5e-5 + 6e-8 * shape.genes)
        return Cost(seconds, 600 + 0.03 * shape.genes + 24e-6 * shape.stored_values)

    def architecture(self) -> dict[str, Any]:
        return {"n_latent": self.dimensions, "n_layers": self.layers, "gene_likelihood": self.likelihood}


def as_anndata(matrix: Matrix, **codes: Array) -> tuple[Any, Array]:
    """The cells that have counts, which are all that the models can take, and their rows."""
    from anndata import AnnData

    rows = np.flatnonzero(row_sums(matrix))
    if len(rows) < 3:
        raise Skip("fewer than three cells have counts of the selected genes")
    cells = pd.DataFrame({name: values[rows] for name, values in codes.items()}, index=rows.astype(str))
    return AnnData(sparse.csr_matrix(matrix[rows]), obs=cells), rows


@contextmanager
def session(seed: int) -> Iterator[None]:
    import scvi

    folder, job = scvi.settings.logging_dir, os.environ.get("SLURM_JOB_NAME")
    if job:  # Lightning's switch against taking the job's other tasks for its own
        os.environ["SLURM_JOB_NAME"] = "interactive"
    with TemporaryDirectory() as scratch:
        scvi.settings.verbosity, scvi.settings.seed, scvi.settings.logging_dir = "WARNING", seed, scratch
        try:
            yield
        finally:
            scvi.settings.logging_dir = folder
            if job:
                os.environ["SLURM_JOB_NAME"] = job


def train(model: Any, epochs: int, *, labelled: int = 0, **options: Any) -> None:
    """`labelled` is the number of labelled cells in an epoch, which come in batches of their own."""
    # Batch normalisation cannot train on a last batch of one cell.
    size = next(size for size in count(BATCH_SIZE) if 1 not in (model.adata.n_obs % size, labelled % size))
    model.train(
        epochs,
        accelerator=task_device(),
        devices=1,
        train_size=1.0,
        batch_size=size,
        enable_progress_bar=False,
        **options,
    )
