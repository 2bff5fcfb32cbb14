"""Garnett's marker file: `>Name` opens a type, and `keyword: values` lines follow."""

import math
import re

from scgrid.core.errors import InputError, unknown
from scgrid.methods.markers.definition import Bound, CellType, Markers

_BOUND_FORMS = {"expressed above": "GENE 2", "expressed below": "GENE 2", "expressed between": "GENE 2 5"}
_KEYWORDS = ("expressed", "not expressed", *_BOUND_FORMS, "subtype of", "references")


def is_garnett_text(text: str) -> bool:
    return any(line.lstrip().startswith(">") for line in text.splitlines())


def parse_garnett_text(text: str, name: str) -> Markers:
    markers: Markers = {}
    current = None
    for number, line in _statements(text):
        try:
            if line.startswith(">"):
                title = line[1:].strip()
                if not title or title in markers:
                    raise ValueError(f"the type {title!r} is defined twice" if title else "`>` needs a name after it")
                current = markers[title] = CellType()
            elif current is None:
                raise ValueError(f"{line!r} stands before the first `>Name`. Start a comment with `#`")
            else:
                _add_rule(current, line)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}.") from None
    return markers


def _statements(text: str) -> list[tuple[int, str]]:
    """Lines without comments. A list that ends in a comma goes on in the next line."""
    statements: list[tuple[int, str]] = []
    for number, raw in enumerate(text.splitlines(), 1):
        line = " ".join(raw.partition("#")[0].split())
        opens = line.startswith(">") or re.match(r"[^,:]*:(?!//)", line)
        if statements and statements[-1][1].endswith(",") and not opens:
            statements[-1] = statements[-1][0], statements[-1][1] + line
        elif line:
            statements.append((number, line))
    return statements


def _add_rule(kind: CellType, line: str) -> None:
    written, colon, rest = line.partition(":")
    keyword = written.strip().casefold()
    values = [value for part in rest.split(",") if (value := part.strip())]
    if not colon:
        raise ValueError(f"{line!r} is neither `>Name` nor `keyword: values`")
    if keyword not in _KEYWORDS:
        raise ValueError(f"{unknown('keyword', written, _KEYWORDS)} Rules on cell metadata are not supported")
    if keyword == "subtype of":
        if kind.parent is not None:
            raise ValueError("a type can have only one `subtype of`")
        kind.parent = rest.strip()
    elif keyword in _BOUND_FORMS:
        kind.bounds += [_bound(keyword, value) for value in values]
    elif keyword != "references":
        (kind.expressed if keyword == "expressed" else kind.not_expressed).extend(values)


def _bound(keyword: str, value: str) -> Bound:
    gene, *numbers = value.split()
    form = _BOUND_FORMS[keyword]
    if len(numbers) != form.count(" ") or not all(re.fullmatch(r"\d*\.?\d+", number) for number in numbers):
        raise ValueError(f"write `{keyword}: {form}`, not {value!r}")
    low = -math.inf if keyword == "expressed below" else float(numbers[0])
    high = math.inf if keyword == "expressed above" else float(numbers[-1])
    if low >= high:
        raise ValueError(f"no count lies between the two numbers of {value!r}")
    return Bound(gene, low, high)
