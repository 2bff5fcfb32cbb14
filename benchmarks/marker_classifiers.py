"""The marker classifiers beside the recorded originals, and the deep classifiers' accuracy beside the SVM's.

python -m benchmarks.marker_classifiers [--deep {paper,default}] [--epochs N] [--datasets NAME ...]
"""

import argparse
from importlib import import_module
from statistics import geometric_mean

import numpy as np

from benchmarks._measure import cpu_timed, print_rows, shared
from scgrid.methods.registry import find_method
from tests.marker_references import MAST_SECONDS, RUNS, agreement, shared_top_markers
from tests.reference_splits import DATASETS, REJECTED, final_labels, reference_split


def _load_libraries(method):
    for library in method.libraries:
        import_module(library)


def beside_originals():
    ratios = []

    def row(name, found, target, seconds, original):
        ratios.extend([original / seconds] if original else [])
        against = {"original CPU s": original or "", "times faster": original / seconds if original else ""}
        return {"run": name, "agreement %": 100 * found, "target %": 100 * target, "CPU s": seconds} | against

    for name, run in RUNS.items():
        inputs = run.inputs(shared())
        _load_libraries(inputs[0])
        found, seconds = cpu_timed(agreement, *inputs)
        yield row(name, found, run.least_agreement, seconds, run.original_seconds)
    found, seconds = cpu_timed(shared_top_markers, shared())
    yield row("MAST, top 20", found / 20, 18 / 20, seconds, MAST_SECONDS)
    print(f"\nGeometric mean: {geometric_mean(ratios):.0f} times faster; the least: {min(ratios):.1f}.")


def beside_svm(preset, epochs, datasets):
    for dataset in datasets:
        split = reference_split(shared(), dataset)
        for name in ("svm", "scvi", "cell_blast"):
            kind = find_method(name, "classify")
            settings = dict(kind.paper) if preset == "paper" else {}
            if epochs:
                given = dict(kind(**settings))
                settings |= {key: min(given[key] or epochs, epochs) for key in given if key.endswith("epochs")}
            _load_libraries(kind)
            labels, seconds = cpu_timed(final_labels, kind(**settings), split.train, split.query)
            shares = {"accuracy": np.mean(labels == split.truth), "rejected": np.mean(labels == REJECTED)}
            yield {"data": dataset, "method": name} | shares | {"CPU s": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deep", choices=["paper", "default"], help="run the deep classifiers, with these settings")
    parser.add_argument("--epochs", type=int, help="at most so many epochs in each of their phases")
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    options = parser.parse_args()
    print_rows(beside_svm(options.deep, options.epochs, options.datasets) if options.deep else beside_originals())


if __name__ == "__main__":
    main()
