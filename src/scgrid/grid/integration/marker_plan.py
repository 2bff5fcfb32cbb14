"""Plans the marker analysis of each corrected matrix."""

from scgrid.core.errors import InputError
from scgrid.core.gene_names import find_genes
from scgrid.core.types import Cost
from scgrid.grid.integration.corrections import Correction, Corrections
from scgrid.grid.integration.markers import MARKER_CELLS
from scgrid.grid.integration.settings import MarkerSettings
from scgrid.methods.markers.definition import parents_of
from scgrid.methods.markers.files import read_markers
from scgrid.methods.markers.names import Naming, check_name_map
from scgrid.methods.normalisation import gives_log2

MARKERS = f"{__package__}.markers"


class MarkerPlan:
    def __init__(self, corrections: Corrections, settings: MarkerSettings | None, *, paper: bool) -> None:
        self._corrections, self._paper = corrections, paper
        self._settings = settings if corrections.given.shape.populations > 1 else None
        if settings and settings.table and not self._settings:
            raise InputError(f"{settings.table.name} can only be compared with data that has two cell types or more.")
        self._listed = self._listed_genes(settings) if settings else {}

    def tasks(self, correction: Correction) -> list[str]:
        method, given = correction.method, self._corrections.given
        if not (self._settings and correction.kind == "matrix" and method.normalisation.startswith("log")):
            return []
        arguments = {
            "cells": self._corrections.labelled,
            **self._settings.model_dump(include={"min_log_fold_change", "min_share"}),
            "restore_lengths": method.unit_length and not self._paper,
            "log2": gives_log2(method.normalisation, given.scales),
            "listed": self._listed,
        }
        inputs = [correction.task, self._corrections.before(method).task]
        held = min(given.shape.cells, MARKER_CELLS) * correction.columns
        cost, title = Cost(0.1 + 2e-8 * held, 50 + 12e-6 * held), f"markers of {correction.title}"
        return [self._corrections.builder.add_task(MARKERS, title, arguments, inputs=inputs, cost=cost)]

    def _listed_genes(self, settings: MarkerSettings) -> dict[str, list[str]]:
        """The table's expressed markers under the data's labels and gene names."""
        if settings.table is None:
            return {}
        selection, source = self._corrections.selection, settings.table.name
        markers, labels = read_markers(settings.table), selection.sizes("label")
        check_name_map(settings.names, markers, source)
        naming = Naming.resolve(parents_of(markers), settings.names, labels)
        notes = naming.check(labels, source)
        matched = {name: label for name, label in naming.labels.items() if label in labels}
        pairs = [(label, gene) for name, label in matched.items() for gene in markers[name].expressed]
        genes = selection.genes["gene"].to_numpy(object)
        found = find_genes([gene for _, gene in pairs], genes, source=source)
        self._corrections.builder.cases[-1].notes.extend(notes + found.notes)
        listed: dict[str, set[str]] = {}
        for (label, gene), position in zip(pairs, found.positions, strict=True):
            listed.setdefault(label, set()).add(genes[position] if position >= 0 else gene)
        return {label: sorted(names) for label, names in listed.items()}
