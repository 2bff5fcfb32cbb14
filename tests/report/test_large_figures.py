"""Charts at the largest sizes that users bring: no text is cut off or lies on another."""

from importlib import import_module
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg

from scgrid.report.charts.canvas import STYLE

METHODS = [f"SVM_REJECTION (threshold=0.{n}, normalisation=log_cp10k, correct_first=harmony)" for n in range(25)]
POPULATIONS = [f"L6 IT VISp Col23a1 Adamts2 WWW {n}" for n in range(90)]
TABLE = pd.DataFrame(product(METHODS, POPULATIONS), columns=["method", "population"])
TABLE[["x", "y"]] = np.random.default_rng(0).random((len(TABLE), 2))
SCORES = TABLE.drop_duplicates("method").assign(low=0.0, high=1.0, standing="ranked")


@pytest.mark.parametrize(
    ("chart", "table", "options"),
    [
        ("heatmap", TABLE, {"rows": "population", "columns": "method", "value": "x"}),
        ("intervals", SCORES, {"value": "x"}),
        ("series", TABLE, {"pairs": [("x", "y")]}),
        ("embedding", TABLE[TABLE["method"].isin(METHODS[:5])], {"colour": "population"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_texts_fit(chart, table, options):
    with rc_context(STYLE):
        figure = import_module(f"scgrid.report.charts.{chart}").draw(table, **options)
        renderer = FigureCanvasAgg(figure).get_renderer()
        texts = [text for holder in (*figure.axes, *figure.legends, figure) for text in holder.texts]
        figure.draw(renderer)
        boxes = [text.get_window_extent(renderer) for text in texts]
    assert len(boxes) >= 25
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert max(box.count_overlaps(boxes) for box in boxes) == 1
    names = [text.get_text() for text in texts]
    assert len(set(names)) == len(names)
