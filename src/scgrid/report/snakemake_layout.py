"""Classifiers' results in the files that the Snakemake workflow of Abdelaal et al. writes."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from scgrid.grid.entry_labels import entry_labels
from scgrid.grid.plan import Entry
from scgrid.grid.snakemake import tool_name
from scgrid.grid.summary import Outcomes
from scgrid.metrics.classification import confusion, overall_scores, population_scores
from scgrid.report.choice import require_one_case
from scgrid.report.export import predictions

_UNLABELLED = ("Unknown", "unassigned", "ambiguous", "rand")
"""Words that the workflow's evaluation takes for a rejected cell."""


def layout_tables(outcomes: Outcomes, entries: list[Entry]) -> dict[str, pd.DataFrame]:
    """Each file's table, by its path in the layout."""
    require_one_case(entries, "The layout holds one comparison.")
    names = [tool_name(entry.method, entry.settings) for entry in entries]
    counts = Counter(names)
    tables: dict[str, pd.DataFrame] = {}
    for name, label, entry in zip(names, entry_labels(entries), entries, strict=True):
        tool = name + label.removeprefix(entry.method) * (counts[name] > 1)
        tables |= _tool_tables(re.sub(r"[^\w=]+", "_", tool).strip("_"), outcomes, entry)
    return tables


def _tool_tables(tool: str, outcomes: Outcomes, entry: Entry) -> dict[str, pd.DataFrame]:
    rounds = {part.split: number for number, part in enumerate(entry.parts[:-1])}
    cells = predictions(outcomes, entry).sort_values("split", key=lambda splits: splits.map(rounds), kind="stable")
    truth, predicted = cells["truth"].astype(object), cells["predicted"].astype(object)
    word = next((word for word in _UNLABELLED if word not in set(truth)), _UNLABELLED[0])
    called = predicted.where(predicted.notna(), word)
    populations = population_scores(confusion(truth, predicted))
    scores, labelled = overall_scores(populations), predicted.notna().sum()
    summary = {
        "": ["1"],
        "MedF1": scores["median_f1"],
        "Acc": populations["correct"].sum() / labelled if labelled else np.nan,
        "PercUnl": scores["unlabeled_fraction"],
    }
    usage = pd.DataFrame([outcomes.part(part).metrics for part in entry.parts[:-1]])
    testing = usage.get("predict_seconds", 0)
    by_population = populations.rename(columns={"population": ""})
    return {
        f"{tool}/{tool}_true.csv": truth.to_frame("x"),
        f"{tool}/{tool}_pred.csv": called.to_frame("x"),
        f"{tool}/{tool}_training_time.csv": (usage["seconds"] - testing).to_frame("x"),
        f"{tool}/{tool}_test_time.csv": pd.DataFrame({"x": testing}, index=usage.index),
        f"{tool}/{tool}_total_time.csv": usage["seconds"].to_frame("x"),
        f"evaluation/Confusion/{tool}.csv": pd.crosstab(truth, called).reset_index(names=""),
        f"evaluation/F1/{tool}.csv": by_population[["", "f1_labelled"]].set_axis(["", "x"], axis=1),
        f"evaluation/PopSize/{tool}.csv": by_population[["", "cells"]].set_axis(["", "x"], axis=1),
        f"evaluation/Summary/{tool}.csv": pd.DataFrame(summary),
    }
