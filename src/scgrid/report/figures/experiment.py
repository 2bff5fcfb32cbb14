"""The figures that span the cases of an experiment."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from scgrid.grid.labels import varying_labels
from scgrid.grid.plan import Part
from scgrid.report.figures.figure import Figure, heatmap, present, series
from scgrid.report.figures.grades import grades_figure
from scgrid.report.findings import Findings
from scgrid.report.ranking import SCORES

SIZES = ("genes", "cells", "fraction", "cells_per_batch", "batches", "populations")
BY_DATASET = {
    "classify": ("macro_f1", "median_f1", "unlabeled_fraction"),
    "integrate": ("integration_score", "batch_entropy", "cell_type_entropy"),
}


def experiment_figures(findings: Findings, experiment: str, *, everything: bool) -> Iterator[Figure]:
    rows = findings.standings[findings.standings["experiment"] == experiment]
    rows = rows[(rows["standing"] != "control") | (rows["method"] == "uncorrected")].reset_index(drop=True)
    if rows.empty:
        return
    cases = [findings.plan.cases[case] for case in rows["case"]]
    task, axes = cases[0].task, {name for case in cases for name in case.axes}
    settings = [json.loads(text) for text in rows["settings"]]
    rows = rows.assign(
        name=rows["method"],
        all_genes=[case.genes for case in cases],
        method=_labels(rows["method"], settings, axes),
        **{"data set": [", ".join([c.dataset, *(f"{k}={v}" for k, v in c.axes.items())]) for c in cases]},
    )
    metrics = present(rows, *BY_DATASET[task])
    if "train" in axes:
        yield from _transfer_maps(rows, settings, everything)
    elif rows["case"].nunique() > 1 and not axes - {"level", "populations"}:
        for metric in metrics:
            table = rows[["method", "data set", metric]]
            yield heatmap(f"{metric} by data set", "Grey: no result.", table, "method", "data set", metric)
    yield from _curves(rows, settings, [*metrics, *present(rows, "seconds", "peak_mb")])
    if task == "classify" and rows["case"].nunique() > 1 and "median_f1" in metrics:
        yield from _complexity(findings, rows)
    if SCORES[task] in metrics:
        yield grades_figure(rows[rows["standing"] != "control"])


def _labels(methods: pd.Series, settings: list[dict[str, object]], without: set[str]) -> list[str]:
    kept = [{name: value for name, value in given.items() if name not in without} for given in settings]
    return varying_labels([(method, method, given) for method, given in zip(methods, kept, strict=True)])


def _transfer_maps(rows: pd.DataFrame, settings: list[dict[str, object]], everything: bool) -> Iterator[Figure]:
    if not present(rows, "macro_f1"):
        return
    rows = rows.assign(train=[given["train"] for given in settings], test=[given["test"] for given in settings])
    pairs = rows.assign(pair=rows["train"] + " > " + rows["test"])[["pair", "method", "macro_f1"]]
    caption = "Trained on the first and tested on the second."
    yield heatmap(
        "Macro F1 by pair",
        caption,
        pairs.groupby(["pair", "method"], sort=False).mean().reset_index(),
        "pair",
        "method",
        "macro_f1",
    )
    if min(rows["train"].nunique(), rows["test"].nunique()) > 1:
        best_first = rows.groupby("method")["macro_f1"].mean().sort_values(ascending=False).index
        for method in best_first[: None if everything else 3]:
            table = rows[rows["method"] == method].groupby(["train", "test"])["macro_f1"].mean().reset_index()
            yield heatmap(f"Train by test for {method}", "Grey: not run.", table, "train", "test", "macro_f1")


def _curves(rows: pd.DataFrame, settings: list[dict[str, object]], metrics: list[str]) -> Iterator[Figure]:
    for size in SIZES if metrics else ():
        values = pd.to_numeric(pd.Series([given.get(size) for given in settings], dtype=object), errors="coerce")
        if size == "genes":
            values = np.fmin(values, rows["all_genes"])
        # Sizes that merely follow from another axis do not split a curve.
        followers = set(SIZES) - {"genes"} | {"level"} if size != "genes" else {size}
        table = rows[metrics].assign(method=_labels(rows["name"], settings, followers), **{size: values})
        for dataset, part in table.groupby(rows["dataset"], sort=False):
            if part.groupby("method")[size].nunique().max() > 1:
                part = part.groupby(["method", size], sort=False).mean().reset_index()
                pairs = [(size, metric) for metric in metrics]
                yield series(
                    f"Against {size} on {dataset}",
                    "Time is summed over the splits.",
                    part,
                    *pairs,
                    log=[size, "seconds", "peak_mb"],
                )


def _complexity(findings: Findings, rows: pd.DataFrame) -> Iterator[Figure]:
    complexity = {}
    for case in rows["case"].unique():
        tables = findings.outcomes.part(Part("all", [], findings.plan.cases[case].scores)).tables
        if "complexity" in tables:
            complexity[case] = tables["complexity"]["complexity"][0]
    if len(set(complexity.values())) > 1:
        table = rows.assign(complexity=rows["case"].map(complexity))[["method", "data set", "complexity", "median_f1"]]
        caption = "Complexity is the mean correlation of each population with its most similar one."
        yield series("Median F1 against complexity", caption, table, ("complexity", "median_f1"), lines=False)
