"""The folds on which a method tunes itself."""

import numpy as np

from scgrid.core.types import Array


def inner_folds(codes: Array, folds: int, random: np.random.Generator) -> Array:
    """Each cell's fold: every class is shuffled, and all are dealt out in turn."""
    return np.argsort(np.lexsort((random.random(len(codes)), codes))) % folds
