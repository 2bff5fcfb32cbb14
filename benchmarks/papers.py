"""The papers' experiments with `preset: paper` on the test data: the figures of docs/papers.md.

python -m benchmarks.papers [--out DIR] [EXPERIMENT ...]
"""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd

import scgrid
from benchmarks._measure import print_rows, shared

FILES = {
    "baron_mouse": "data/pancreas_baron_mouse.h5ad",
    "baron_human": "data/pancreas_baron_human_2142.h5ad",
    "celseq2": "data/cellbench_celseq2_5cl.h5ad",
    "zheng": "data/pbmc_zheng_sorted_3874.h5ad",
    "zeisel": "data/brain_zeisel.h5ad",
}
BATCHED_FILES = {
    "cell_lines": "data/cellbench_5cl_10x_celseq2.h5ad",
    "two_studies": "data/pancreas_baron_segerstolpe.h5ad",
    "four_studies": "reference/integrate/input.h5ad",
}
QUICK = ["svm", "svm_rejection", "lda", "nmc", "knn", "scmap_cluster"]
SUPERVISED = [*QUICK, "rf", "scmap_cell", "singler", "chetah", "scpred", "castle"]
REJECTING = ["svm_rejection", "lda_rejection", "scmap_cluster", "scmap_cell", "chetah", {"svm": {"novelty": 0.05}}]
CORRECTORS = ["limma", "combat", "mnn_correct", "fastmnn", "seurat", "scanorama", "harmony", "bbknn"]
CD4 = ["CD4+ T Helper2", "CD4+/CD25 T Reg", "CD4+/CD45RA+/CD25- Naive T", "CD4+/CD45RO+ Memory"]
CD8 = ["CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic"]
SINGLETS = {"keep_cells": {"demuxlet_cls": "SNG"}}
F1 = ["median_f1", "unlabeled_fraction"]
ENTROPIES = ["batch_entropy", "cell_type_entropy"]
DETAILS = ["marker_quality", "best_clusterings", "entropy_by_k", "marker_preservation"]


def classification(datasets, methods, metrics=F1, **keys):
    return metrics, {"datasets": datasets, "methods": methods, "design": "cross_validation", "controls": False} | keys


def integration(datasets, methods, **keys):
    plain = {
        "design": "integration",
        "controls": False,
        "clusterings": [],
        "markers": False,
        "umap": False,
        "scib": False,
    }
    return ENTROPIES, {"datasets": datasets, "methods": ["uncorrected", *methods]} | plain | keys


def experiments():
    """By name, the metrics to print and the experiment."""
    batches = {"across_datasets": {"sources": "batches"}}
    hidden = {"hide": {"T": CD4 + CD8, "CD4 T": CD4, "memory": CD4[-1]}}
    natural = {"unseen_populations": hidden | {"natural_shares": True}}
    rejection = ["unseen_rejected_fraction", "unseen_auroc"]
    scina = {"scina": {"markers": shared() / "reference/classify/markers_scina_pbmc.csv"}}
    return {
        "baron_mouse": classification("baron_mouse", SUPERVISED, filters={"max_mads": 3, "min_population": 11}),
        "celseq2": classification("celseq2", SUPERVISED, filters=SINGLETS | {"max_mads": 3}),
        "zheng": classification("zheng", QUICK),
        "markers": classification("zheng", [scina, {"scina": {"top_markers": 20}}]),
        "levels": classification(
            "zeisel", QUICK, levels=["cell_type_coarse", "cell_type"], filters={"drop_labels": "(none)"}
        ),
        "genes": classification(
            "baron_mouse", ["svm", "scmap_cell"], genes=[100, 500, 2000], filters={"min_population": 11}
        ),
        "cells": classification("baron_mouse", QUICK[:2], downsample={"populations": 6, "fraction": [0.1, 0.2, 1]}),
        "protocols": classification("cell_lines", QUICK, design=batches, filters=SINGLETS),
        "aligned": classification("two_studies", QUICK[:5], design=batches, correct_first=["none", "mnn_correct"]),
        "wrong_tissue": classification(["baron_human", "zheng"], REJECTING, rejection, design="wrong_tissue"),
        "unseen": classification("zheng", REJECTING, rejection, design={"unseen_populations": hidden}),
        "unseen_natural": classification("zheng", REJECTING[-1:], rejection, design=natural),
        "integration": integration(
            "four_studies", CORRECTORS, clusterings=["leiden", "ward"], markers=True, entropy_k=[10, 30, 100]
        ),
        "integration_cells": integration(
            "two_studies", ["limma", "fastmnn", "seurat", "harmony"], downsample={"cells": [600, "all"]}
        ),
        "artificial_batches": integration(
            "two_studies",
            ["limma", "fastmnn", "seurat", "harmony"],
            design={"artificial_batches": {"batches": [2, 10], "cells": 250}},
            filters={"keep_cells": {"batch": "Baron"}},
        ),
    }


def run(name, out):
    metrics, experiment = experiments()[name]
    datasets = {key: {"path": shared() / file, "label": "cell_type"} for key, file in (FILES | BATCHED_FILES).items()}
    for key in BATCHED_FILES:
        datasets[key]["batch"] = "batch"
    config = {"preset": "paper", "datasets": datasets, "experiments": {name: experiment}}
    results = scgrid.run(config, out / name, engine="serial", quiet=True)
    table = results.results
    table = table[
        table["metric"].isin([*metrics, "cpu_seconds"]) & ((table["split"] == "all") != name.startswith("unseen"))
    ]
    print(f"\n### {name}: {results.counts}\n")
    show(table.pivot(index=["split", "method", "settings"], columns="metric", values="value").reset_index())
    if "complexity" in results.tables:
        show(results.tables["complexity"][["dataset", "settings", "complexity"]].drop_duplicates())
    for detail in DETAILS:
        if detail in results.tables:
            show(results.tables[detail].drop(columns=["experiment", "dataset", "split"]))


def show(table):
    """With a column for each setting that differs within a method."""
    settings = pd.DataFrame([json.loads(text) for text in table["settings"]], index=table.index)
    varies = settings.astype(str).groupby(table.get("method", table.index * 0)).nunique().max() > 1
    print_rows(table.drop(columns="settings").join(settings.loc[:, varies], rsuffix="_").to_dict("records"))
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="EXPERIMENT")
    parser.add_argument("--out", type=Path, help="Keeps the results, so that a run can resume.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names or experiments():
            run(name, arguments.out or Path(scratch))
