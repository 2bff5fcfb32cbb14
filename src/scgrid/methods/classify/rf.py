import numpy as np
from pydantic import PositiveInt
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor

# scikit-learn grows trees faster on dense columns, unless the data is very sparse.
DENSE_SHARE, DENSE_VALUES = 0.03, 5e8


class RandomForest(GeneralClassifier):
    """A random forest grown until its leaves are pure."""

    implementation = "library"
    gives_probabilities = True

    trees: PositiveInt = 50

    def estimate(self, shape: Shape) -> Cost:
        seconds = 1e-8 * self.trees * shape.cells * shape.genes**0.5 * np.log2(shape.cells)
        return Cost(seconds, 4e-6 * min(shape.cells * shape.genes, DENSE_VALUES) + 8e-6 * shape.stored_values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        values = train.matrix
        if not sparse.issparse(values):
            values = np.asfortranarray(values)
        elif len(train) * len(train.genes) < min(DENSE_VALUES, values.nnz / DENSE_SHARE):
            values = values.toarray(order="F")
        forest = RandomForestClassifier(self.trees, random_state=self.seed).fit(values, codes)
        return lambda query: Prediction.from_scores(forest.predict_proba(query.matrix), populations)
