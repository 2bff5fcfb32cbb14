"""Users' annotation columns as text."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from scgrid.core.text_table import NO_VALUE, plain_text

MISSING = frozenset({"", "nan", "NaN", NO_VALUE, "#N/A"})
"""What pandas and spreadsheets write for no value. `NA` and `None` can be names, so they stay."""
MOST_MEASUREMENTS = 10_000
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Columns as categories of text, in which 1.0 is 1. Large columns of measurements are left out."""
    columns = {}
    for name, (_, column) in zip(distinct_names(map(text, table.columns)), table.items(), strict=True):
        try:
            codes, values = pd.factorize(column)
        except TypeError:  # lists or the like, which an AnnData in memory may hold
            codes, values = pd.factorize(column.map(str, na_action="ignore"))
        if not (pd.api.types.is_float_dtype(column) and len(values) > MOST_MEASUREMENTS):
            columns[name] = _categories(codes, [text(value) for value in values])
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)))


def text(value: object) -> str:
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return plain_text(value.decode() if isinstance(value, bytes) else "" if value is None else str(value))


def names_index(values: Iterable[object]) -> pd.Index:
    return pd.Index([text(value) for value in values], dtype=object)


def distinct_names(names: Iterable[str]) -> list[str]:
    """A second column `type` becomes `type (2)`."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _categories(codes: np.ndarray, names: list[str]) -> pd.Categorical:
    if all(name in MISSING or _WHOLE_FLOAT.fullmatch(name) for name in names):
        names = [name.removesuffix(".0") for name in names]
    known = [None if name in MISSING else name for name in names]
    return pd.Categorical(pd.array([*known, None], dtype=object)).take(codes)
