"""Whether the rows of a plain table are cells or genes."""

from contextlib import ExitStack

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.text_table import column_key
from scgrid.storage.labels import LabelTable
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import PlainTable, Slot, Source
from scgrid.storage.readers.names import axis_of_heading, axis_of_names, is_annotation_heading
from scgrid.storage.source import DatasetConfig


def oriented(table: PlainTable, config: DatasetConfig, labels: LabelTable | None, stack: ExitStack) -> Source:
    if config.rows:
        rows_are_cells, reason = (config.rows == "cells") != table.is_transposed, "as stated"
    else:
        rows_are_cells, reason = _judge(table, config, labels)
    note = f"The table's rows are {'cells' if rows_are_cells != table.is_transposed else 'genes'}, {reason}."
    cells, genes = (table.rows, table.columns) if rows_are_cells else (table.columns, table.rows)
    values = table.values if rows_are_cells else arrays.transposed(table.values, stack)
    # A row of cluster numbers among the genes would give the labels away.
    is_gene = np.array([not is_annotation_heading(str(name)) for name in genes.index], bool)
    left_out = [] if is_gene.all() else [f"Left out {listing(genes.index[~is_gene])}: they are annotations, not genes."]
    slot = Slot(genes[is_gene], arrays.with_columns(values, np.flatnonzero(is_gene)))
    return Source(cells, {"X": slot}, (*table.notes, note, *left_out))


def _judge(table: PlainTable, config: DatasetConfig, labels: LabelTable | None) -> tuple[bool, str]:
    axes = table.rows.index, table.columns.index
    names = [[] if isinstance(axis, pd.RangeIndex) else list(axis) for axis in axes]
    if labels:
        in_rows, in_columns = (labels.known_ids(axis) for axis in names)
        if max(in_rows, in_columns) > 2 * min(in_rows, in_columns):
            return in_rows > in_columns, "going by the labels' cell IDs"
    roles = {column_key(name) for name in (config.label, config.batch, config.group) if name}
    if roles & set(map(column_key, table.rows.columns)):
        return True, "since they have the annotations"
    of_rows, of_columns = map(axis_of_names, names)
    if of_rows != of_columns:
        return of_rows == "cells" or of_columns == "genes", "going by their names"
    if labels:
        fits_rows, fits_columns = (labels.may_have(len(axis)) for axis in axes)
        if fits_rows != fits_columns:
            return fits_rows, "going by the number of labels"
    if heading := axis_of_heading(str(axes[0].name)):
        return heading == "cells", f"going by the heading {axes[0].name!r}"
    if table.is_transposed:
        return True, "as is usual in R"
    sides = [
        f"{len(axis):,} {side} ({listing(axis[:3])})" for side, axis in zip(("rows", "columns"), axes, strict=True)
    ]
    counted = f", and {labels.name} has {labels.length:,} labels" if labels else ""
    raise InputError(
        f"it has {' and '.join(sides)}{counted}. Whether its rows are cells or genes does not show: "
        "pass --rows cells or --rows genes."
    )
