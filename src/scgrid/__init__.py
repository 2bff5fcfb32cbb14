"""Which cell-type classifier and which batch correction suit your single-cell data."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `scgrid --help` and the workers start fast.
_HOMES = {
    "run": "api.run",
    "annotate": "api.annotate",
    "Annotation": "api.annotation",
    "check": "api.check",
    "simulate": "api.simulate",
    "load": "api.results",
    "Results": "api.results",
    "Classifier": "methods.contract",
    "Corrector": "methods.contract",
    "Cells": "core.types",
    "Prediction": "core.types",
    "InputFile": "core.settings",
    "InputError": "core.errors",
    "Skip": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scgrid' has no attribute {name!r}")
    return getattr(import_module(f"scgrid.{_HOMES[name]}"), name)
