"""Any scikit-learn classifier as a scgrid method."""

import inspect
from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict
from sklearn.base import clone
from sklearn.utils import get_tags

from scgrid.core.types import Array, Cells, Matrix, Prediction
from scgrid.methods.contract import Classifier, Predictor
from scgrid.numerics.blocks import dense


def fit_estimator(estimator: Any, train: Cells) -> Predictor:
    """Fit on the training cells. The confidence is the best probability, else the best decision value."""
    takes_sparse = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse

    def features(cells: Cells) -> Matrix:
        return cells.matrix if takes_sparse else dense(cells.matrix)

    estimator.fit(features(train), train.labels)

    def predict(query: Cells) -> Prediction:
        values = features(query)
        return Prediction(np.asarray(estimator.predict(values)), _confidence(estimator, values))

    return predict


def _confidence(estimator: Any, values: Matrix) -> Array | None:
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(values)).max(axis=1)
    if hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(values))
        return np.abs(scores) if scores.ndim == 1 else scores.max(axis=1)
    return None


class EstimatorClassifier(Classifier):
    """Its settings are those of every classifier, plus the estimator's parameters."""

    model_config = ConfigDict(extra="allow")
    wrapped: ClassVar[Any]
    """An estimator's class, or a configured estimator."""
    paper = {"normalisation": "log1p"}
    takes_corrected = ("matrix", "embedding")

    @classmethod
    def _parameters(cls) -> dict[str, Any]:
        if isinstance(cls.wrapped, type):
            return {name: given.default for name, given in inspect.signature(cls.wrapped).parameters.items()}
        return dict(cls.wrapped.get_params()) if hasattr(cls.wrapped, "get_params") else {}

    @classmethod
    def setting_names(cls) -> list[str]:
        return [*cls.model_fields, *cls._parameters()]

    def fit(self, train: Cells) -> Predictor:
        unseeded = (k for k, value in self._parameters().items() if k.endswith("random_state") and value is None)
        parameters = dict.fromkeys(unseeded, self.seed) | (self.model_extra or {})
        if isinstance(self.wrapped, type):
            return fit_estimator(self.wrapped(**parameters), train)
        estimator = clone(self.wrapped, safe=False)
        return fit_estimator(estimator.set_params(**parameters) if parameters else estimator, train)


def adapt_estimator(estimator: Any) -> type[Classifier]:
    class Adapted(EstimatorClassifier):
        wrapped = estimator
        implementation = "library" if estimator.__module__.startswith("sklearn.") else "user"
        gives_probabilities = hasattr(estimator, "predict_proba")

    return Adapted
