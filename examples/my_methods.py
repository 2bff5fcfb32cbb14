import numpy as np

import scgrid


class Correlation(scgrid.Classifier):
    """The population whose mean profile has the highest cosine with the cell."""

    power: float = 1.0

    def fit(self, train):
        populations, codes = train.coded_labels()
        means = np.array([train.matrix[codes == code].mean(axis=0) for code in range(len(populations))]) ** self.power
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return lambda query: scgrid.Prediction.from_scores(query.matrix @ means.T, populations)


class Centring(scgrid.Corrector):
    """Subtracts each batch's mean."""

    output = "matrix"

    def correct(self, cells):
        values = cells.matrix.toarray()
        for batch in set(cells.batches):
            values[cells.batches == batch] -= values[cells.batches == batch].mean(axis=0)
        return values


def worst_recall(truth, predicted):
    return min(np.mean(predicted[truth == population] == population) for population in set(truth))


def batch_spread(output, batches, labels):
    return np.std([output[batches == batch].mean(axis=0) for batch in set(batches)], axis=0).mean()
