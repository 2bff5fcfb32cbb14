import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from scgrid.report.charts.canvas import inches, name_rows, panels, short

MOST_NUMBERS = 400


def draw(
    table: pd.DataFrame,
    *,
    rows: str,
    columns: str,
    value: str,
    text: str | None = None,
    limits: tuple[float, float] = (0, 1),
) -> Figure:
    """Rows and columns in their order of first appearance; blank where there is no value."""
    (down, row_names), (across, column_names) = (pd.factorize(table[name]) for name in (rows, columns))
    values = np.full((len(row_names), len(column_names)), np.nan)
    values[down, across] = table[value].astype(float)
    has_numbers = text is not None or values.size <= MOST_NUMBERS
    cell = (inches(table[text].unique()) + 0.2, 0.24) if text else (0.42, 0.24) if has_numbers else (0.16, 0.16)
    width, height = cell[0] * values.shape[1], cell[1] * values.shape[0]
    left, under = (short(names) for names in (row_names, column_names))
    is_level = inches(under) < cell[0]
    bottom = 0.55 if is_level else inches(under) + 0.4
    figure, (axes,) = panels(1, width, height, left=inches(left) + 0.5, bottom=bottom, right=1.1, at_least=2)
    colours = colormaps["cividis"].with_extremes(bad="white")
    image = axes.imshow(values, colours, vmin=limits[0], vmax=limits[1], aspect="auto", interpolation="none")
    axes.set_axis_off()
    name_rows(axes, left)
    for column, label in enumerate(under):
        axes.text(column, len(left) - 0.2, label, rotation=0 if is_level else 90, ha="center", va="top")
    if has_numbers:
        words = table[text] if text else [f"{number:.2f}" for number in table[value].astype(float)]
        for row, column, word in zip(down, across, words, strict=True):
            if np.isfinite(values[row, column]):
                colour = "black" if values[row, column] > limits[0] + 0.55 * (limits[1] - limits[0]) else "white"
                axes.text(column, row, word, ha="center", va="center", color=colour, size=8)
    box, (total_width, total_height) = axes.get_position(), figure.get_size_inches()
    figure.text(0.12 / total_width, (box.y0 + box.y1) / 2, rows, rotation=90, va="center", style="italic")
    figure.text((box.x0 + box.x1) / 2, 0.08 / total_height, columns, ha="center", style="italic")
    if text is None:
        bar = figure.add_axes(
            (box.x1 + 0.2 / total_width, box.y1 - 1.4 / total_height, 0.12 / total_width, 1.4 / total_height)
        )
        figure.colorbar(image, bar, label=value, ticks=limits)
    return figure
