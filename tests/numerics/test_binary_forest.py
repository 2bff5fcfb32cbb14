import numpy as np
from sklearn.ensemble import RandomForestClassifier

from scgrid.numerics.binary_forest import fit_binary_forest


def test_votes_like_scikit_learns_forest():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=400)
    features = random.random((400, 36)) < random.uniform(0.3, 0.7, (3, 36))[codes]
    shares = fit_binary_forest(features[:300], codes[:300], 2000, random).vote_shares(features[300:])
    library = RandomForestClassifier(400, random_state=0).fit(features[:300], codes[:300])
    assert np.allclose(shares.sum(axis=1), 1)
    # The library's 400 trees alone leave a mean error of 0.018.
    assert np.abs(shares - library.predict_proba(features[300:])).mean() < 0.025


def test_cells_that_no_feature_divides_share_the_votes():
    forest = fit_binary_forest(np.zeros((2, 4)), np.array([0, 1]), 1000, np.random.default_rng(0))
    assert np.allclose(forest.vote_shares(np.zeros((1, 4))), 0.5, atol=0.05)
