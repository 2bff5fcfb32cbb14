"""Users' annotation columns as text."""

import pandas as pd


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every column as categories of text. Empty values are missing, and 1.0 is written as 1."""
    return pd.DataFrame({str(name): _text_categories(column) for name, column in table.items()})


def _text_categories(column: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(column)
    names = [_text(value) or None for value in values]
    return pd.Categorical(pd.array([*names, None], dtype=object)).take(codes)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()
