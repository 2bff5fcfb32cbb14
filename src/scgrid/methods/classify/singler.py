import numpy as np
from pydantic import Field

from scgrid.core.errors import Skip
from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.threads import task_threads
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.medians import group_medians


class SingleR(Classifier):
    """Spearman correlation with the training cells on pairwise markers, fine-tuned among close populations."""

    citation = "Aran et al. 2019, Nat Immunol 20:163"
    implementation = "library"
    libraries = ("singler",)
    deviations = ("It is the authors' later rewrite; the study ran version 0.2.2 of the R package.",)
    paper = {"normalisation": "linear"}
    takes_corrected = ("matrix",)

    quantile: float = Field(0.8, gt=0, le=1)
    fine_tune: bool = True

    def estimate(self, shape: Shape) -> Cost:
        markers = min(shape.genes, shape.values_per_cell, 300 * shape.populations)
        seconds = shape.cells * markers * (2e-7 + 1.5e-9 * shape.query_cells)
        return Cost(3e-8 * shape.stored_values + seconds, 200 + 50e-6 * shape.cells * markers)

    def fit(self, train: Cells) -> Predictor:
        import singler

        populations, codes = train.coded_labels()
        # Only a gene whose medians differ can be a marker, so the package needs no other.
        columns = np.flatnonzero(np.ptp(group_medians(train.matrix, codes), axis=0))
        if len(columns) < 2:
            raise Skip("fewer than two genes have medians that differ between populations, so there are no markers")
        threads = task_threads()
        values, genes = dense(train.matrix[:, columns]).T, list(map(str, columns))
        reference = singler.train_single(values, list(populations[codes]), genes, num_threads=threads)

        def predict(query: Cells) -> Prediction:
            labels, margins = np.empty(len(query), object), np.empty(len(query))
            for rows in row_slices(len(query), len(columns)):
                block = dense(query.matrix[rows][:, columns]).T
                found = singler.classify_single(
                    block, reference, quantile=self.quantile, use_fine_tune=self.fine_tune, num_threads=threads
                )
                labels[rows], margins[rows] = found["best"], found["delta"]
            return Prediction(labels, margins)

        return predict
