import numpy as np
import pytest

from scgrid.numerics.point_matching import match_shifted

KNOWN, STRANGERS = np.random.default_rng(0).normal(size=(2, 6, 80))


def test_shifted_points_are_found_among_strangers():
    rows, known = match_shifted(np.vstack([STRANGERS, KNOWN[[4, 0, 3]]]) + 50, KNOWN, 0.6)
    assert dict(zip(rows, known, strict=True)) == {6: 4, 7: 0, 8: 3}


@pytest.mark.parametrize("found", [STRANGERS, KNOWN[:1], KNOWN[:0], 3 * KNOWN, KNOWN / 3, KNOWN[[0, 0]]])
def test_other_points_and_other_distances_do_not_match(found):
    assert [len(rows) for rows in match_shifted(found, KNOWN, 0.6)] == [0, 0]
