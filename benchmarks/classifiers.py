"""The supervised classifiers against their original programs, on the split that those were run on.

    python -m benchmarks.classifiers [METHOD ...]

All run with `preset: paper`. The originals' CPU seconds were recorded once, on one core of an AMD EPYC.
"""

import sys
from importlib import import_module
from statistics import geometric_mean

import numpy as np

from benchmarks._measure import cpu_timed, print_rows, shared
from scgrid.methods.registry import missing_package
from tests.reference_splits import DATASETS, classify, final_labels, paper_method, reference_split

ORIGINALS = {
    # The column of its labels, that of a second seed, and its seconds on each data set.
    "scmap_cluster": ("scmapcluster", None, (3.4, 6.3)),
    "scmap_cell": ("scmapcell_sorted_seed1", "scmapcell_sorted_seed2", (3.6, 7.4)),
    "singler": ("SingleR", None, (33.6, 193.4)),
    "chetah": ("CHETAH", None, (11.9, 15.9)),
    "scpred": ("scPred_seed66", "scPred_seed2", (17.3, 53.0)),
    "singlecellnet": ("singleCellNet_seed1", "singleCellNet_seed2", (112.4, 181.2)),
    "castle": ("CaSTLe", None, (25.9, 29.3)),
}
WITHOUT_ORIGINAL = [
    "svm",
    "svm_rejection",
    "lda",
    "nmc",
    "knn",
    "rf",
    "logistic",
    "mlp",
    "actinn",
    "lambda",
    "moana",
    "celltypist",
]


def loaded(name):
    """The method, with its libraries imported before the clock starts, as in a run."""
    method = paper_method(name)
    if missing := missing_package(type(method)):
        sys.exit(f"{name}: {missing}")
    for library in method.libraries:
        import_module(library)
    return method


def percent_equal(left, right):
    return f"{np.mean(left == right):.1%}"


def against_original(names, speedups):
    for name in names:
        column, second_seed, recorded = ORIGINALS[name]
        for dataset, original_seconds in zip(DATASETS, recorded, strict=True):
            split = reference_split(shared(), dataset)
            labels, seconds = cpu_timed(final_labels, loaded(name), split.train, split.query)
            speedups.append(original_seconds / seconds)
            original = split.original(column)
            yield {
                "method": name,
                "data": dataset,
                "same label": percent_equal(labels, original),
                "original with itself": percent_equal(split.original(second_seed), original) if second_seed else "",
                "CPU s": seconds,
                "original's CPU s": original_seconds,
                "times faster": speedups[-1],
            }


def accuracies(names):
    for name in names:
        for dataset in DATASETS:
            split = reference_split(shared(), dataset)
            prediction, seconds = cpu_timed(classify, loaded(name), split.train, split.query)
            accuracy = percent_equal(prediction.labels, split.truth)
            yield {"method": name, "data": dataset, "accuracy before rejection": accuracy, "CPU s": seconds}


def main(names):
    speedups = []
    print_rows(against_original([name for name in names if name in ORIGINALS], speedups))
    if speedups:
        print(f"\nGeometric mean: {geometric_mean(speedups):.1f} times faster; least: {min(speedups):.1f}\n")
    if others := [name for name in names if name not in ORIGINALS]:
        print_rows(accuracies(dict.fromkeys(["svm", *others])))


if __name__ == "__main__":
    main(sys.argv[1:] or [*ORIGINALS, *WITHOUT_ORIGINAL])
