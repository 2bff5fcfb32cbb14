"""A trained Garnett classifier: one multinomial model for each type that has subtypes, and its CSV form."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from scgrid.core.errors import InputError, listing
from scgrid.core.settings import InputFile
from scgrid.core.text_table import read_table
from scgrid.core.types import Array, Cells, Matrix
from scgrid.methods.markers.classifier import gene_columns
from scgrid.methods.markers.definition import Parents
from scgrid.methods.markers.files import check_hierarchy
from scgrid.methods.normalisation import scale_cells_to

ROOT, OUTGROUP, INTERCEPT, DEPTH = "root", "Unknown", "(intercept)", "(cell_totals)"
"""The words of a saved model."""


class Choice(NamedTuple):
    codes: Array
    """Each cell's most probable type, the outgroup aside."""
    probabilities: Array
    accepted: Array


@dataclass(frozen=True)
class NodeModel:
    types: list[str]
    columns: Array
    coefficients: Array
    """Genes x classes: the types, and then the outgroup if there is one."""
    intercepts: Array

    def choose(self, values: Matrix, ratio: float) -> Choice:
        """A type is accepted if it is `ratio` times as probable as any other class."""
        logits = values[:, self.columns] @ self.coefficients + self.intercepts
        codes = logits[:, : len(self.types)].argmax(axis=1)
        best = np.arange(len(codes)), codes
        probabilities, top = special.softmax(logits, axis=1)[best], logits[best]
        logits[best] = -np.inf
        return Choice(codes, probabilities, top - logits.max(axis=1) > np.log(ratio))


@dataclass(frozen=True)
class GarnettModel:
    nodes: dict[str | None, NodeModel]
    """By the type that each one divides; None is the top."""
    depth: float
    """The training cells' typical total for each detected gene."""

    def normalised(self, counts: Matrix) -> Matrix:
        return scaled_to(counts, self.depth * median_detected(counts))


def median_detected(counts: Matrix) -> float:
    return max(float(np.median((counts > 0).sum(axis=1))), 1)


def scaled_to(counts: Matrix, total: float) -> Matrix:
    values = counts.copy()
    scale_cells_to(values, total)
    return values


@dataclass(frozen=True)
class SavedModel:
    name: str
    parents: Parents
    tables: dict[str | None, pd.DataFrame]
    """Each node's genes x classes coefficients, with a row for the intercept and the outgroup last."""
    depth: float

    def on_genes_of(self, cells: Cells) -> GarnettModel:
        """A gene that the data lacks counts as 0."""
        genes = [gene for table in self.tables.values() for gene in table.index if gene != INTERCEPT]
        columns = gene_columns(genes, cells, self.name)
        nodes = {}
        for node, table in self.tables.items():
            present = table[table.index.isin(columns)]
            types = [name for name in table.columns if name != OUTGROUP]
            positions = np.array([columns[gene] for gene in present.index], np.int64)
            nodes[node] = NodeModel(types, positions, present.to_numpy(), table.loc[INTERCEPT].to_numpy())
        return GarnettModel(nodes, self.depth)


def read_model(file: InputFile) -> SavedModel:
    name = file.name
    if name.lower().endswith((".rds", ".rdata", ".rda")):
        raise InputError(f"{name} is an R object. Export it as CSV; docs/markers.md has the commands.")
    rows = read_table(file.content, name, ["node", "class", "gene", "coefficient"])
    numbers = pd.to_numeric(rows["coefficient"], errors="coerce").astype(float)
    if len(bad := rows["coefficient"][~np.isfinite(numbers)]):
        raise InputError(f"{name}: the coefficients {listing(bad, 3)} are not numbers with a decimal point.")
    rows["coefficient"], is_depth = numbers, rows["gene"] == DEPTH
    if is_depth.sum() != 1 or (depth := math.fsum(numbers[is_depth])) <= 0:
        raise InputError(f"{name} needs one row with the gene {DEPTH} and the classifier's positive `cell_totals`.")
    rows = rows.loc[~is_depth, ["node", "class", "gene", "coefficient"]]
    if len(bad := rows[rows.duplicated(["node", "class", "gene"]) | (rows == "").any(axis=1)]):
        raise InputError(f"{name}: the row {listing(bad.iloc[0])} repeats another or has an empty value.")
    parents: Parents = {}
    tables = {}
    for written, part in rows.groupby("node", sort=False):
        node = None if written == ROOT else written
        table = part.pivot(index="gene", columns="class", values="coefficient")
        types = [title for title in table.columns if title != OUTGROUP]
        if INTERCEPT not in table.index or table.loc[INTERCEPT].isna().any() or table.shape[1] < 2:
            raise InputError(f"{name}: the node {written!r} needs two or more classes, each with a row {INTERCEPT}.")
        if repeated := parents.keys() & set(types):
            raise InputError(f"{name}: {listing(sorted(repeated))} is a class of more than one node.")
        parents |= dict.fromkeys(types, node)
        tables[node] = table[sorted(table.columns, key=lambda title: title == OUTGROUP)].fillna(0.0)
    if None not in tables:
        raise InputError(f"{name} has no node {ROOT!r}.")
    check_hierarchy(parents, name)
    return SavedModel(name, parents, tables, depth)
