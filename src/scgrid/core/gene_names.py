"""Matching genes by name, between data sets or against a list such as markers."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.types import Array

SMALLEST_OVERLAP = 0.1
"""Of the shorter list. Below it the names are surely of different kinds or species."""

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"X?\d\d?[-. ]{_MONTH}([-. ]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d{{2,4}}",
    re.IGNORECASE,
)
_ENSEMBL = re.compile(r"(ENS[A-Z]*G\d{6,})(\.\d+)?", re.IGNORECASE)
_DECORATION = re.compile(r"^x(?=\d)")
_PUNCTUATION = re.compile(r"\W|_")

Names: TypeAlias = Sequence[str] | Array | pd.Series | pd.Index


@dataclass(frozen=True)
class GeneMatch:
    positions: dict[str, Array]
    """For each side, where the shared genes are in it. All are in the first side's order."""
    notes: list[str]
    """Genes kept and lost, and how they were matched, for the report."""


@dataclass(frozen=True)
class FoundGenes:
    positions: Array
    """For each wanted name, its position among the genes, or -1."""
    notes: list[str]


def match_genes(sides: Mapping[str, Names | pd.DataFrame]) -> GeneMatch:
    """The genes that all data sets share. A side is its names, or a table of its names and further ID columns.

    Repeated names are left out, also where a suffix has made them unique. A tiny overlap is refused.
    """
    (first, ours), *others = ((side, _name_columns(genes)) for side, genes in sides.items())
    sizes = {side: len(genes) for side, genes in sides.items()}
    partners, notes = {first: np.arange(sizes[first])}, []
    for other, theirs in others:
        partners[other], how = _best_pairing(first, ours, other, theirs)
        notes += how
    shared = np.all([partner >= 0 for partner in partners.values()], axis=0)
    kept = int(shared.sum())
    if kept < max(1, SMALLEST_OVERLAP * min(sizes.values())):
        examples = "; ".join(f"{side} has {listing(_first_column(genes), 4)}" for side, genes in sides.items())
        raise InputError(
            f"The data sets share only {kept:,} genes: {examples}. Give them the same kind of gene names, "
            "or a gene column with the other's kind."
        )
    if others:
        lost = ", ".join(f"{size - kept:,} of {side}" for side, size in sizes.items())
        notes.insert(0, f"{kept:,} genes are shared. Left out: {lost}.")
    return GeneMatch({side: partner[shared] for side, partner in partners.items()}, notes)


def find_genes(wanted: Names, genes: Names | pd.DataFrame, *, source: str = "the list") -> FoundGenes:
    """Look names up among a data set's genes. `source` names the list in messages. A tiny overlap is refused."""
    codes, unique = pd.factorize(np.asarray(wanted, dtype=object))
    names = [str(name) for name in unique]
    columns = _name_columns(genes)
    found = {column: _pair(names, values, many_to_one=True) for column, values in columns.items()}
    column = max(found, key=lambda name: (found[name] >= 0).sum())
    positions, values = found[column], columns[column]
    missing = [name for name, position in zip(names, positions, strict=True) if position < 0]
    if len(names) - len(missing) < max(1, SMALLEST_OVERLAP * min(len(names), len(values))):
        raise InputError(
            f"Only {len(names) - len(missing):,} of the {len(names):,} genes of {source} are in the data. "
            f"It has {listing(names, 4)}; the data has {listing(_first_column(genes), 4)}."
        )
    notes = [f"The genes of {source} were matched on the gene column {column!r}."] if column else []
    if missing:
        notes.append(
            f"{len(missing):,} of the {len(names):,} genes of {source} are not in the data, or are there "
            f"more than once: {listing(missing)}."
        )
    notes += _respelled(names, values, positions) + date_warning(names, source)
    return FoundGenes(positions[codes], notes)


def date_warning(names: Iterable[str], source: str) -> list[str]:
    """A note on names such as `1-Mar`, if there are any. It could be MARCH1 or MARC1, so none is repaired."""
    dates = [name for name in names if _DATE.fullmatch(name)]
    note = f"Gene names in {source} look like dates, as a spreadsheet writes them: {listing(dates)}."
    return [f"{note} They were left as they are."] if dates else []


def kind_of_names(names: Names) -> str:
    texts = [str(name) for name in names]
    if are_positions(texts):
        return "positions, not names"
    if 2 * sum(bool(_ENSEMBL.fullmatch(name)) for name in texts) > len(texts):
        return "Ensembl IDs"
    if 2 * sum(map(str.isdigit, texts)) > len(texts):
        return "numeric IDs"
    return "symbols in capitals" if 2 * sum(map(str.isupper, texts)) > len(texts) else "symbols in mixed case"


def loose_name(name: str) -> str:
    """The same whatever the letter case, an Ensembl version, or R's rewriting (`HLA.DRA`, `X7SK`)."""
    if ensembl := _ENSEMBL.fullmatch(name):
        name = ensembl[1]
    return _PUNCTUATION.sub(".", _DECORATION.sub("", name.strip().casefold()))


def _best_pairing(
    first: str, ours: dict[str, list[str]], other: str, theirs: dict[str, list[str]]
) -> tuple[Array, list[str]]:
    left, right = ({column: _without_repeats(names) for column, names in side.items()} for side in (ours, theirs))
    pairings = {(a, b): _pair(left[a], right[b]) for a, b in product(left, right)}
    a, b = max(pairings, key=lambda columns: (pairings[columns] >= 0).sum())
    notes = []
    for side, column, given, usable in ((first, a, ours[a], left[a]), (other, b, theirs[b], right[b])):
        if column:
            notes.append(f"The genes of {side} were matched on its gene column {column!r}.")
        if repeats := [name for name, kept in zip(given, usable, strict=True) if name and not kept]:
            notes.append(f"{len(repeats):,} genes of {side} with repeated names were left out: {listing(repeats)}.")
    return pairings[a, b], notes + _respelled(left[a], right[b], pairings[a, b])


def _pair(ours: list[str], theirs: list[str], *, many_to_one: bool = False) -> Array:
    """For each of our names, its position in theirs or -1: exact matches first, then unambiguous loose ones."""
    exact = _unique_positions(enumerate(theirs))
    partners = np.array([exact.get(name, -1) for name in ours], dtype=np.int64)
    taken = set() if many_to_one else set(partners.tolist())
    loose = _unique_positions((at, loose_name(name)) for at, name in enumerate(theirs) if at not in taken)
    open_keys = {at: loose_name(ours[at]) for at in np.flatnonzero(partners < 0).tolist()}
    claims = Counter(open_keys.values())
    for at, key in open_keys.items():
        if many_to_one or claims[key] == 1:
            partners[at] = loose.get(key, -1)
    return partners


def _unique_positions(names: Iterable[tuple[int, str]]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for at, name in names:
        positions[name] = -1 if name in positions or not name else at
    return positions


def _without_repeats(names: list[str]) -> list[str]:
    """Repeats become empty. scanpy and R turn `B, B` into `B, B-1` and `B, B.1`, in an order that means nothing."""
    counts = Counter(names)
    repeated = {name for name, count in counts.items() if count > 1}
    for name in names:
        if name.endswith(("-1", ".1")) and name[:-2] in counts:
            repeated.add(name[:-2])
            number = 1
            while (suffixed := f"{name[:-1]}{number}") in counts:
                repeated.add(suffixed)
                number += 1
    return ["" if name in repeated else name for name in names]


def _respelled(ours: list[str], theirs: list[str], partners: Array) -> list[str]:
    pairs = [(name, theirs[at]) for name, at in zip(ours, partners, strict=True) if at >= 0 and name != theirs[at]]
    if not pairs:
        return []
    example = f"{pairs[0][0]!r} and {pairs[0][1]!r}"
    return [f"{len(pairs):,} genes were matched apart from letter case, punctuation or version, such as {example}."]


def _first_column(genes: Names | pd.DataFrame) -> list[str]:
    return _texts(genes.iloc[:, 0] if isinstance(genes, pd.DataFrame) else genes)


def _name_columns(genes: Names | pd.DataFrame) -> dict[str, list[str]]:
    """The names under the key "", and the other columns that could identify genes."""
    names = _first_column(genes)
    columns = {"": [""] * len(names) if are_positions(names) else names}
    if isinstance(genes, pd.DataFrame):
        for column, values in genes.iloc[:, 1:].items():
            texts = _texts(values)
            distinct = set(texts)
            # Statistics such as a gene's total count would pair genes by chance.
            is_number = pd.to_numeric(pd.Series(list(distinct)), errors="coerce").notna().mean() > 0.5
            if 2 * len(distinct) > len(texts) and (not is_number or "entrez" in str(column).lower()):
                columns[str(column)] = texts
    return columns


def _texts(values: Names) -> list[str]:
    return ["" if pd.isna(value) else str(value) for value in np.asarray(values, dtype=object)]


def are_positions(names: Sequence[str]) -> bool:
    """Whether they only count up from 0 or 1."""
    return len(names) > 1 and any(all(name == str(at) for at, name in enumerate(names, start)) for start in (0, 1))
