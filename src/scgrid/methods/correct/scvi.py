from typing import Literal

import numpy as np

from scgrid.core.types import Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.deep.scvi_models import ScviMethod, as_anndata, session, train


class Scvi(Corrector, ScviMethod):
    """scVI: the latent space of a variational autoencoder of counts whose decoder is told the batch."""

    citation = "Lopez et al. 2018, Nat Methods 15:1053"
    deviations = (
        "It trains on all cells, where scvi-tools sets a tenth aside to monitor the loss.",
        "A cell with no counts of the selected genes is put at the origin.",
    )
    paper = {}
    check_settings = {"epochs": 5}

    normalisation: Literal["counts"] = "counts"

    def estimate(self, shape: Shape) -> Cost:
        return self.epoch_cost(shape, self.epochs_for(shape.cells))

    def correct(self, cells: Cells) -> Matrix:
        from scvi.model import SCVI

        data, rows = as_anndata(cells.matrix, batch=cells.coded_batches()[1])
        embedding = np.zeros((len(cells), self.dimensions), np.float32)
        with session(self.seed):
            SCVI.setup_anndata(data, batch_key="batch")
            model = SCVI(data, **self.architecture())
            train(model, self.epochs_for(len(rows)))
            embedding[rows] = model.get_latent_representation()
        return embedding
