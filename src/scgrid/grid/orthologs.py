"""Pairing the genes of different species by the user's table."""

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import SMALLEST_OVERLAP, GeneMatch, find_genes, match_genes
from scgrid.core.settings import InputFile
from scgrid.core.text_table import read_rows


def match_orthologs(sides: dict[str, pd.DataFrame], file: InputFile) -> GeneMatch:
    """As `match_genes`, by the table's one-to-one rows.

    A data set takes the column that is headed by its name, or else the one that holds most of its genes.
    """
    rows = [row for row in read_rows(file.content, file.name) if sum(map(bool, row)) > 1]
    if not rows:
        raise InputError(f"{file.name} needs a column of gene names for each species.")
    table = pd.DataFrame(rows, dtype=object).fillna("")  # a header is one more row that matches no gene
    header = table.iloc[0].tolist()
    columns = {
        name: header.index(name) if name in header else _best_column(table, genes) for name, genes in sides.items()
    }
    used = list(dict.fromkeys(columns.values()))
    if len(used) == 1:
        match = match_genes(sides)
        note = f"{listing(sides)} all fit the column {header[used[0]]!r} of {file.name}, so it was not used."
        return GeneMatch(match.positions, [*match.notes, note])
    pairs = table.loc[(table[used] != "").all(axis=1), used].drop_duplicates()
    ambiguous = np.any([pairs[column].duplicated(keep=False) for column in used], axis=0)
    pairs = pairs[~ambiguous]
    found = pd.DataFrame(
        {name: find_genes(pairs[columns[name]], genes, source=file.name).positions for name, genes in sides.items()}
    )
    found = found[(found >= 0).all(axis=1)]
    found = found[~found.apply(lambda positions: positions.duplicated(keep=False)).any(axis=1)]
    taken = ", ".join(f"{header[column]!r} for {name}" for name, column in columns.items())
    if len(found) < max(1, SMALLEST_OVERLAP * min(len(pairs), *map(len, sides.values()))):
        raise InputError(f"{file.name} pairs only {len(found):,} genes of the data sets, with the columns {taken}.")
    lost = ", ".join(f"{len(genes) - len(found):,} of {name}" for name, genes in sides.items())
    notes = [f"{file.name} pairs {len(found):,} genes, with the columns {taken}. Left out: {lost}."]
    if ambiguous.any():
        notes.append(f"{ambiguous.sum():,} rows of {file.name} are not one-to-one and were not used.")
    found = found.sort_values(next(iter(sides)))
    return GeneMatch({name: found[name].to_numpy() for name in sides}, notes)


def _best_column(table: pd.DataFrame, genes: pd.DataFrame) -> int:
    """By exact spelling, since letter case is what tells a mouse symbol from a human one."""
    names = {name.partition(".")[0] for _, values in genes.items() for name in values.dropna()}
    return int(np.argmax([len(names & set(values)) for _, values in table.items()]))
