"""The task that sets the properties of each population's markers beside the F1 that a method reached with them."""

from collections import defaultdict

import numpy as np
import pandas as pd

from scgrid.core.gene_names import find_genes
from scgrid.core.settings import InputFile
from scgrid.grid.execution.context import TaskContext
from scgrid.methods.markers.definition import parents_of
from scgrid.methods.markers.files import read_markers
from scgrid.methods.markers.names import Naming
from scgrid.metrics.difficulty import beta_scores
from scgrid.storage.selection import Selection

MEASURES = ["markers", "mean", "dropout", "beta"]
FEWEST_POPULATIONS = 3
"""Two points always lie on a line."""


def run(context: TaskContext, cells: str, file: dict[str, str], names: dict[str, str]) -> None:
    profiles, scored = context.inputs
    populations = profiles.tables["complexity"]["population"]
    means, shares = (context.read_matrix(profiles, name) for name in ("means", "shares"))
    genes = Selection.load(context.store, cells).genes["gene"]
    rows = []
    for population, columns in _marker_columns(InputFile.model_validate(file), names, populations, genes).items():
        own = populations.index(population), columns
        beta = beta_scores(shares[:, columns]).mean()
        rows.append((population, len(columns), means[own].mean(), 1 - shares[own].mean(), beta))
    scores = pd.DataFrame(scored.tables.get("populations", {}), columns=["population", "f1", "f1_labelled"])
    table = pd.DataFrame(rows, columns=["population", *MEASURES]).merge(scores, on="population")
    context.add_table("marker_quality", table)
    if len(table) >= FEWEST_POPULATIONS:
        correlations = table[[*MEASURES, "f1_labelled"]].corr()["f1_labelled"][MEASURES]
        context.add_table("marker_correlations", correlations.rename_axis("measure").reset_index(name="correlation"))


def _marker_columns(
    file: InputFile, names: dict[str, str], populations: list[str], genes: pd.Series
) -> dict[str, list[int]]:
    """The positions of each population's expressed markers, where it has any in the data."""
    markers = read_markers(file)
    labels = Naming.resolve(parents_of(markers), names, populations).labels
    listed = [(labels.get(name), gene) for name, kind in markers.items() for gene in kind.expressed]
    if not listed:
        return {}
    positions = find_genes([gene for _, gene in listed], genes, source=file.name).positions
    found = defaultdict(list)
    for (label, _), position in zip(listed, positions, strict=True):
        if label in populations and position >= 0:
            found[label].append(position)
    return {label: np.unique(columns).tolist() for label, columns in found.items()}
