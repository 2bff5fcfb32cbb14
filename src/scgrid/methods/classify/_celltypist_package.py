"""Imports the celltypist package so that it leaves the user's home alone and runs on today's scikit-learn.

Import this module before the package.
"""

import logging
import os
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier


def _one_versus_rest(multi_class: str, n_jobs: int | None, **settings: Any) -> OneVsRestClassifier:
    """What `LogisticRegression(multi_class="ovr")` fitted before scikit-learn removed that argument."""
    return OneVsRestClassifier(LogisticRegression(**settings), n_jobs=n_jobs)


# As they load, celltypist makes a folder for downloaded models and matplotlib writes a list of fonts.
with TemporaryDirectory() as _folder, patch.dict(os.environ, CELLTYPIST_FOLDER=_folder, MPLCONFIGDIR=_folder):
    _root = logging.getLogger()
    with patch.object(_root, "handlers", [logging.NullHandler()]):  # so that its `basicConfig` does nothing
        _training: Any = import_module("celltypist.train")

_training.LogisticRegression = _one_versus_rest
