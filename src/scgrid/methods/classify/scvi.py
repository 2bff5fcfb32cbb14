from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Prediction, Shape
from scgrid.methods.contract import Classifier, GeneCount, Predictor
from scgrid.methods.deep.scvi_models import ScviMethod, as_anndata, session, train
from scgrid.methods.gene_selection import GeneRanking
from scgrid.numerics.statistics import moments, top_indices

UNLABELLED = -1


class Scanvi(Classifier, ScviMethod):
    """scANVI: scVI's autoencoder with a classifier, trained on the labelled cells and the query together."""

    citation = "Xu et al. 2021, Mol Syst Biol 17:e9620"
    deviations = (
        "It calls today's scvi-tools, whose training differs from that of scVI 0.3.0 in the study.",
        "Each split gets a new model; the study's wrapper kept training one, which had seen the test cells' labels.",
        "It trains on all cells, where scvi-tools sets a tenth aside to monitor the loss.",
        "A cell with no counts of the selected genes is rejected.",
    )
    paper = {
        "genes": "all",
        "gene_ranking": "dropout",
        "raw_variance_genes": 600,
        "pretrain": False,
        "label_epochs": 200,
        "cells_per_label": None,
        "use_batches": False,
    }
    check_settings = {"pretrain": False, "label_epochs": 6}
    sees_query = True
    gives_probabilities = True

    normalisation: Literal["counts"] = "counts"
    genes: GeneCount = 2000
    gene_ranking: GeneRanking = "batch_dispersion"
    raw_variance_genes: PositiveInt | None = None
    """With `genes: all`, keep this many by the variance of their counts, as the loader of scVI 0.3.0 does."""
    pretrain: bool = True
    """Train scVI for `epochs` first, as the authors recommend."""
    label_epochs: PositiveInt = 20
    cells_per_label: PositiveInt | None = 100
    """Labelled cells drawn from each population in an epoch."""
    use_batches: bool = True

    def estimate(self, shape: Shape) -> Cost:
        if self.genes == "all":
            shape = replace(shape, genes=min(shape.genes, self.raw_variance_genes or shape.genes))
        pretraining = self.epochs_for(shape.cells + shape.query_cells) * self.pretrain
        return self.epoch_cost(shape, pretraining + self.label_epochs * (1.5 + 0.1 * shape.populations))

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()

        def predict(query: Cells) -> Prediction:
            labels = np.append(codes, np.full(len(query), UNLABELLED))
            data, rows = self._joined(train, query, labels)
            if len(set(labels[rows]) - {UNLABELLED}) < 2:
                raise Skip("fewer than two populations have counts of the selected genes")
            found = self._probabilities(data)
            probabilities = np.zeros((len(labels), len(populations)))
            probabilities[np.ix_(rows, found.columns.astype(int))] = found.to_numpy()
            asked = probabilities[len(train) :]
            return replace(Prediction.from_scores(asked, populations), rejected=asked.sum(axis=1) == 0)

        return predict

    def _joined(self, known: Cells, query: Cells, labels: Array) -> tuple[Any, Array]:
        cells = Cells(sparse.vstack([known.matrix, query.matrix], format="csr"), known.genes)
        if self.use_batches and known.batches is not None and query.batches is not None:
            cells = replace(cells, batches=np.append(known.batches, query.batches))
        if self.genes == "all" and self.raw_variance_genes:
            cells = cells.take_genes(
                np.sort(top_indices(moments(cells.matrix).variances()[0], self.raw_variance_genes))
            )
        return as_anndata(cells.matrix, batch=cells.coded_batches()[1], label=labels.astype(str))

    def _probabilities(self, data: Any) -> Any:
        """A table of cells x population codes."""
        from scvi.model import SCANVI, SCVI

        with session(self.seed):
            if self.pretrain:
                SCVI.setup_anndata(data, batch_key="batch")
                unsupervised = SCVI(data, **self.architecture())
                train(unsupervised, self.epochs_for(len(data)))
                model = SCANVI.from_scvi_model(unsupervised, str(UNLABELLED), labels_key="label")
            else:
                SCANVI.setup_anndata(data, "label", str(UNLABELLED), batch_key="batch")
                model = SCANVI(data, **self.architecture())
            sizes = data.obs["label"].value_counts().drop(str(UNLABELLED), errors="ignore")
            labelled = int(sizes.clip(upper=self.cells_per_label).sum())
            train(model, self.label_epochs, labelled=labelled, n_samples_per_label=self.cells_per_label)
            return model.predict(soft=True)
