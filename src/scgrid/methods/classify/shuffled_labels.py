import numpy as np

from scgrid.core.types import Cells, Prediction
from scgrid.methods.classify._control import LabelControl
from scgrid.methods.contract import Predictor


class ShuffledLabels(LabelControl):
    """Control: every cell gets the label of a random training cell."""

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()

        def predict(query: Cells) -> Prediction:
            # Splits of different sizes draw independently, though they share the seed.
            random = np.random.default_rng([self.seed, len(train), len(query)])
            return Prediction(populations[random.choice(codes, len(query))])

        return predict
