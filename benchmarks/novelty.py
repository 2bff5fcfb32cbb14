"""Novelty rejection against `svm_rejection`: unseen populations, batch effects, and time against cells.

python -m benchmarks.novelty [unseen] [natural] [batches] [pairs] [tissues] [scale[=CELLS]] [only=DATASET,...]
"""

import sys
from itertools import permutations

import anndata
import numpy as np

from benchmarks._measure import cpu_timed, print_rows, shared
from scgrid.methods.classify.svm_rejection import SvmRejection
from scgrid.methods.novelty import NORMALISATION, measure_novelty
from scgrid.metrics.rejection import auroc
from tests.support import as_cells, planted

RATE = 0.05
TUNED_ON = ("pbmc_zheng_sorted_3874", "pancreas_baron_mouse", "pbmc_10x_3chemistries_1200", "pancreas_5tech_500")
HELD_BACK = (
    "pancreas_baron_human_2142",
    "pancreas_baron_segerstolpe",
    "pbmc_kang_8donors_12k",
    "pbmcbench_dropseq_indrops_1242",
    "cellbench_celseq2_5cl",
    "cellbench_5cl_10x_celseq2",
    "brain_zeisel",
)
TISSUES = ("pancreas_baron_human_2142", "pbmc_zheng_sorted_3874", "cellbench_celseq2_5cl")


def read(name):
    data = anndata.read_h5ad(shared() / "data" / f"{name}.h5ad")
    data = data[data.obs["cell_type"] != "(none)"]
    sizes = data.obs["cell_type"].value_counts()
    data = data[data.obs["cell_type"].isin(sizes.index[sizes >= 10])]
    return as_cells(data, NORMALISATION, scale="log" if name.startswith("pbmcbench") else "linear")


def outcome(train, query):
    """AUROC, and the rejected shares of seen and of unseen cells, for the two rules."""
    unseen = ~np.isin(query.labels, train.coded_labels()[0])
    found, confidence = measure_novelty(train, query).cells, SvmRejection().fit(train)(query).confidence
    rules = {"novelty": (found["novelty"], found["novelty_p"] <= RATE), "svm": (-confidence, confidence < 0.7)}
    row = {}
    for rule, (scores, rejected) in rules.items():
        row[f"{rule}: AUROC"] = auroc(scores, unseen) if unseen.any() else np.nan
        row[f"{rule}: seen rejected"] = rejected[~unseen].mean()
        row[f"{rule}: unseen rejected"] = rejected[unseen].mean() if unseen.any() else np.nan
    return row


def means(rows):
    return {name: float(np.nanmean([row[name] for row in rows])) for name in rows[0]}


def dealt(codes, folds):
    return np.argsort(np.lexsort((np.random.default_rng(0).random(len(codes)), codes))) % folds


def at_natural_shares(cells):
    """The query is a fifth of the cells, so the hidden population is as rare in it as in the data."""
    populations, codes = cells.coded_labels()
    tests = [(code, dealt(codes, 5) == code % 5) for code in range(len(populations))]
    return means([outcome(cells.take_cells(~test & (codes != code)), cells.take_cells(test)) for code, test in tests])


def each_population_left_out(cells):
    """Splits like those of the design `unseen_populations`: the query has all of the hidden population."""
    populations, codes = cells.coded_labels()
    folds = dealt(codes, max(len(populations), 5))
    tests = [(codes == code) | (folds == code) for code in range(len(populations))]
    return means([outcome(cells.take_cells(~test), cells.take_cells(test)) for test in tests])


def new_batch(cells):
    """Train on the largest batch, whole or less one of its three largest populations; test on the second largest."""
    batches = cells.coded_batches()[1]
    train, query = (cells.take_cells(batches == code) for code in np.argsort(-np.bincount(batches))[:2])
    populations, codes = train.coded_labels()
    hidden = np.argsort(-np.bincount(codes))[:3]
    whole = outcome(train, query.take_cells(np.isin(query.labels, populations)))
    left_out = means([outcome(train.take_cells(codes != code), query) for code in hidden])
    return {"novelty: rejected, none unseen": float(whole["novelty: seen rejected"])} | left_out


def rejected_share(train, query):
    return float((measure_novelty(train, query).cells["novelty_p"] <= RATE).mean())


def as_reference(cells):
    """Without the small populations, as in `annotate`."""
    codes = cells.coded_labels()[1]
    return cells.take_cells(np.bincount(codes)[codes] >= 10)


def batch_pairs(cells):
    """Known cells rejected, over the ordered pairs of the five largest batches."""
    batches = cells.coded_batches()[1]
    parts = [cells.take_cells(batches == code) for code in np.argsort(-np.bincount(batches))[:5]]
    pairs = ((as_reference(train), query) for train, query in permutations(parts, 2))
    shares = [rejected_share(train, query.take_cells(np.isin(query.labels, train.labels))) for train, query in pairs]
    return {"pairs": len(shares), "mean rejected": float(np.mean(shares)), "most rejected": max(shares)}


def other_tissues():
    """Every cell should be rejected. 600 cells of each data set."""
    whole = {name: read(name) for name in TISSUES}
    data = {n: c.take_cells(np.random.default_rng(0).permutation(len(c))[:600]) for n, c in whole.items()}
    for (first, train), (second, query) in permutations(data.items(), 2):
        _, left, right = np.intersect1d(train.genes, query.genes, return_indices=True)
        share = rejected_share(as_reference(train.take_genes(left)), query.take_genes(right))
        yield {"reference": first, "query": second, "genes": len(left), "rejected": share}


def table(measure, names):
    for use, group in (("tuning", TUNED_ON), ("held back", HELD_BACK)):
        rows = []
        for name in (name for name in group if name in names):
            cells = read(name)
            if measure not in (new_batch, batch_pairs) or len(cells.coded_batches()[0]) > 1:
                rows.append(measure(cells))
                yield {"data": name, "use": use} | rows[-1]
        if rows:
            yield {"data": "mean", "use": use} | means(rows)


def growth(largest):
    block = as_cells(planted(10_000, 500), NORMALISATION)
    for count in (largest // 10, largest):
        cells = block.take_cells(np.arange(count) % len(block))
        seconds = cpu_timed(measure_novelty, cells, cells)[1]
        yield {"training cells and query cells": count, "CPU s": seconds}


if __name__ == "__main__":
    options = dict(word.partition("=")[::2] for word in sys.argv[1:])
    names = options.pop("only", ",".join(TUNED_ON + HELD_BACK)).split(",")
    options = options or dict.fromkeys(("unseen", "natural", "batches", "pairs", "tissues", "scale"))
    for option, measure in {
        "unseen": each_population_left_out,
        "natural": at_natural_shares,
        "batches": new_batch,
        "pairs": batch_pairs,
    }.items():
        if option in options:
            print_rows(table(measure, names))
    if "tissues" in options:
        print_rows(other_tissues())
    if "scale" in options:
        print_rows(growth(int(options["scale"] or 1_000_000)))
