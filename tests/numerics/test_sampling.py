import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from scgrid.numerics.sampling import stratified_folds


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", [None, 0, 7])
@pytest.mark.parametrize("folds", [2, 5, 11])
def test_stratified_folds_are_scikit_learns(folds, seed):
    labels = np.random.default_rng(folds).geometric(0.3, 200)
    found = stratified_folds(labels, folds, seed)
    splits = StratifiedKFold(folds, shuffle=seed is not None, random_state=seed).split(labels, labels)
    assert [list(test) for _, test in splits] == [list(np.flatnonzero(found == fold)) for fold in range(folds)]
