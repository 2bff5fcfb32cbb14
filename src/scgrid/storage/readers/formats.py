"""Which reader opens which file. Readers are imported as needed, since their libraries load slowly."""

from contextlib import ExitStack
from typing import Any

from scgrid.core.errors import InputError, listing
from scgrid.storage.readers import matrix_market
from scgrid.storage.readers.contents import PlainTable, Source
from scgrid.storage.readers.files import File

_HDF5 = (".h5ad", ".h5", ".hdf5", ".loom")
_TEXT = (".csv", ".tsv", ".txt", ".tab", ".dge")
_R = (".rds", ".rda", ".rdata")
_ZARR_MARKS = {"zarr.json", ".zgroup"}
_KNOWN = "scgrid reads h5ad, AnnData zarr, 10x folders and h5, mtx, loom, CSV, TSV, rds and rda."


def resolve(file: File) -> File:
    """The matrix file or zarr store that a folder, such as Cell Ranger's `outs`, stands for."""
    if not file.is_folder():
        return file
    children = file.children()
    if _ZARR_MARKS & {child.name for child in children}:
        return file
    matrices = list(filter(matrix_market.is_matrix_market, children))
    folders = [child for child in children if child.is_folder()]
    filtered = [folder for folder in folders if folder.name == "outs" or "filtered" in folder.name]
    choices = sorted(matrices or filtered or folders, key=lambda choice: choice.name)
    choices = [choice for choice in choices if choice.plain_name.name == "matrix.mtx"][:1] or choices
    if len(choices) != 1:
        found = listing(child.name for child in choices or children) or "nothing"
        raise InputError(
            f"{file} is neither a zarr store nor a folder of one matrix. It holds {found}: name the files."
        )
    return resolve(choices[0])


def parts_of(file: File) -> list[File]:
    """All that is read with a resolved file."""
    others = matrix_market.companions(file) if matrix_market.is_matrix_market(file) else []
    return [file, *filter(None, others)]


def read(file: File, stack: ExitStack, text_columns: set[str]) -> Source | PlainTable:
    """What the stack holds stays open while the values are read."""
    suffix = file.plain_name.suffix.lower()
    if file.is_folder():
        from scgrid.storage.readers import anndata

        return anndata.from_zarr(file, stack)
    if suffix in _HDF5:
        return _read_hdf5(file, stack)
    if suffix in _R:
        from scgrid.storage.readers import r_objects

        return r_objects.read(file, stack)
    if suffix in _TEXT:
        from scgrid.storage.readers import delimited

        return delimited.read(file, stack, text_columns)
    if matrix_market.is_matrix_market(file):
        return matrix_market.read(file, stack)
    raise InputError(f"its ending {suffix!r} is not that of a known format. {_KNOWN}")


def _read_hdf5(file: File, stack: ExitStack) -> Source:
    import h5py

    from scgrid.storage.readers import loom, tenx

    def handle() -> Any:
        is_direct = not isinstance(file.location, str) and file.plain_name.name == file.name
        return file.location if is_direct else stack.enter_context(file.open())

    root = stack.enter_context(h5py.File(handle(), "r"))
    if "obs" in root and "var" in root and "mod" not in root:
        from scgrid.storage.readers import anndata

        return anndata.from_hdf5(root, handle, stack)
    if "row_attrs" in root:
        return loom.from_hdf5(root)
    groups = {name: node for name, node in root.items() if isinstance(node, h5py.Group) and "barcodes" in node}
    if "matrix" in groups and "features" in groups["matrix"]:
        return tenx.from_v3(groups["matrix"])
    if genomes := {name: group for name, group in groups.items() if "gene_names" in group}:
        return tenx.from_v2(genomes, stack)
    raise InputError(f"it is an HDF5 file of another kind, holding {listing(root) or 'nothing'}. {_KNOWN}")
