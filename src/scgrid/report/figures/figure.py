"""A figure before it is drawn."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    chart: str
    """A module of `report.charts`."""
    table: pd.DataFrame
    """All that it shows; saved beside it."""
    options: dict[str, Any] = field(default_factory=dict)


def heatmap(title: str, caption: str, table: pd.DataFrame, rows: str, columns: str, value: str, **more: Any) -> Figure:
    return Figure(title, caption, "heatmap", table, {"rows": rows, "columns": columns, "value": value} | more)


def series(title: str, caption: str, table: pd.DataFrame, *pairs: tuple[str, str], **more: Any) -> Figure:
    return Figure(title, caption, "series", table, {"pairs": pairs} | more)


def present(table: pd.DataFrame, *columns: str) -> list[str]:
    """Those of the columns that have a value."""
    return [name for name in columns if name in table and table[name].notna().any()]
