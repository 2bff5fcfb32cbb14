"""Cell Ranger's h5 files, and the slots of its feature types and genomes."""

from contextlib import ExitStack

import h5py
import numpy as np
import pandas as pd

from scgrid.core.errors import listing
from scgrid.storage.annotations import names_index
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import Slot, Source, Values

EXPRESSION = "Gene Expression"


def from_v3(group: h5py.Group) -> Source:
    fields = {"gene_ids": "id", "feature_types": "feature_type", "genome": "genome"}
    found = group["features"]
    columns = {name: names_index(found[field][:]) for name, field in fields.items() if field in found}
    features = pd.DataFrame(columns).set_axis(names_index(found["name"][:]))
    return by_feature_type(pd.DataFrame(index=names_index(group["barcodes"][:])), features, _values(group))


def from_v2(genomes: dict[str, h5py.Group], stack: ExitStack) -> Source:
    """Several genomes stand side by side, as later versions of Cell Ranger write them."""
    barcodes = [names_index(group["barcodes"][:]) for group in genomes.values()]
    cells = barcodes[0].append([later.difference(barcodes[0]) for later in barcodes[1:]])
    cells = cells.unique() if len(genomes) > 1 else cells
    frames, parts, start = [], [], 0
    for (genome, group), own in zip(genomes.items(), barcodes, strict=True):
        frame = pd.DataFrame({"gene_ids": names_index(group["genes"][:]), "genome": genome})
        frames.append(frame.set_axis(names_index(group["gene_names"][:])))
        rows = cells.get_indexer(own) if len(genomes) > 1 else np.arange(len(own))
        parts.append((_values(group), rows, start + np.arange(len(frame))))
        start += len(frame)
    values = arrays.assembled(parts, (len(cells), start), stack)
    return by_feature_type(pd.DataFrame(index=cells), pd.concat(frames), values)


def by_feature_type(cells: pd.DataFrame, features: pd.DataFrame, values: Values) -> Source:
    """`X` is the gene expression. Each other feature type, and each of several genomes, is a slot to name."""
    kinds = features.get("feature_types", pd.Series(EXPRESSION, features.index)).to_numpy()
    is_gene = kinds == EXPRESSION if EXPRESSION in kinds else np.ones(len(kinds), bool)
    masks, notes = {"X": is_gene}, []
    if others := list(dict.fromkeys(kinds[~is_gene])):
        masks |= {kind: kinds == kind for kind in others}
        notes.append(f"Left out {(~is_gene).sum():,} features that are not genes: {listing(others)}.")
    if "genome" in features and len(genomes := features["genome"][is_gene].unique()) > 1:
        masks |= {genome: is_gene & (features["genome"] == genome).to_numpy() for genome in genomes}
        notes.append(f"The file has the genomes {listing(genomes)}. X holds them all; --layer chooses one.")
    slots = {
        name: Slot(features[mask], arrays.with_columns(values, np.flatnonzero(mask)), automatic=name == "X")
        for name, mask in masks.items()
    }
    return Source(cells, slots, tuple(notes))


def _values(group: h5py.Group) -> Values:
    genes, cells = map(int, group["shape"][:])
    return arrays.compressed(group["data"], group["indices"], group["indptr"], (cells, genes))
