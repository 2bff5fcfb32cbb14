"""What a reader must know of a case's annotations and size before trusting its scores."""

from scgrid.core.errors import listing
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.markers import MARKER_CELLS
from scgrid.metrics.diffusion_kbet import TESTED_CELLS
from scgrid.metrics.mixing import SMALLEST_TYPE, confined, crosstab, mixable
from scgrid.numerics.neighbour_search import EXACT_CELLS

CONFOUNDED_SHARE = 0.9


def annotation_notes(known: Annotations) -> list[str]:
    if len(known.batch_names) < 2:
        return [
            f"All cells are of one batch, {listing(known.batch_names)}, so there is nothing to correct. "
            "`integration_score`, `scib_total`, `batch_entropy` and every other metric of mixing are undefined."
        ]
    if known.types is None:
        return [
            "Without two cell types or more in a label column, only the mixing of batches is scored. That cannot "
            "tell a removed batch effect from removed biology: shuffled cells mix best of all. So no method wins."
        ]
    counts = crosstab(known.types, known.batches)
    alone, judged, notes = confined(counts), mixable(counts), []
    is_small = counts.sum(axis=1) < SMALLEST_TYPE
    sizes = counts.sum(axis=0)
    # Beside a handful of other cells, a batch has every type to itself without being confounded.
    confounded = (counts[alone].sum(axis=0) >= CONFOUNDED_SHARE * sizes) & (sizes.sum() - sizes >= SMALLEST_TYPE)
    confounded &= sizes >= SMALLEST_TYPE
    if confounded.any():
        notes.append(
            f"The batches {listing(known.batch_names[confounded])} are confounded with cell types: nearly all their "
            "cells are of types that no other batch has. `integration_score` does not count it as a failure that "
            "they stay apart; `batch_entropy`, `ilisi`, `kbet_overall` and `pcr_comparison` do."
        )
    for chosen, why in ((alone & ~is_small, "nearly all in one batch"), (is_small, f"under {SMALLEST_TYPE} cells")):
        if chosen.any():
            notes.append(f"Mixing is not judged for the cell types {listing(known.type_names[chosen])}: {why}.")
    if counts.sum(axis=1).max() > TESTED_CELLS:
        notes.append(f"scIB's kBET tests a sample of {TESTED_CELLS:,} cells of each type that has more.")
    if not judged.any():
        notes.append("No cell type is shared by two batches in such numbers, so `integration_score` is undefined.")
    return notes


def size_notes(cells: int, umap: int | None) -> list[str]:
    limits = [
        (
            EXACT_CELLS,
            f"Above {EXACT_CELLS:,} cells neighbours are approximate. Leiden, k-means, the silhouettes and the "
            f"batch effect before correction use one sample of about {EXACT_CELLS:,} cells for all methods.",
        ),
        (MARKER_CELLS, f"The markers come from a sample of {MARKER_CELLS:,} cells."),
    ]
    if umap:
        limits.append((umap, f"The UMAPs show one sample of about {umap:,} of the {cells:,} cells."))
    return [note for limit, note in limits if cells > limit]
