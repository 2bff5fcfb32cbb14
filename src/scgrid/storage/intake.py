"""Checks the values of one or more open files, and writes them to the store as one matrix."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import xxhash
from scipy import sparse

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import date_warning, match_genes
from scgrid.core.hashing import digest
from scgrid.core.types import Array, Matrix, Scale
from scgrid.storage.annotations import as_text, names_index
from scgrid.storage.dataset import DATA, StoredMatrix
from scgrid.storage.matrices import write_sparse
from scgrid.storage.readers.contents import Slot, Source
from scgrid.storage.readers.files import is_store_error
from scgrid.storage.scale import (
    CONVERTED,
    LARGEST_LOG,
    SCALE_NAMES,
    TO_NATURAL_LOG,
    FoundScale,
    ScaleEvidence,
    converted,
)
from scgrid.storage.slots import LOGCOUNTS
from scgrid.storage.store import Store

GENE_NAME = "gene name"


@dataclass
class Part:
    """One file of a data set."""

    name: str
    where: str
    source: Source
    slots: list[str]
    """Those still to try."""
    faults: list[str] = field(default_factory=list)
    """Why better ones were given up."""
    converted_from: FoundScale | None = None

    @property
    def slot(self) -> Slot:
        return self.source.slots[self.slots[0]]


class _UnusableSlot(Exception):
    def __init__(self, part: Part, fault: str) -> None:
        self.part, self.fault = part, f"{part.slots[0]} {fault}"


class _NeedsConverting(Exception):
    """The values must be written again, on a scale that methods take."""


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Libraries raise nearly any error on a damaged file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {where}: {error}") from None
    except (_UnusableSlot, MemoryError):
        raise
    except Exception as error:
        if is_store_error(error) or (isinstance(error, PermissionError) and not error.strerror):
            raise InputError(f"Cannot read {where}: {error}.") from None
        if isinstance(error, OSError) and error.strerror and not isinstance(error, FileNotFoundError):
            raise InputError(f"Cannot read {where}: {error.strerror}.") from error
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise InputError(f"Cannot read {where}: it is truncated, damaged or of another format ({cause}).") from error


def take_in(
    store: Store, parts: list[Part], cells: pd.Index, scale: Scale | None
) -> tuple[StoredMatrix, pd.DataFrame, list[str]]:
    """The stored matrix, the genes' annotations, and notes."""
    while True:
        try:
            genes, columns, notes = _shared_genes(parts)
            matrix, scale_notes = _write(store, parts, columns, cells, genes[GENE_NAME], scale)
            return matrix, genes, scale_notes + notes
        except _NeedsConverting:
            continue
        except _UnusableSlot as unusable:
            part = unusable.part
            part.faults.append(unusable.fault)
            del part.slots[0]
            part.converted_from = None
            if not part.slots:
                raise InputError(
                    f"Cannot use {part.where}: {'; '.join(part.faults)}. "
                    "scgrid needs counts or normalised values, finite and not negative."
                ) from None


def _shared_genes(parts: list[Part]) -> tuple[pd.DataFrame, list[Array | None], list[str]]:
    tables = {}
    for part in parts:
        table = as_text(part.slot.genes).drop(columns=GENE_NAME, errors="ignore")
        table.insert(0, GENE_NAME, pd.Categorical(names_index(part.slot.genes.index)))
        tables[part.name] = table
    genes, *others = tables.values()
    columns: list[Array | None] = [None] * len(parts)
    notes = []
    if any(table[GENE_NAME].tolist() != genes[GENE_NAME].tolist() for table in others):
        match = match_genes(tables)
        columns, notes = list(match.positions.values()), match.notes
        genes = genes.iloc[columns[0]].reset_index(drop=True)
    names = genes[GENE_NAME]
    if len(repeated := names[names.duplicated()].unique()):
        notes.append(f"{len(repeated):,} gene names are repeated, and each column was kept: {listing(repeated)}.")
    return genes, columns, notes + date_warning(names, "the data")


def _checked_blocks(part: Part, evidence: ScaleEvidence) -> Iterator[Matrix]:
    shape, row = (len(part.source.cells), len(part.slot.genes)), 0
    with reading(part.where):
        if (found := tuple(part.slot.values.shape)) != shape:
            raise InputError(f"{part.slots[0]} has the shape {found}, but there are {shape} cells and genes.")
        for given in part.slot.values.blocks():
            with np.errstate(over="ignore"):
                block = sparse.csr_array(given.astype(np.float32, copy=False))
            block.sum_duplicates()
            if part.converted_from:
                block.data = converted(block.data, part.converted_from)
            smallest, largest = block.data.min(initial=1), block.data.max(initial=0)
            if not (smallest >= 0 and largest < np.inf):
                raise _UnusableSlot(part, _fault(block, part, row))
            if smallest == 0:
                block.eliminate_zeros()
            evidence.add(block)
            row += block.shape[0]
            yield block
    if evidence.largest == 0:
        raise _UnusableSlot(part, "holds only zeros")


def _fault(block: Matrix, part: Part, first_row: int) -> str:
    is_finite = np.isfinite(block.data)
    at = np.argmax(block.data < 0) if is_finite.all() else np.argmin(is_finite)
    cell = part.source.cells.index[first_row + np.searchsorted(block.indptr, at, "right") - 1]
    kind = "negative values, as z-scored data does" if is_finite.all() else "NaN or infinite values"
    gene = part.slot.genes.index[block.indices[at]]
    return f"has {kind} (the first is {block.data[at]:.3g}, for cell {str(cell)!r} and gene {str(gene)!r})"


def _scale(parts: list[Part], evidence: list[ScaleEvidence], stated: Scale | None) -> tuple[Scale, list[str]]:
    scales, notes = {}, []
    for part, seen in zip(parts, evidence, strict=True):
        scales[part.name], how = _stated_scale(part, seen, stated) if stated else _found_scale(part, seen)
        notes += _slot_notes(part, scales[part.name], how)
    kinds = set(scales.values())
    if len(kinds) > 1 and kinds != {"counts", "linear"}:
        found = ", ".join(f"{name} is {scale}" for name, scale in scales.items())
        raise InputError(f"The files are on different scales: {found}. Put them on one, or choose a --layer.")
    return kinds.pop() if len(kinds) == 1 else "linear", list(dict.fromkeys(notes))


def _found_scale(part: Part, seen: ScaleEvidence) -> tuple[Scale, str]:
    if part.converted_from:
        scale: Scale = "log" if part.converted_from == "log10" else "counts" if seen.whole else "linear"
        return scale, f"converted from {CONVERTED[part.converted_from]}, as told from the values; --scale overrides it"
    with reading(part.where):
        seen.refuse_mixture()
    found = seen.reading("log2" if part.slots[0] == LOGCOUNTS else "log")
    if found.scale == "log10" or found.scale == "sqrt" or found.scale == "arcsinh":
        part.converted_from = found.scale
        raise _NeedsConverting
    if (found.is_guess or found.scale == "linear") and seen.has_equal_lengths():
        cause = "square roots, or values scaled to unit length (undo that, or state their --scale)"
        raise _UnusableSlot(part, f"has the same sum of squares in every cell, so it holds {cause}")
    if doubt := seen.doubt():
        return found.scale, f"a guess: {doubt}. If they were transformed, give the values from before"
    if found.is_guess:
        return found.scale, (
            f"a guess: the values are fractions up to {seen.largest:.3g}, but do not show whether or to which base "
            "they were logged. Check it, and state it with --scale log, log2 or linear; undo any other transformation"
        )
    return found.scale, "told from the values; --scale overrides it"


def _stated_scale(part: Part, seen: ScaleEvidence, stated: Scale) -> tuple[Scale, str]:
    if stated in TO_NATURAL_LOG and seen.largest > 2 * LARGEST_LOG:
        raise InputError(
            f"Cannot use {part.where}: {part.slots[0]} has values up to {seen.largest:,.0f}, "
            f"so it cannot be on the {stated} scale."
        )
    if stated == "counts" and not seen.whole:
        return stated, "as stated, although it holds fractions"
    found = seen.reading()
    differs = not found.is_guess and found.scale != stated
    return stated, "as stated" + f", although the values look like {found.scale}" * differs


def _slot_notes(part: Part, scale: Scale, how: str) -> list[str]:
    slot, genes = part.slots[0], len(part.slot.genes)
    others = [name for name in part.source.slots if name != slot]
    note = f"The values are those of {slot}, on the {scale} scale ({SCALE_NAMES[scale]}; {how})."
    notes = [note + f" --layer can choose {listing(others)} instead." * bool(others)]
    for name in part.slots[1:]:
        if (more := len(part.source.slots[name].genes)) > genes:
            notes.append(f"{slot} has only {genes:,} genes, and {name} has {more:,}. --layer {name} uses those.")
    return notes + [f"Not used: {fault}." for fault in part.faults]


def _write(
    store: Store,
    parts: list[Part],
    columns: list[Array | None],
    cells: pd.Index,
    genes: pd.Series,
    stated: Scale | None,
) -> tuple[StoredMatrix, list[str]]:
    folder = f"{DATA}/{uuid.uuid4().hex}.zarr"
    values, places = xxhash.xxh3_128(), xxhash.xxh3_128()
    per_cell, per_gene = [], np.zeros(len(genes), np.int64)
    evidence = [ScaleEvidence(len(part.source.cells)) for part in parts]

    def blocks() -> Iterator[Matrix]:
        for part, kept, seen in zip(parts, columns, evidence, strict=True):
            for block in _checked_blocks(part, seen):
                if kept is not None:
                    block = block[:, kept]
                    block.sort_indices()
                values.update(block.data)
                places.update(block.indices.astype(np.int32, copy=False))
                per_cell.append(np.diff(block.indptr).astype(np.int64))
                np.add(per_gene, np.bincount(block.indices, minlength=len(per_gene)), out=per_gene)
                yield block

    published = False
    try:
        write_sparse(store.folder.address(folder), blocks(), len(genes))
        scale, notes = _scale(parts, evidence, stated)
        cell_table = pd.DataFrame({"cell": cells, "detected": np.concatenate(per_cell)})
        gene_table = pd.DataFrame({"gene": genes.to_numpy(object), "detected": per_gene})
        tables = store.put_table(cell_table), store.put_table(gene_table)
        key = digest(values.digest(), places.digest(), tables, scale)
        if existing := StoredMatrix.find(store, key):
            return existing, notes
        matrix = StoredMatrix(key, scale, folder, store.folder.sizes(folder), *tables)
        store.write_json(f"{DATA}/{key}.json", vars(matrix))
        published = True
        return matrix, notes
    finally:
        if not published:
            store.folder.remove(folder)
