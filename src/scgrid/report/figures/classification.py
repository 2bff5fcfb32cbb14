"""The figures of one classification case."""

from collections.abc import Iterator

import pandas as pd

from scgrid.grid.summary import EntrySummary, PartSummary
from scgrid.report.figures.case_view import CaseView
from scgrid.report.figures.figure import Figure, heatmap, present, series


def classification_figures(view: CaseView, *, everything: bool) -> Iterator[Figure]:
    if len(scores := view.table("populations", view.contenders)):
        largest_first = scores.groupby("population")["cells"].transform("max")
        scores = scores.iloc[(-largest_first).argsort(kind="stable")][["population", "method", "cells", "f1"]]
        caption = "Largest population first. A rejected cell counts as a miss."
        yield heatmap("F1 by population", caption, scores, "population", "method", "f1")
    for label, summary in view.summaries(view.contenders if everything else view.contenders.head(1)):
        if "confusion" in summary.overall.tables:
            yield confusion_figure(label, summary)
    if len(curves := view.table("risk_coverage", view.contenders)):
        caption = "The error among the cells kept, as the least confident ones are rejected. Lower is better."
        yield series("Risk against coverage", caption, curves, ("coverage", "risk"))
    if len(bins := view.table("calibration", view.contenders)):
        caption = "A method whose probabilities can be taken at their word lies on the diagonal."
        yield series("Calibration", caption, bins, ("confidence", "accuracy"), diagonal=True)
    yield from _unseen(view)
    if len(quality := view.table("marker_quality", view.contenders)):
        pairs = [(measure, "f1_labelled") for measure in present(quality, "markers", "mean", "dropout", "beta")]
        caption = "A point for each population: its markers' number, mean expression, dropout and beta score."
        yield series("Marker quality", caption, quality, *pairs, lines=False)


def confusion_figure(label: str, summary: EntrySummary) -> Figure:
    counts = pd.concat(map(_split_confusion, summary.parts[:-1]))
    scored = sorted(set(counts.loc[~counts["is_apart"], "truth"]))
    counts["truth"] = counts["truth"].mask(counts["is_apart"], counts["truth"] + " (scored apart)")
    populations = list(dict.fromkeys([*scored, *sorted(counts["truth"])]))
    rejected = "(rejected)"
    while rejected in populations:
        rejected = f"({rejected})"
    counts = counts.assign(predicted=counts["predicted"].fillna(rejected))
    called = [*scored, *sorted(set(counts["predicted"]) - set(scored))]
    every = pd.MultiIndex.from_product([populations, called], names=["truth", "predicted"])
    table = counts.groupby(["truth", "predicted"])["cells"].sum().reindex(every, fill_value=0).reset_index()
    table["share"] = table["cells"] / table.groupby("truth")["cells"].transform("sum")
    apart = " Scored apart: cells of a population that the method could not name in their split."
    caption = "Each row sums to 1." + apart * (populations != scored)
    return heatmap(f"Confusion of {label}", caption, table, "truth", "predicted", "share")


def _split_confusion(part: PartSummary) -> pd.DataFrame:
    """A population may be hidden from training in one split and known in the next, which are different questions."""
    counts = pd.DataFrame(part.tables["confusion"], dtype=object).astype({"cells": int})
    return counts.assign(is_apart=~counts["truth"].isin(part.tables.get("populations", {}).get("population", [])))


def _unseen(view: CaseView) -> Iterator[Figure]:
    captions = {
        "unseen_rejected_fraction": "The share of cells that were rejected, of populations absent from training.",
        "unseen_auroc": "How well doubt sets absent populations apart from known ones; 0.5 is chance.",
    }
    for (metric, caption), title in zip(captions.items(), ("Rejection of", "AUROC for"), strict=True):
        rows = [
            (part.split, label, part.metrics[metric])
            for label, summary in view.summaries(view.contenders)
            for part in summary.parts[:-1]
            if metric in part.metrics
        ]
        if rows:
            table = pd.DataFrame(rows, columns=["split", "method", metric])
            yield heatmap(f"{title} unseen populations", caption, table, "split", "method", metric)
