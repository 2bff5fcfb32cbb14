"""The general-purpose classifiers against scikit-learn's."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import LinearSVC

from scgrid.methods.registry import find_method
from tests.support import TYPES, as_cells, planted

SHAPES = {"more genes": (100, 400), "more cells": (700, 30), "about square": (130, 100)}


@pytest.fixture(params=[(shape, form) for shape in SHAPES for form in ("sparse", "dense, two types, repeats")], ids=str)
def data(request):
    """A fifth of the labels are wrong, so that the populations overlap."""
    shape, form = request.param
    cells = as_cells(planted(*SHAPES[shape]), "log1p")
    cells.labels[::5] = np.random.default_rng(0).choice(TYPES, len(cells.labels[::5]))
    rows = np.arange(len(cells))
    train = rows[rows % 4 > 0]
    if form != "sparse":
        cells.labels[cells.labels == TYPES[2]] = TYPES[0]
        cells, train = replace(cells, matrix=cells.matrix.toarray()), np.r_[train, train[:3]]
    return cells.take_cells(train), cells.take_cells(rows[::4])


def ours(name, data, **settings):
    method = find_method(name, "classify")
    return method(**method.paper | settings).fit(data[0])(data[1])


def theirs(estimator, data):
    train, query = (np.array(c.matrix if isinstance(c.matrix, np.ndarray) else c.matrix.toarray(), float) for c in data)
    return estimator.fit(train, data[0].labels), query


def exact_svm():
    return LinearSVC(dual=False, tol=1e-9, max_iter=10_000)


def test_svm_reaches_liblinears_optimum(data):
    model, query = theirs(exact_svm(), data)
    scores = model.decision_function(query)
    prediction = ours("svm", data)
    assert list(prediction.labels) == list(model.predict(query))
    np.testing.assert_allclose(prediction.confidence, abs(scores) if scores.ndim == 1 else scores.max(1), atol=5e-3)


def test_svm_rejection_has_the_calibrated_probabilities(data):
    model, query = theirs(CalibratedClassifierCV(exact_svm(), cv=3), data)
    np.testing.assert_allclose(ours("svm_rejection", data).confidence, model.predict_proba(query).max(1), atol=3e-3)


def test_lda_has_the_svd_solvers_probabilities(data):
    model, query = theirs(LinearDiscriminantAnalysis(), data)
    prediction = ours("lda", data, probabilities="current")
    assert list(prediction.labels) == list(model.predict(query))
    np.testing.assert_allclose(prediction.confidence, model.predict_proba(query).max(1), atol=1e-5)
    if len(model.classes_) > 2:
        priors = np.log(model.priors_)
        odds = expit((model.decision_function(query) - priors) * (1 - 3 / len(data[0])) + priors)
        np.testing.assert_allclose(ours("lda_rejection", data).confidence, odds.max(1) / odds.sum(1), atol=1e-5)


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
@pytest.mark.parametrize(
    ("name", "estimator"),
    [("nmc", NearestCentroid()), ("knn", KNeighborsClassifier(9)), ("rf", RandomForestClassifier(50, random_state=0))],
)
def test_labels_are_equal(name, estimator, data):
    model, query = theirs(estimator, data)
    assert list(ours(name, data).labels) == list(model.predict(query))
