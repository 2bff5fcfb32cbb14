from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from scgrid.report.charts.canvas import GREY, add_legend, legend_room, panels, short, styles

LOG_RANGE = 20
"""An axis that may be logarithmic becomes so if its values span more than this factor."""


def draw(
    table: pd.DataFrame,
    *,
    pairs: Sequence[tuple[str, str]],
    lines: bool = True,
    log: Sequence[str] = (),
    diagonal: bool = False,
    palette: Sequence[str] = (),
) -> Figure:
    """A panel for each pair of columns (x, y), with points or a curve for each series.

    `palette` lists the series of related figures, so that each keeps its look in all of them.
    """
    groups = list(table.groupby("method", sort=False))
    names = list(dict.fromkeys([*palette, *(name for name, _ in groups)]))
    # Hollow, so that series with equal values do not hide each other.
    look_of: dict[str, dict[str, Any]] = {
        name: look | {"fillstyle": "none"} for name, look in zip(names, styles(len(names)), strict=True)
    }
    labels, looks = short(name for name, _ in groups), [look_of[name] for name, _ in groups]
    size = (4.2, 3) if len(pairs) == 1 else (2.7, 2.5)
    figure, grid = panels(len(pairs), *size, columns=3, **legend_room(labels))
    for axes, (x, y) in zip(grid, pairs, strict=True):
        for (_, rows), look in zip(groups, looks, strict=True):
            rows = rows.sort_values(x)
            line = (
                {"linewidth": 1, "markevery": max(1, len(rows) // 6), "markersize": 5} if lines else {"linestyle": ""}
            )
            axes.plot(rows[x].to_numpy(float), rows[y].to_numpy(float), **look, **line)
        if diagonal:
            axes.plot((0, 1), (0, 1), color=GREY, linewidth=0.8, linestyle="--")
        for name, axis, set_scale in ((x, axes.xaxis, axes.set_xscale), (y, axes.yaxis, axes.set_yscale)):
            positive = table[name][table[name] > 0].to_numpy(float)
            is_log = name in log and len(positive) > 0 and positive.max() > LOG_RANGE * positive.min()
            is_whole = bool((positive % 1 == 0).all())
            if is_log:
                set_scale("log")
            _ticks(axis, np.log10(positive.max() / positive.min()) if is_log else None, is_whole)
            axis.set_label_text(name)
    add_legend(figure, labels, looks)
    return figure


def _ticks(axis: Axis, decades: float | None, is_whole: bool) -> None:
    linear = MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_whole)
    axis.set_major_locator(linear if decades is None else LogLocator(subs=(1, 3) if decades < 2.5 else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.8g}"))
