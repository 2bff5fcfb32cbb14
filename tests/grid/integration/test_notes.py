import pandas as pd
import pytest

from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.notes import annotation_notes


@pytest.mark.parametrize(
    ("second_batch", "is_confounded"), [(["T", "B"], False), (["T", "B"] * 25, False), (["NK"] * 50, True)]
)
def test_a_tiny_batch_of_the_same_types_is_not_called_confounded(second_batch, is_confounded):
    cells = pd.DataFrame({"label": ["T", "B"] * 25 + second_batch, "batch": ["a"] * 50 + ["b"] * len(second_batch)})
    assert any("confounded" in note for note in annotation_notes(Annotations.of(cells))) == is_confounded
