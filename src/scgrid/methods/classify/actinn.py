from typing import Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.normalisation import LN2, normalise
from scgrid.numerics.dense_network import train_network
from scgrid.numerics.statistics import moments

HIDDEN = (100, 50, 25)


class Actinn(Classifier):
    """A neural network with three hidden layers on all but the most extreme genes."""

    citation = "Ma and Pellegrini 2020, Bioinformatics 36:533"
    implementation = "scgrid"
    deviations = ("Genes whose names differ only in letter case stay apart.",)
    check_settings = {"epochs": 15, "learning_rate": 0.003}
    sees_query = True
    gives_probabilities = True

    normalisation: Literal["linear"] = "linear"
    epochs: PositiveInt = 50
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 1e-4

    def estimate(self, shape: Shape) -> Cost:
        per_cell = 3e-8 * shape.values_per_cell + (1e-7 * shape.genes + 5e-4) / self.batch_size
        return Cost(self.epochs * shape.cells * per_cell, 50 + 2e-3 * shape.genes + 24e-6 * shape.stored_values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()

        def predict(query: Cells) -> Prediction:
            values = prepared(train.matrix, query.matrix)
            network = train_network(
                values[: len(train)],
                codes,
                hidden=HIDDEN,
                epochs=self.epochs,
                batch=self.batch_size,
                rate=self.learning_rate,
                decay=0.95,
                penalty=0.005,
                random=np.random.default_rng(self.seed),
            )
            return Prediction.from_scores(network.probabilities(values[len(train) :]), populations)

        return predict


def prepared(train: Matrix, query: Matrix) -> Matrix:
    """Both sets, stacked, as log2(1 + counts per 10,000), without the genes of extreme sum or variation."""
    shared = np.flatnonzero(moments(train).detected[0] * moments(query).detected[0])
    values = sparse.vstack([train[:, shared], query[:, shared]], format="csr")
    normalise(values, "linear", "log_cp10k")
    values.data /= LN2
    statistics = moments(values)
    kept = _central(statistics.sums[0])
    kept = kept[_central(np.sqrt(statistics.variances(ddof=0)[0, kept]) / statistics.means[0, kept])]
    return values[:, kept]


def _central(values: Array) -> Array:
    """The positions of the values from the 1st to the 99th percentile."""
    if len(values) < 3:
        raise Skip("too few genes are detected in both the training cells and the query")
    low, high = np.percentile(values, [1, 99])
    return np.flatnonzero((values >= low) & (values <= high))
