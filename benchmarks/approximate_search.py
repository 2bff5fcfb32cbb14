"""The search for the metrics' neighbours among 100,000 cells beside faiss's indexes, in CPU seconds.

One input has overlapping cell types; the other has tight clusters far apart, as cell lines are.
"""

import faiss
import numpy as np

from benchmarks._measure import cpu_timed, print_rows
from benchmarks.integration_metrics import simulated
from scgrid.metrics.space import NEIGHBOURS
from scgrid.numerics.neighbour_search import PROBES_PER_ROOT, REGION_CELLS, search

CELLS, CHECKED = 100_000, 1000
REGIONS = CELLS // REGION_CELLS
PROBES = f"nprobe={round(PROBES_PER_ROOT * REGIONS**0.5)}"
INDEXES = {
    f"IVF{REGIONS},Flat": PROBES,
    f"IVF{REGIONS},PQ50x4fs,RFlat": f"{PROBES},k_factor_rf=3",
    "HNSW24": "efSearch=128",
}


def with_faiss(values, description, parameters):
    index = faiss.index_factory(values.shape[1], description)
    index.train(values[: 50 * REGIONS])
    index.add(values)
    faiss.ParameterSpace().set_index_parameters(index, parameters)
    return index.search(values, NEIGHBOURS + 1)[1]


def rows():
    random = np.random.default_rng(0)
    apart = random.normal(size=(CELLS, 50)) + random.normal(0, 15, (30, 50))[random.integers(30, size=CELLS)]
    for name, values in (("overlapping", simulated(CELLS)[0]), ("apart", apart)):
        values = random.permutation(values).astype(np.float32)
        exact = search(values, NEIGHBOURS, np.arange(CHECKED), exact_cells=CELLS).indices
        runs = {"scgrid": (lambda values: search(values, NEIGHBOURS).indices, values)}
        runs |= {f"faiss {index}": (with_faiss, values, index, given) for index, given in INDEXES.items()}
        for method, call in runs.items():
            found, seconds = cpu_timed(*call)
            recall = np.mean([np.isin(*pair) for pair in zip(exact, found[:CHECKED], strict=True)])
            yield {"cells": name, "search": method, "CPU s": seconds, "recall": recall}


if __name__ == "__main__":
    print_rows(rows())
