import numpy as np
from pydantic import PositiveFloat

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.numerics.blocks import dense, row_slices

LARGEST_Z_SCORE = 10


class CellTypist(Classifier):
    """One-versus-rest logistic regression on z-scored genes, trained on the reference."""

    citation = "Dominguez Conde et al. 2022, Science 376:eabl5197"
    implementation = "library"
    libraries = (f"{__package__}._celltypist_package", "celltypist")
    extra = "celltypist"
    deviations = (
        "scikit-learn no longer has the one-versus-rest option that the package asks for, so the same models are "
        "fitted one by one.",
        "The optional majority vote within clusters of the query is not offered.",
    )
    gives_probabilities = True
    takes_corrected = ("matrix",)

    c: PositiveFloat = 1.0
    sgd: bool = False
    """Stochastic gradient descent, which the authors suggest for large training sets."""

    def estimate(self, shape: Shape) -> Cost:
        values = shape.cells * shape.genes
        return Cost(values * (3e-8 + 1.5e-8 * shape.populations), 300 + 22e-6 * values)

    def fit(self, train: Cells) -> Predictor:
        import scgrid.methods.classify._celltypist_package  # noqa: F401, I001
        import celltypist

        populations, codes = train.coded_labels()
        model = celltypist.train(
            dense(train.matrix),
            codes,
            np.arange(len(train.genes)),
            check_expression=False,  # a cell's values no longer sum to 10,000 once genes are selected
            C=self.c,
            use_SGD=self.sgd,
            random_state=self.seed,
        )
        columns = model.classifier.features

        def predict(query: Cells) -> Prediction:
            best, probability = np.empty(len(query), int), np.empty(len(query))
            for rows in row_slices(len(query), len(columns)):
                scaled = model.scaler.transform(dense(query.matrix[rows][:, columns]))
                _, probabilities, best[rows] = model.predict_labels_and_prob(np.minimum(scaled, LARGEST_Z_SCORE))
                probability[rows] = probabilities.max(axis=1)
            return Prediction(populations[best], probability)

        return predict
