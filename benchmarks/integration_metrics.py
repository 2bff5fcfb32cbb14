"""The integration metrics: speed against scib-metrics, and the error of the large-data shortcuts.

python -m benchmarks.integration_metrics [scib | umap | recall [CELLS] | error [CELLS]]
"""

import sys

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.manifold import trustworthiness

from benchmarks._measure import cpu_timed, print_rows, shared
from scgrid.methods.normalisation import normalise
from scgrid.metrics.entropy import ENTROPY_NEIGHBOURS, entropies
from scgrid.metrics.integration_score import Scorer
from scgrid.metrics.scib import scib_metrics
from scgrid.metrics.space import Space
from scgrid.numerics.neighbour_search import EXACT_CELLS, search
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.sampling import sample_rows
from scgrid.numerics.simulation import Simulation
from scgrid.numerics.statistics import moments
from scgrid.numerics.umap import fuzzy_graph, layout
from tests.scib_reference import scib_reference


def prepared(counts, cells):
    """50 PCs of the logged counts, the same with each batch centred, and the codes of types and batches."""
    normalise(counts, "counts", "log_cp10k")
    types, batches = (pd.factorize(cells[column])[0] for column in ("cell_type", "batch"))
    before = fit_pca(counts, 50).project(counts).astype(np.float32)
    return before, (before - moments(before, batches).means[batches]).astype(np.float32), types, batches


def kang():
    data = anndata.read_h5ad(shared() / "data" / "pbmc_kang_8donors_12k.h5ad")
    return prepared(sparse.csr_array(data.X, dtype=np.float32), data.obs)


def panel(values, before, types, batches):
    return scib_metrics(Space.of_coordinates(values), before, types, batches)


def all_scores(values, before, types, batches, exact_cells=EXACT_CELLS, replicates=True):
    space = Space.of_coordinates(values, exact_cells=exact_cells)
    scores = {name: one.mean() for name, one in entropies(space.graph(ENTROPY_NEIGHBOURS), batches, types).items()}
    scorer = Scorer(space, types, batches, exact_cells=exact_cells)
    whole = scorer.whole()
    if replicates:
        scorer.replicates(whole)
    return scores | whole.metrics | scib_metrics(space, before, types, batches, exact_cells=exact_cells)


def against_scib():
    """scib-metrics is timed twice, because it compiles on its first call."""
    before, after, types, batches = kang()
    all_scores(after[:300], before[:300], types[:300] % 2, batches[:300] % 2)  # the imports
    arguments = after, before, types, batches
    (ours, seconds), (_, whole) = cpu_timed(panel, *arguments), cpu_timed(all_scores, *arguments)
    scib_reference(after[:300], before[:300], np.arange(300) % 2, np.arange(300) // 150)
    (_, first), (theirs, second) = (cpu_timed(scib_reference, *arguments) for _ in range(2))
    print_rows({"metric": name, "scgrid": float(ours[name]), "scib-metrics": value} for name, value in theirs.items())
    print_rows(
        {"work": name, "CPU s": cost, "speed-up, first call": first / cost, "speed-up, later calls": second / cost}
        for name, cost in [
            ("scib-metrics, first call", first),
            ("scib-metrics, later calls", second),
            ("scgrid, the same metrics", seconds),
            ("scgrid, with entropies, integration_score and replicates", whole),
        ]
    )


def against_umap():
    def ours(values):
        return layout(fuzzy_graph(search(values, 29)), values)

    def theirs(values):
        import umap

        return umap.UMAP(n_neighbors=30, min_dist=0.5, random_state=0, n_jobs=1).fit_transform(values)

    before = kang()[0]
    values = before[sample_rows(len(before), 3000)]
    runs = {"scgrid": ours, "umap-learn, with import and compilation": theirs, "umap-learn, again": theirs}
    timed = ((name, *cpu_timed(function, values)) for name, function in runs.items())
    print_rows(
        {"3,000 cells": name, "CPU s": seconds, "trustworthiness": trustworthiness(values, points, n_neighbors=15)}
        for name, points, seconds in timed
    )


def simulated(cells):
    """Few genes and weak effects keep the scores away from 0 and 1, where errors would hide."""
    simulation = Simulation(cells=cells, genes=500, values_per_cell=80, batch_effect=0.25)
    return prepared(sparse.vstack(list(simulation.blocks()), "csr"), simulation.annotations())


def recall(cells=1_000_000):
    """The approximate lists of 3,000 cells against their exact ones, which is affordable at any size."""
    values, _, types, batches = simulated(cells)
    rows = sample_rows(cells, 3000)
    exact, quick = (search(values, 30, rows, exact_cells=limit).indices for limit in (cells, EXACT_CELLS))
    print_rows(
        {
            f"{cells:,} cells": name,
            "recall": (found[:, :, None] == exact[:, None, :]).sum() / exact.size,
            "same type": np.mean(types[found] == types[rows, None]),
            "same batch": np.mean(batches[found] == batches[rows, None]),
        }
        for name, found in (("exact", exact), ("default", quick))
    )


def error(cells=100_000):
    before, _, types, batches = simulated(cells)
    after = (before - 0.5 * moments(before, batches).means[batches]).astype(np.float32)
    (quick, seconds), (exact, exact_seconds) = (
        cpu_timed(all_scores, after, before, types, batches, limit, False) for limit in (EXACT_CELLS, cells)
    )
    rows = [(name, float(value), float(quick[name])) for name, value in exact.items()]
    print_rows(
        {f"{cells:,} cells": name, "exact": value, "default": found, "difference": found - value}
        for name, value, found in [*rows, ("CPU s", exact_seconds, seconds)]
    )


if __name__ == "__main__":
    parts = {"scib": against_scib, "umap": against_umap, "recall": recall, "error": error}
    for name in sys.argv[1:2] or parts:
        parts[name](*map(int, sys.argv[2:]))
