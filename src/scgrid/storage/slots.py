"""Which of a file's matrices to use."""

import numpy as np

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.text_table import column_key
from scgrid.core.types import TaskKind
from scgrid.storage.readers.contents import Slot, Source
from scgrid.storage.scale import LARGEST_LOG, is_whole
from scgrid.storage.source import DatasetConfig

LOGCOUNTS = "logcounts"
"""Bioconductor's normalised values. BatchBench corrects these, so integration takes them as they are."""
_PARTIAL_COUNTS = ("spliced", "unspliced", "ambiguous", "spanning", "nascent", "mature", "ms", "mu")
_PLAIN_NAMES = ("x", "counts", "rawcounts", "raw", "umi", "umis")
"""Among equals these go before layers that a tool has made, such as `SCT` or `ambient`."""


def ranked_slots(source: Source, config: DatasetConfig, task: TaskKind | None) -> list[str]:
    """The slots to try, the best first. Counts are best, since every other scale can be made from them."""
    if config.layer:
        name = {".raw": "raw", "raw.X": "raw", ".X": "X"}.get(config.layer, config.layer)
        if name not in source.slots:
            raise InputError(unknown("layer", name, source.slots))
        return [name]
    names = [name for name, slot in source.slots.items() if slot.automatic]
    if not names:
        raise InputError(f"choose one of its matrices with --layer: {listing(source.slots) or 'it has none'}.")
    if len(names) == 1:
        return names
    ranks = {name: _rank(name, source.slots[name], config) for name in names}
    if task == "integrate" and LOGCOUNTS in ranks and config.scale in (None, "log", "log2"):
        ranks[LOGCOUNTS] = -1
    return sorted(names, key=lambda name: (ranks[name], column_key(name) not in _PLAIN_NAMES))


def _rank(name: str, slot: Slot, config: DatasetConfig) -> int:
    if name.lower() in _PARTIAL_COUNTS:
        return 4 + _PARTIAL_COUNTS.index(name.lower())
    values = np.asarray(slot.values.peek(), np.float32)
    largest = values.max(initial=0)
    if not np.isfinite(values).all() or values.min(initial=0) < 0 or largest == 0:
        return 3
    are_counts = largest > 1 and is_whole(values)
    if config.scale not in (None, "counts"):
        fits = not are_counts and (largest > LARGEST_LOG) == (config.scale == "linear")
        return 0 if fits else 1 if config.scale == "linear" and are_counts else 2
    is_named_counts = "count" in name.lower() and not any(word in name.lower() for word in ("log", "norm"))
    return 0 if are_counts else 1 if is_named_counts else 2
