import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scgrid.report.charts.canvas import COLOURS, GREY, add_legend, inches, legend_room, name_rows, panels, short

_LOOKS = {
    "best, or tied with it": {"color": COLOURS[5], "marker": "D"},
    "ranked": {"color": COLOURS[0], "marker": "o"},
    "not ranked": {"color": GREY, "marker": "x"},
}


def draw(table: pd.DataFrame, *, value: str) -> Figure:
    """A row for each `method`, with the interval from `low` to `high` and the look of its `standing`."""
    labels, kinds = short(table["method"]), list(table["standing"].unique())
    figure, (axes,) = panels(1, 4.5, 0.24 * len(labels), left=inches(labels) + 0.3, **legend_room(kinds))
    for kind in kinds:
        rows = np.flatnonzero(table["standing"] == kind)
        part = table.iloc[rows]
        axes.hlines(rows, part["low"].astype(float), part["high"].astype(float), color=_LOOKS[kind]["color"])
        axes.plot(part[value], rows, linestyle="", markersize=5, **_LOOKS[kind])  # type: ignore[arg-type]
    name_rows(axes, labels)
    axes.set_xlabel(value)
    axes.grid(axis="x", color="#e5e5e5")
    axes.set_axisbelow(True)
    add_legend(figure, kinds, [_LOOKS[kind] for kind in kinds])
    return figure
