import numpy as np

from scgrid.core.types import Cells, Prediction
from scgrid.methods.classify._control import LabelControl
from scgrid.methods.contract import Predictor


class MajorityClass(LabelControl):
    """Control: every cell gets the label of the largest training population."""

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        largest = np.bincount(codes).argmax()
        return lambda query: Prediction(populations[np.full(len(query), largest)])
