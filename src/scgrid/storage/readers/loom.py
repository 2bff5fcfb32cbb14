"""Loom files."""

import h5py
import pandas as pd

from scgrid.core.text_table import column_key
from scgrid.storage.annotations import names_index
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import Slot, Source

_CELL_NAMES = ("cellid", "cellname", "cellnames", "obsnames", "barcode", "cell", "index")
_GENE_NAMES = ("gene", "genename", "genenames", "varnames", "symbol", "genesymbol", "accession", "geneid", "index")


def from_hdf5(root: h5py.File) -> Source:
    height, width = root["matrix"].shape
    genes = _attributes(root["row_attrs"], height, _GENE_NAMES)
    matrices = {"X": root["matrix"], **root.get("layers", {})}
    slots = {name: Slot(genes, arrays.dense(matrix, by_column=True)) for name, matrix in matrices.items()}
    return Source(_attributes(root["col_attrs"], width, _CELL_NAMES), slots)


def _attributes(group: h5py.Group, length: int, usual_names: tuple[str, ...]) -> pd.DataFrame:
    columns = {name: node[:] for name, node in group.items() if getattr(node, "shape", None) == (length,)}
    table = pd.DataFrame({name: v for name, v in columns.items() if not v.dtype.names}, index=pd.RangeIndex(length))
    named = [name for usual in usual_names for name in table if column_key(name) == usual]
    named += [name for name in table if table[name].dtype.kind in "OS" and table[name].is_unique]
    return table.drop(columns=named[0]).set_axis(names_index(table[named[0]])) if named else table
