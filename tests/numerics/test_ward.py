import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import adjusted_rand_score

from scgrid.numerics.ward import ward_clusters


@given(st.integers(2, 120), st.integers(1, 9), st.integers(0, 99))
def test_the_partition_is_scipys(cells, clusters, seed):
    points = np.random.default_rng(seed).normal(50, 1, (cells, 5))
    assert adjusted_rand_score(ward_clusters(points, clusters), fcluster(ward(points), clusters, "maxclust")) == 1


def test_identical_points_end_up_together():
    groups = np.arange(60) % 3
    assert adjusted_rand_score(ward_clusters(np.eye(3)[groups], 3), groups) == 1
