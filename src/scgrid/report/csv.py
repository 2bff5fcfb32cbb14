"""CSV in which users' text stays text."""

import re

import pandas as pd

# Text that a spreadsheet would run gets an apostrophe, as does text that has one, so that it can be undone.
_RISKY = re.compile(r"\s*[=+\-@]|['\t\r\n]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape(value: object) -> object:
    is_risky = isinstance(value, str) and _RISKY.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_risky else value


def to_csv(table: pd.DataFrame) -> bytes:
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    escaped = table.assign(**{name: table[name].astype("category").map(escape, na_action="ignore") for name in text})
    return escaped.rename(columns=escape).to_csv(index=False).encode()
