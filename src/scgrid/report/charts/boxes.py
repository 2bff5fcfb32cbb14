import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scgrid.report.charts.canvas import COLOURS, inches, name_rows, panels, short


def draw(table: pd.DataFrame) -> Figure:
    """A panel for each `metric`, and in it a box for each `method` from its percentiles `p5` to `p95`."""
    methods, metrics = pd.Index(table["method"].unique()), list(table.groupby("metric", sort=False))
    labels = short(methods)
    figure, grid = panels(len(metrics), 3, 0.26 * len(labels), left=inches(labels) + 0.3, gap=0.4)
    for axes, (metric, part) in zip(grid, metrics, strict=True):
        rows = methods.get_indexer(part["method"])
        axes.hlines(rows, part["p5"], part["p95"], color="black", linewidth=0.8)
        axes.hlines(rows, part["p25"], part["p75"], color=COLOURS[4], linewidth=10)
        axes.vlines(part["p50"], rows - 0.3, rows + 0.3, color="black")
        name_rows(axes, labels if axes is grid[0] else [""] * len(labels))
        axes.set(xlabel=metric, xlim=(-0.02, 1.02), xticks=np.linspace(0, 1, 5))
    return figure
