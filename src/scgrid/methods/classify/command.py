import numpy as np

from scgrid.core.types import Cells, Prediction
from scgrid.methods.checks import BadOutput
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.outside_program import OutsideProgram, read_answer


class CommandClassifier(OutsideProgram, Classifier):
    """Any outside program, such as an R script or a container, through a folder of files."""

    sees_query = True
    takes_corrected = ("matrix", "embedding")

    def fit(self, train: Cells) -> Predictor:
        def predict(query: Cells) -> Prediction:
            with self.exchange(train=train, query=query) as folder:
                answer = read_answer(folder / "predictions.csv", len(query))
            if "label" not in answer:
                raise BadOutput("predictions.csv has no column `label`")
            labels = answer["label"].to_numpy(object)
            if "confidence" not in answer:
                return Prediction(labels, rejected=labels == "")
            return Prediction(labels, np.where(labels == "", "nan", answer["confidence"]).astype(float), labels == "")

        return predict
