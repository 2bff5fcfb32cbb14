"""Lines of separated numbers, parsed straight into a sparse matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.jit import kernel

_LF, _CR, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _NINE, _SMALL_E, _BIG_E = b'\n\r "+-09eE'
_MOST_DIGITS = 10**17


@dataclass(frozen=True)
class ParsedLines:
    matrix: Matrix
    """A row for each line."""
    spans: Array
    """Lines x (the text fields, then the whole line) x (start, end), in bytes."""
    faults: Array
    """For each line, its first field that is missing, surplus or no number; else -1."""


def parse_lines(lines: bytes, separator: str, decimal: str, is_text: Array) -> ParsedLines:
    """`lines` must end with a line end. Empty lines are passed over."""
    texts = int(is_text.sum())
    targets = np.where(is_text, -np.cumsum(is_text), np.cumsum(~is_text) - 1).astype(np.int32)
    text = np.frombuffer(lines, np.uint8)
    most = np.count_nonzero(text == _LF) + np.count_nonzero(text == _CR)
    data, indices = np.empty(len(lines) // 2 + 1, np.float32), np.empty(len(lines) // 2 + 1, np.int32)
    pointers, faults = np.zeros(most + 1, np.int32), np.full(most, -1, np.int32)
    spans = np.zeros((most, texts + 1, 2), np.int64)
    count = _parse(text, ord(separator), ord(decimal), targets, data, indices, pointers, spans, faults)
    parts = data[: pointers[count]], indices[: pointers[count]], pointers[: count + 1]
    return ParsedLines(sparse.csr_array(parts, shape=(count, len(targets) - texts)), spans[:count], faults[:count])


@kernel(inline="always")
def _number(text: Array, at: int, decimal: int) -> tuple[float, int]:
    """The value and the position after it; NaN if there is none."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    if text[at] == _MINUS or text[at] == _PLUS:
        at += 1
    mantissa, exponent, digits, in_fraction = 0, 0, 0, 0
    while True:
        if _ZERO <= text[at] <= _NINE:
            digits += 1
            if mantissa < _MOST_DIGITS:
                mantissa = mantissa * 10 + (text[at] - _ZERO)
                exponent -= in_fraction
            else:
                exponent += 1 - in_fraction
        elif text[at] == decimal and not in_fraction:
            in_fraction = 1
        else:
            break
        at += 1
    if text[at] == _SMALL_E or text[at] == _BIG_E:
        direction = -1 if text[at + 1] == _MINUS else 1
        at += 2 if text[at + 1] == _MINUS or text[at + 1] == _PLUS else 1
        power, start = 0, at
        while _ZERO <= text[at] <= _NINE:
            power = min(power * 10 + (text[at] - _ZERO), 10_000)
            at += 1
        digits = digits if at > start else 0
        exponent += direction * power
    if not digits:
        return np.nan, at
    if not (exponent and mantissa):
        return sign * mantissa, at
    return sign * (mantissa * 10.0**exponent if exponent > 0 else mantissa / 10.0**-exponent), at


@kernel()
def _parse(
    text: Array,
    separator: int,
    decimal: int,
    targets: Array,
    data: Array,
    indices: Array,
    pointers: Array,
    spans: Array,
    faults: Array,
) -> int:
    """`targets` gives each field's column, or -1, -2, ... for the text fields."""
    at = line = stored = 0
    while at < len(text):
        if text[at] == _LF or text[at] == _CR:
            at += 1
            continue
        spans[line, -1, 0] = at
        field = 0
        while True:
            # Nearly every field of a count matrix is this one.
            while field < len(targets) and text[at] == _ZERO and text[at + 1] == separator and targets[field] >= 0:
                at += 2
                field += 1
            while text[at] == _SPACE:
                at += 1
            start, quoted = at, text[at] == _QUOTE
            is_number = field < len(targets) and targets[field] >= 0
            value, after = _number(text, at + quoted, decimal) if is_number else (np.nan, at)
            if is_number and not quoted:
                at = after
            while text[at] != _LF and text[at] != _CR and (text[at] != separator or quoted):
                if text[at] == _QUOTE and text[start] == _QUOTE and at > start:
                    quoted = not quoted
                at += 1
            end = at
            while end > start and text[end - 1] == _SPACE:
                end -= 1
            is_faulty = quoted
            if is_number:
                is_faulty = quoted or np.isnan(value) or end != after + (text[start] == _QUOTE)
                if value != 0 and not is_faulty:
                    data[stored], indices[stored] = value, targets[field]
                    stored += 1
            elif field < len(targets):
                spans[line, -1 - targets[field], 0], spans[line, -1 - targets[field], 1] = start, end
            else:
                is_faulty = end > start
            if is_faulty and faults[line] < 0:
                faults[line] = field
            field += 1
            if text[at] != separator:
                break
            at += 1
        if field < len(targets) and faults[line] < 0:
            faults[line] = field
        spans[line, -1, 1] = at
        line += 1
        pointers[line] = stored
    return line
