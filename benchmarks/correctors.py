"""The correctors and clusterings beside the originals: agreement, CPU time and peak memory, with `preset: paper`.

The originals' figures are those recorded with the reference outputs, on one thread of an AMD EPYC.
"""

from argparse import ArgumentParser
from importlib import import_module

import numpy as np
from anndata import read_h5ad
from sklearn.metrics import adjusted_rand_score

from benchmarks._fresh_process import measure_corrector
from benchmarks._measure import cpu_timed, print_rows, shared
from scgrid.methods.cluster import ward
from tests.reference_integration import (
    CORRECTORS,
    corrector,
    entropy_errors,
    largest_error,
    original,
    original_kind,
    reference_cells,
    reference_table,
    seurat_anchors,
)
from tests.support import as_cells

# CPU seconds and peak GB. mnnCorrect was stopped unfinished.
ORIGINALS_ON_KANG = {
    "limma": (0.9, 0.9),
    "combat": (4.8, 1.6),
    "mnn_correct": (300, 2.3),
    "fastmnn": (7.3, 1.4),
    "seurat": (113, 7.1),
    "scanorama": (53, 2.4),
    "harmony": (9.7, 0.7),
    "bbknn": (2.7, 0.6),
}
ORIGINAL_CLUSTERING_SECONDS = {"sc3": 430, "raceid_kmedoids": 12, "raceid_hclust": 3.8, "raceid_kmeans": 33}
RANDOM_CLUSTERINGS = ("leiden", "louvain", "raceid_kmeans", "sc3")


def agreement(options):
    for name in CORRECTORS:
        output = corrector(name, paper=True).correct(reference_cells(shared()))
        batch, cell_type = entropy_errors(shared(), name, output)
        note = f"largest error {largest_error(shared(), name, output):.1g}"
        if name == "seurat":
            anchors = seurat_anchors(shared())
            note += f"; {len(anchors.dropna()):,} of {len(anchors):,} anchors shared"
        elif name == "harmony":
            note = "random"
        elif name == "bbknn":
            exact = corrector(name, paper=True, search="exact", metric="euclidean").correct(reference_cells(shared()))
            note = f"largest error {largest_error(shared(), 'bbknn_exact', exact):.1g} with the exact search"
        yield {"method": name, "values": note, "batch entropy error": batch, "cell-type entropy error": cell_type}


def kang():
    return as_cells(read_h5ad(shared() / "data" / "pbmc_kang_8donors_12k.h5ad"), "log_normalised")


def speed(options):
    for name, (seconds, gigabytes) in ORIGINALS_ON_KANG.items():
        measured = measure_corrector(corrector(name, paper=True), kang)
        recorded = {"original s": seconds, "original GB": gigabytes, "times faster": seconds / measured["CPU s"]}
        yield {"method": name} | recorded | measured


def clusterings(options):
    truth, recorded = reference_cells(shared()).labels, reference_table(shared(), "clusters.csv.gz")
    for name in options.clusterings:
        module = import_module(f"scgrid.methods.cluster.{name}")
        for library in module.LIBRARIES:
            import_module(library)
        seeds = options.sc3_seeds if name == "sc3" else options.seeds if name in RANDOM_CLUSTERINGS else 1
        for matrix in options.matrices:
            column, kind = f"{matrix.replace('_', '')}.{name}", original_kind(matrix)
            if column not in recorded or kind not in module.KINDS:
                continue
            values = original(shared(), matrix)
            runs = [cpu_timed(_cluster, module, values, kind, seed) for seed in range(seeds)]
            scores = [adjusted_rand_score(labels, truth) for labels, _ in runs]
            expected = adjusted_rand_score(recorded[column], truth)
            yield {
                "clustering": name,
                "matrix": matrix,
                "original's ARI": f"{expected:.4f}",
                "ARI over seeds": f"{min(scores):.4f} to {max(scores):.4f}",
                "within": min(scores) - 1e-12 <= expected <= max(scores) + 1e-12,
                "median ARI with the original": np.median([adjusted_rand_score(x, recorded[column]) for x, _ in runs]),
                "CPU s": np.median([seconds for _, seconds in runs]),
                "original s": ORIGINAL_CLUSTERING_SECONDS.get(name, "under 1") if matrix == "uncorrected" else "",
            }


def ward_signs(options):
    truth, random = reference_cells(shared()).labels, np.random.default_rng(0)
    for name in ("fastmnn", "harmony"):
        values = original(shared(), name)
        flipped = (values * random.choice([-1, 1], values.shape[1]) for _ in range(20))
        scores = [adjusted_rand_score(truth, _cluster(ward, one, "embedding", 0)) for one in flipped]
        yield {"embedding": name, "Ward's lowest ARI": min(scores), "highest": max(scores)}


def _cluster(module, values, kind, seed):
    return module.cluster(values, kind=kind, populations=6, seed=seed)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, clusterings, ward_signs)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--clusterings", nargs="+", default=["ward", "leiden", "louvain", *ORIGINAL_CLUSTERING_SECONDS])
    parser.add_argument("--matrices", nargs="+", default=["uncorrected", *CORRECTORS])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--sc3-seeds", type=int, default=5)
    arguments = parser.parse_args()
    for part in arguments.parts:
        print_rows(parts[part](arguments))
        print()
