"""Figures show results as they were measured, and never a mean over things that differ."""

from itertools import permutations, product
from types import SimpleNamespace

import pandas as pd

from scgrid.core.hashing import canonical
from scgrid.report.figures.classification import confusion_figure
from scgrid.report.figures.experiment import experiment_figures


def figures_of(points, standing="ranked"):
    """Of one method, whose score in each case is the case's number."""
    cases = [SimpleNamespace(task="classify", dataset="d", axes=axes, genes=50) for axes in points]
    rows = pd.DataFrame({"case": range(len(points)), "settings": [canonical(axes) for axes in points]})
    rows = rows.assign(experiment="e", dataset="d", method="m", standing=standing, macro_f1=rows["case"] * 1.0)
    findings = SimpleNamespace(standings=rows, plan=SimpleNamespace(cases=cases))
    return {figure.title: figure for figure in experiment_figures(findings, "e", everything=True)}


def test_a_second_size_splits_the_curves():
    figures = figures_of([{"batches": batches, "cells": cells} for batches, cells in product((2, 3), (100, 200))])
    assert figures["Against cells on d"].table.to_numpy().tolist() == [
        ["m (batches=2)", 100, 0],
        ["m (batches=2)", 200, 1],
        ["m (batches=3)", 100, 2],
        ["m (batches=3)", 200, 3],
    ]


def test_an_axis_that_follows_from_the_size_does_not():
    figures = figures_of([{"level": "coarse", "populations": 3}, {"level": "fine", "populations": 9}])
    assert figures["Against populations on d"].table.to_numpy().tolist() == [["m", 3, 0], ["m", 9, 1]]


def test_each_level_has_its_own_map_with_both_sides_in_one_order():
    points = [{"level": level, "train": a, "test": b} for level in "xy" for a, b in permutations("abc", 2)]
    figures = figures_of(points)
    assert list(figures["Macro F1 by pair"].table["macro_f1"]) == list(range(12))
    table = figures["Train by test for m, level=y"].table
    assert list(table["train"].unique()) == list(table["test"].unique()) == list("abc")
    assert list(table["macro_f1"].dropna()) == list(range(6, 12))


def test_a_method_with_an_easier_task_is_named():
    assert "m (covers some populations)" in figures_of([{}], "covers some populations")["Summary"].caption


def test_a_population_is_apart_in_the_confusion_where_it_was_hidden():
    def split(known):
        confusion = {"truth": ["a", "b"], "predicted": [known, known], "cells": [5, 5]}
        return SimpleNamespace(tables={"confusion": confusion, "populations": {"population": [known]}})

    table = confusion_figure("m", SimpleNamespace(parts=[split("a"), split("b"), None])).table
    called = table[table["share"] == 1].set_index("truth")["predicted"].to_dict()
    assert called == {"a": "a", "b": "b", "a (scored apart)": "b", "b (scored apart)": "a"}
