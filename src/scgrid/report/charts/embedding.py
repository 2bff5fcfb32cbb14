import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scgrid.report.charts.canvas import GREY, add_legend, legend_room, panels, short, styles

MOST_GROUPS = 28


def draw(table: pd.DataFrame, *, colour: str) -> Figure:
    """A panel of `x` and `y` for each `method`. Groups beyond the largest few are grey."""
    largest = table[colour].value_counts().index[:MOST_GROUPS]
    names = pd.Index(sorted(largest, key=str))
    labels, looks = short(names), styles(len(names))
    if table[colour].nunique() > len(names):
        labels, looks = [*labels, "smaller groups"], [*looks, {"color": GREY, "marker": "."}]
    methods = list(table.groupby("method", sort=False))
    figure, grid = panels(len(methods), 2, 2, left=0.1, bottom=0.1, gap=0.15, **legend_room(labels))
    for axes, title, (_, cells) in zip(grid, short((name for name, _ in methods), 28), methods, strict=True):
        codes = names.get_indexer(cells[colour]) % len(labels)
        size = np.clip(90 / np.sqrt(len(cells)), 1, 4)
        # In rounds, so that no group is simply drawn over the others.
        for layer in np.array_split(np.random.default_rng(0).permutation(len(cells)), max(1, 16 // len(labels))):
            for code, look in enumerate(looks):
                points = cells[["x", "y"]].to_numpy()[layer[codes[layer] == code]]
                axes.plot(*points.T, linestyle="", markersize=size, markeredgewidth=0, alpha=0.8, zorder=0, **look)
        axes.set_rasterization_zorder(1)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#cccccc")
        axes.text(0.5, 1.02, title, ha="center", transform=axes.transAxes)
    add_legend(figure, labels, looks)
    return figure
