from collections import Counter
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from scgrid.core.errors import Skip, listing
from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._batches import batch_rows
from scgrid.numerics.annoy_search import annoy_neighbours
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.scaling import unit_cells

Alignment: TypeAlias = tuple[int, int]
Matches: TypeAlias = dict[Alignment, Array]
"""For each ordered pair of batches, two rows: the matched cells of the first and those of the second."""

MOST_ALIGNMENTS = 3
"""An alignment is passed over once both its batches have come up more often."""


class Scanorama(Corrector):
    """Panoramic stitching of batches by mutual nearest neighbours.

    The library reduces the data, matches the cells and ranks the alignments. The stitching is an exact faster
    form of the library's, which keeps dense values in sparse matrices and repeats a cell for each of its matches.
    """

    citation = "Hie et al. 2019, Nat Biotechnol 37:685"
    implementation = "library"
    deviations = (
        "The library matches the cells. The stitching is scgrid's, with the library's result in less time.",
        "Where the library would leave batches unaligned without a word, the method is skipped.",
    )
    libraries = ("scanorama", "annoy")
    output = "matrix"
    unit_length = True
    smallest_batch = 20

    k: PositiveInt = 20
    pcs: PositiveInt = 100
    sigma: PositiveFloat = 15.0
    alpha: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """Two batches are aligned if more than this share of either one's cells are matched."""
    search: Literal["annoy", "exact"] = "annoy"

    def fewest_cells(self) -> int:
        return self.k

    def estimate(self, shape: Shape) -> Cost:
        seconds = shape.cells * (3e-4 + 1e-5 * len(shape.batch_sizes)) + 3.5e-11 * shape.cells**2 * shape.genes
        if self.search == "exact":
            seconds += 3e-8 * shape.cells**2
        return Cost(seconds, 200 + shape.cells * (16e-6 * shape.genes + 4e-4 * self.k))

    def correct(self, cells: Cells) -> Matrix:
        batches = dict(sorted(batch_rows(cells).items(), key=lambda batch: -len(batch[1])))
        members = list(batches.values())
        alignments, matches = self._align(cells, members)
        self._require_one_panorama(np.array(list(batches), object), alignments)
        values = dense(unit_cells(cells.matrix))
        panoramas, seen = [{batch} for batch in range(len(members))], Counter[int]()
        for moving, fixed in alignments:
            seen.update((moving, fixed))
            if min(seen[moving], seen[fixed]) > MOST_ALIGNMENTS:
                continue
            if len(panoramas[fixed]) == 1:
                moving, fixed = fixed, moving
            # A batch on its own is drawn to the whole panorama; a panorama moves by this alignment's matches alone.
            towards = panoramas[fixed] if len(panoramas[moving]) == 1 else {fixed}
            pairs = np.hstack([matches[moving, batch] for batch in sorted(towards) if (moving, batch) in matches])
            self._move(values, np.concatenate([members[batch] for batch in sorted(panoramas[moving])]), *pairs)
            joined = panoramas[moving] | panoramas[fixed]
            panoramas = [joined if batch in joined else panorama for batch, panorama in enumerate(panoramas)]
        return values

    def _align(self, cells: Cells, members: list[Array]) -> tuple[list[Alignment], Matches]:
        """The pairs of batches to align, best first, and the matches as rows of the whole data set."""
        import scanorama

        # Its randomised PCA depends on the order of the genes, which the library's own entry points sort by name.
        by_name = sparse.csr_matrix(cells.matrix[:, np.argsort(cells.genes, kind="stable")])
        np.random.seed(self.seed)  # noqa: NPY002 (the library draws from the global generator)
        reduced = scanorama.process_data([by_name[rows] for rows in members], None, dimred=self.pcs)[0]
        if self.search == "annoy":  # the library does not count what annoy returns
            sample = np.vstack([batch[:200] for batch in reduced])
            annoy_neighbours(sample, min(self.k, len(sample)), sample[:20], "manhattan")
        approximate = self.search == "annoy"
        alignments, found = scanorama.find_alignments(reduced, self.k, approximate, verbose=0, alpha=self.alpha)
        matches: Matches = {}
        for (first, second), pairs in found.items():
            left, right = np.array(list(pairs), np.int64).reshape(-1, 2).T
            matches[first, second] = np.array([members[first][left], members[second][right]])
            matches[second, first] = matches[first, second][::-1]
        return alignments, matches

    def _require_one_panorama(self, names: Array, alignments: list[Alignment]) -> None:
        linked = np.zeros((len(names), len(names)), bool)
        for pair in alignments:
            linked[pair] = True
        panoramas = connected_components(linked, directed=False)[1]
        apart = panoramas != np.bincount(panoramas).argmax()
        if apart.any():
            raise Skip(
                f"Scanorama would not align {listing(names[apart])} with the other batches: at most "
                f"{100 * self.alpha:g}% of the cells match (`alpha`)"
            )

    def _move(self, values: Array, rows: Array, sources: Array, targets: Array) -> None:
        """Add to the rows the Gaussian-weighted mean of the vectors from `sources` to `targets`."""
        matched, positions, counts = np.unique(sources, return_inverse=True, return_counts=True)
        entries = (np.ones(len(targets), np.float32), (positions, targets))
        points, counts = values[matched], counts.astype(np.float32)
        sums = sparse.csr_array(entries, shape=(len(matched), len(values))) @ values - counts[:, None] * points
        half_norms = np.einsum("ij,ij->i", points, points) / 2
        for part in row_slices(len(rows), max(points.shape)):
            weights = softmax(self.sigma * (values[rows[part]] @ points.T - half_norms), axis=1)
            values[rows[part]] += (weights @ sums) / (weights @ counts)[:, None]
