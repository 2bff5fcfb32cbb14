"""The figures that span the cases of an experiment."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from scgrid.grid.entry_labels import varying_labels
from scgrid.report.figures.figure import Figure, heatmap, present, series
from scgrid.report.figures.grades import grades_figure
from scgrid.report.findings import Findings
from scgrid.report.ranking import SCORES

SIZES = ("genes", "cells", "fraction", "cells_per_batch", "batches", "populations")
BY_DATASET = {
    "classify": ("macro_f1", "median_f1", "unlabeled_fraction"),
    "integrate": ("integration_score", "batch_entropy", "cell_type_entropy"),
}
REMARKS = {"median_f1": "Median F1 leaves out rejected cells. "}
NOT_COMPARABLE = ("uses labels", "mixes by construction", "covers some populations")
SIDES = ["train", "test"]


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
    metrics, caveats = present(rows, *BY_DATASET[task]), _caveats(rows)
    figures: list[Figure] = []
    if "train" in axes:
        figures += _transfer_maps(rows, pd.DataFrame([case.axes for case in cases]), everything)
    elif rows["case"].nunique() > 1 and not axes - {"level", "populations"}:
        for metric in metrics:
            table, caption = rows[["method", "data set", metric]], f"{REMARKS.get(metric, '')}Blank: no result."
            figures.append(heatmap(f"{metric} by data set", caption, table, "method", "data set", metric))
        if "median_f1" in metrics:
            figures += _complexity(findings, rows)
    varied = [metric for metric in metrics if metric != "unlabeled_fraction" or rows[metric].any()]
    figures += _curves(rows, settings, axes, [*varied, *present(rows, "seconds", "peak_mb")])
    if SCORES[task] in metrics:
        figures.append(grades_figure(rows[rows["standing"] != "control"]))
    yield from (replace(figure, caption=figure.caption + caveats) for figure in figures)


def _caveats(rows: pd.DataFrame) -> str:
    apart = rows[rows["standing"].isin(NOT_COMPARABLE)]
    named = dict.fromkeys(apart["name"] + " (" + apart["standing"] + ")")
    return f" Not comparable with the others: {', '.join(named)}." if named else ""


def _labels(methods: pd.Series, settings: list[dict[str, object]], without: set[str]) -> list[str]:
    kept = [{name: value for name, value in given.items() if name not in without} for given in settings]
    return varying_labels([(method, method, given) for method, given in zip(methods, kept, strict=True)])


def _followers(axes: pd.DataFrame, leaders: list[str]) -> set[str]:
    """The leaders, and the axes that follow from them, as the number of populations does from the level."""
    counts = axes.astype(str).groupby(leaders).nunique().max()
    return {*leaders, *counts.index[counts <= 1]}


def _transfer_maps(rows: pd.DataFrame, axes: pd.DataFrame, everything: bool) -> Iterator[Figure]:
    if not present(rows, "macro_f1"):
        return
    # Each level or sample size gets its own rows and maps: a mean over them would be no result at all.
    further = [name for name in axes if name not in _followers(axes, ["train", "test"])]
    further = [name for name in further if name != "populations" or "level" not in further]
    points = ["".join(f", {name}={point[name]}" for name in further) for point in axes.to_dict("records")]
    rows = rows.assign(train=axes["train"], test=axes["test"], pair=axes["train"] + " > " + axes["test"] + points)
    caption = "Trained on the first and tested on the second."
    yield heatmap("Macro F1 by pair", caption, rows[["pair", "method", "macro_f1"]], "pair", "method", "macro_f1")
    if min(rows["train"].nunique(), rows["test"].nunique()) > 1:
        maps = rows["method"] + points
        every = pd.MultiIndex.from_product([sorted(set(rows[name])) for name in SIDES], names=SIDES)
        for name in (
            rows["macro_f1"].groupby(maps).mean().sort_values(ascending=False).index[: None if everything else 3]
        ):
            table = rows[maps == name].groupby(SIDES)["macro_f1"].mean().reindex(every).reset_index()
            yield heatmap(f"Train by test for {name}", "Blank: not run.", table, "train", "test", "macro_f1")


def _curves(
    rows: pd.DataFrame, settings: list[dict[str, object]], axes: set[str], metrics: list[str]
) -> Iterator[Figure]:
    for dataset, part in rows.groupby("dataset", sort=False) if metrics else ():
        given = [settings[at] for at in part.index]
        points = pd.DataFrame(given, part.index, sorted({*SIZES, *axes}), dtype=object)
        for size in SIZES:
            values = pd.to_numeric(points[size], errors="coerce")
            if size == "genes":
                values = np.fmin(values, part["all_genes"])
            # Any other axis splits a curve, unless it merely follows from this one.
            followers = _followers(points, [size]) if size in axes else {size}
            table = part[metrics].assign(method=_labels(part["name"], given, followers), **{size: values})
            if table.groupby("method")[size].nunique().max() > 1:
                yield series(
                    f"Against {size} on {dataset}",
                    "Time is summed over the splits.",
                    table.groupby(["method", size], sort=False).mean().reset_index(),
                    *((size, metric) for metric in metrics),
                    log=[size, "seconds", "peak_mb"],
                )


def _complexity(findings: Findings, rows: pd.DataFrame) -> Iterator[Figure]:
    complexity = {}
    for case in rows["case"].unique():
        tables = findings.outcomes.case(findings.plan.cases[case]).tables
        if "complexity" in tables:
            complexity[case] = tables["complexity"]["complexity"][0]
    if len(set(complexity.values())) > 1:
        table = rows.assign(complexity=rows["case"].map(complexity))[["method", "data set", "complexity", "median_f1"]]
        caption = (
            REMARKS["median_f1"] + "Complexity is the mean correlation of each population with its most similar one."
        )
        yield series("Median F1 against complexity", caption, table, ("complexity", "median_f1"), lines=False)
