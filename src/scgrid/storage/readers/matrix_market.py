"""Matrix Market files, with the lists of cells and genes beside them, as in a 10x folder."""

import io
import re
from contextlib import ExitStack
from typing import IO

import pandas as pd
from scipy.io import mmread

from scgrid.core.errors import InputError, listing
from scgrid.core.text_table import as_frame, read_rows
from scgrid.storage.annotations import distinct_names, names_index
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import PlainTable, Source, Values, unnamed
from scgrid.storage.readers.files import File, line_blocks
from scgrid.storage.readers.names import is_heading
from scgrid.storage.readers.spool import Spool
from scgrid.storage.readers.tenx import by_feature_type

_LIST = r"(?P<prefix>.*?)[._-]?({})\.(tsv|txt|csv)"
_CELLS = re.compile(_LIST.format("barcodes|cells|cell_?names|cell_metadata"), re.IGNORECASE)
_GENES = re.compile(_LIST.format("features|(all_)?genes|gene_?names"), re.IGNORECASE)
_SYMBOLS = re.compile("symbol|name", re.IGNORECASE)


def is_matrix_market(file: File) -> bool:
    return file.plain_name.suffix.lower() == ".mtx"


def companions(matrix: File) -> list[File | None]:
    """Its lists of cells and of genes. GEO gives the three files of a sample one prefix."""
    files = matrix.parent.children()
    alone = sum(map(is_matrix_market, files)) == 1
    found = []
    for pattern in (_CELLS, _GENES):
        prefixes = {file: match["prefix"] for file in files if (match := pattern.fullmatch(file.plain_name.name))}
        fitting = [file for file, prefix in prefixes.items() if re.match(rf"{re.escape(prefix)}[._-]", matrix.name)]
        fitting = fitting or [file for file, prefix in prefixes.items() if not prefix or (alone and len(prefixes) == 1)]
        found.append(max(fitting, key=lambda file: len(prefixes[file]), default=None))
    return found


def read(matrix: File, stack: ExitStack) -> Source | PlainTable:
    cell_list, gene_list = companions(matrix)
    if not (cell_list or gene_list):
        values = _values(matrix, stack, flip=False)
        return PlainTable(unnamed(values.shape[0]), unnamed(values.shape[1]), values)
    if not (cell_list and gene_list):
        raise InputError(f"there is no {'features' if cell_list else 'barcodes'}.tsv beside {matrix.name}.")
    cells, genes = _names(cell_list, ()), _names(gene_list, ("gene_ids", "symbol", "feature_types"))
    with matrix.open() as stream:
        shape = _header(stream)[1][:2]
    if shape not in ([len(genes), len(cells)], [len(cells), len(genes)]):
        raise InputError(
            f"{matrix.name} is {shape[0]:,} x {shape[1]:,}, but {gene_list.name} names {len(genes):,} genes "
            f"and {cell_list.name} {len(cells):,} cells."
        )
    return by_feature_type(cells, genes, _values(matrix, stack, flip=shape[0] == len(genes)))


def _names(file: File, usual_columns: tuple[str, ...]) -> pd.DataFrame:
    rows = read_rows(file.read(), file.plain_name.name)
    width = max(map(len, rows), default=1)
    if rows and is_heading(rows[0][0]):
        header = [""] * (width - len(rows[0])) + rows.pop(0)
    else:
        header = [*usual_columns, *(f"column {number + 1}" for number in range(len(usual_columns), width))][:width]
    table = as_frame(distinct_names(header), rows, file.name)
    index = next((name for name in table if usual_columns and _SYMBOLS.search(name)), table.columns[0])
    return table.drop(columns=index).set_axis(names_index(table[index]))


def _header(stream: IO[bytes]) -> tuple[list[bytes], list[int]]:
    """The banner's words and the sizes."""
    banner = stream.readline().lower().split()
    if banner[:1] != [b"%%matrixmarket"]:
        raise InputError("it does not start with %%MatrixMarket.")
    sizes = next((line for line in stream if line.strip() and not line.startswith(b"%")), b"").split()
    if len(sizes) < 2:
        raise InputError(f"its header is cut short: the sizes are {listing(sizes) or 'missing'}.")
    return banner, [int(size) for size in sizes]


def _values(matrix: File, stack: ExitStack, *, flip: bool) -> Values:
    with matrix.open() as stream:
        banner, (height, width, *promised) = _header(stream)
        if banner[2:] not in ([b"coordinate", b"real", b"general"], [b"coordinate", b"integer", b"general"]):
            whole = mmread(io.BytesIO(matrix.read()), spmatrix=False)
            return arrays.in_memory(whole.T if flip else whole)
        spool, found = Spool(stack), 0
        for lines in filter(None, map(bytes.strip, line_blocks(stream))):
            # SciPy reads only whole files, so each block becomes one.
            found += (count := lines.count(b"\n") + 1)
            header = f"%%MatrixMarket matrix coordinate real general\n{height} {width} {count}\n".encode()
            block = mmread(io.BytesIO(header + lines + b"\n"), spmatrix=False)
            spool.add(block.T if flip else block)
    if [found] != promised:
        raise InputError(
            f"it is truncated or damaged: it has {found:,} values, and its header says {listing(promised)}."
        )
    return spool.values((width, height) if flip else (height, width))
