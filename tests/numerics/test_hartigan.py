import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scgrid.numerics.hartigan import hartigan_kmeans


def sum_of_squares(points, members):
    return sum(((points[members == code] - points[members == code].mean(axis=0)) ** 2).sum() for code in set(members))


@given(st.integers(0, 1000))
def test_no_single_move_lowers_the_sum_of_squares(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(15, 3))
    members = hartigan_kmeans(points, 4, random, passes=50)
    assert set(members) == {0, 1, 2, 3}
    moves = (np.where(np.arange(15) == row, code, members) for row in range(15) for code in range(4))
    assert sum_of_squares(points, members) <= min(sum_of_squares(points, moved) for moved in moves) + 1e-9


def test_needs_as_many_distinct_points_as_clusters():
    points, random = np.array([[0.0], [-0.0], [1.0], [1.0], [5.0]]), np.random.default_rng(0)
    assert hartigan_kmeans(points, 4, random, passes=50) is None
    members = hartigan_kmeans(points, 3, random, passes=50)
    assert members[0] == members[1] != members[2] == members[3] != members[4]
