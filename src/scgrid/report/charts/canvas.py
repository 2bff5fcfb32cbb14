"""What all charts share: style, colours, labels, and a layout in inches.

Margins come from measured label widths, because matplotlib's own layout engines draw everything twice.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import cycle, islice
from typing import Any
from warnings import catch_warnings

import pandas as pd
from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

POINTS, LINE, LONGEST_LABEL = 9, 0.19, 48
# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
GREY = "#888888"
MARKERS = "osD^vP"
STYLE = {name: value for name, value in rcParamsDefault.items() if name != "backend"} | {
    "font.size": POINTS,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.titlesize": POINTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a label may hold dollar signs
    "text.hinting": "none",
    "svg.fonttype": "none",
    "svg.hashsalt": "scgrid",
    "savefig.dpi": 130,
}


def render(chart: str, table: pd.DataFrame, options: dict[str, Any]) -> dict[str, bytes]:
    """The chart as `svg` and `png`."""
    files = {}
    with rc_context(STYLE), catch_warnings(action="ignore", category=UserWarning):  # type: ignore[arg-type]
        figure = import_module(f"{__package__}.{chart}").draw(table, **options)
        extras: dict[str, Any] = {"svg": {"metadata": {"Date": None}}, "png": {"pil_kwargs": {"compress_level": 2}}}
        for kind, extra in extras.items():
            figure.savefig(buffer := io.BytesIO(), format=kind, **extra)
            files[kind] = buffer.getvalue()
    return files


def short(names: Iterable[object], limit: int = LONGEST_LABEL) -> list[str]:
    """Long names lose the words that they share, and then their middle. The figure's table has them whole."""
    texts = ["".join(letter if letter.isprintable() else " " for letter in str(name)) for name in names]
    words = [re.findall(r"[^ ,()]+[ ,()]*", text) for text in texts]
    holders = Counter(word for own in words for word in set(own))
    labels = []
    for text, own in zip(texts, words, strict=True):
        for word in sorted((word for word in own[1:] if holders[word] > 1), key=holders.__getitem__, reverse=True):
            if len(text) > limit:
                text = text.replace(word, "…", 1).replace("……", "…")
        labels.append(text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}")
    # Where that has merged two names, room is worth less than telling them apart.
    return labels if len(set(labels)) == len(set(texts)) else short(texts, 2 * limit)


def inches(labels: Iterable[str]) -> float:
    """The width of the widest label."""
    font, longest = FontProperties(size=POINTS), sorted(labels, key=len)[-4:]
    return max((text_to_path.get_text_width_height_descent(text, font, False)[0] for text in longest), default=0) / 66


def panels(
    count: int,
    width: float,
    height: float,
    *,
    columns: int = 4,
    left: float = 0.7,
    right: float = 0.2,
    bottom: float = 0.55,
    gap: float = 0.7,
    at_least: float = 0,
) -> tuple[Figure, list[Axes]]:
    """A grid of axes of this size each, in a figure of at least the height `at_least`."""
    columns = min(columns, count)
    rows, step = -(-count // columns), height + bottom + 0.3
    size = left + columns * (width + gap) - gap + right, max(rows * step, at_least)
    figure, axes = Figure(figsize=size), []
    for number in range(count):
        row, column = divmod(number, columns)
        x, y = left + column * (width + gap), size[1] - (row + 1) * step + bottom
        axes.append(figure.add_axes((x / size[0], y / size[1], width / size[0], height / size[1])))
    return figure, axes


def styles(count: int) -> list[dict[str, Any]]:
    """Colour and marker together, so that up to 42 series differ."""
    pairs = zip(cycle(COLOURS), cycle(MARKERS), strict=False)
    return [{"color": colour, "marker": marker} for colour, marker in islice(pairs, count)]


def legend_room(labels: Sequence[str]) -> dict[str, Any]:
    """The arguments of `panels` that leave room for `add_legend`."""
    return {"right": inches(labels) + 0.9, "at_least": LINE * len(labels) + 0.4}


def add_legend(figure: Figure, labels: Sequence[str], looks: Sequence[dict[str, Any]]) -> None:
    handles = [Line2D([], [], linestyle="", markersize=5, **look) for look in looks]
    figure.legend(handles, labels, loc="upper right", frameon=False, borderaxespad=1, handletextpad=0.2)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Row names from the top. Plain texts are several times quicker than ticks."""
    axes.set(yticks=[], ylim=(len(labels) - 0.5, -0.5))
    for row, label in enumerate(labels):
        axes.text(-0.012, row, label, ha="right", va="center", transform=axes.get_yaxis_transform())
