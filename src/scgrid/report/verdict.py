"""One case's ranking in plain words."""

from collections.abc import Iterable, Iterator

import pandas as pd

from scgrid.grid.plan import CaseInfo
from scgrid.report.ranking import lacks_labels

_SCORE_NAMES = {"classify": "macro F1", "integrate": "integration score"}
_BASES = {
    "group": "The intervals come from leaving out each of {units} groups, so they cover new groups like these.",
    "batch": "The intervals come from leaving out each of {units} batches, so they cover new batches like these.",
    "cells": "The intervals come from resampling cells, as there are too few donors or batches to resample. "
    "They do not cover new donors or batches.",
    "subsamples": "The intervals come from {units} subsamples of the cells. They do not cover new batches.",
}
_UNSEEN = {
    "unseen_auroc": "At noticing populations that training lacked, the highest AUROC is that of {label}: {value:.3f}.",
    "unseen_rejected_fraction": "Of the cells of populations that training lacked, {label} rejects most: {value:.1%}.",
}
MOST_NAMES = 6


def verdict(case: CaseInfo, rows: pd.DataFrame) -> list[str]:
    """`rows` are the case's standings, best first."""
    ranked = rows[(rows["standing"] == "ranked") & rows["score"].notna()]
    if ranked.empty:
        return [_without_winner(case, rows), *_on_unseen(rows), *_missing(rows)]
    return [
        *_winner(case, ranked),
        *_against_controls(case, rows, ranked.iloc[0]),
        *_on_correcting_first(ranked),
        *_on_unseen(rows),
        *_cautions(ranked),
        *_missing(rows),
        _basis(ranked.iloc[0]),
    ]


def _names(labels: Iterable[str]) -> str:
    names = list(labels)
    if len(names) > MOST_NAMES:
        names[MOST_NAMES - 1 :] = [f"{len(names) - MOST_NAMES + 1:,} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _time(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def _gap(row: pd.Series) -> str:
    return f"{row['gap']:.3f} behind (paired interval {row['gap_low']:.3f} to {row['gap_high']:.3f})"


def _without_winner(case: CaseInfo, rows: pd.DataFrame) -> str:
    if not (rows["standing"] == "ranked").any():
        return "No method can be ranked, so there is no winner."
    if case.task == "classify":
        return "There is no winner: no test cell is of a population that the methods were trained on."
    if not lacks_labels(rows):
        return "There is no winner: the integration score is undefined on this data. The notes say why."
    return "Without cell-type labels there is no winner: the scores show mixing, but not whether biology is kept."


def _winner(case: CaseInfo, ranked: pd.DataFrame) -> Iterator[str]:
    best, others = ranked.iloc[0], ranked.iloc[1:]
    score = f"{best['score']:.3f}"
    if pd.notna(best["low"]):
        score += f" (95% interval {best['low']:.3f} to {best['high']:.3f})"
    if others.empty:
        yield f"Only {best['label']} is ranked. Its {_SCORE_NAMES[case.task]} is {score}."
        return
    yield f"The highest {_SCORE_NAMES[case.task]} is that of {best['label']}: {score}."
    tied = ranked[ranked["tied_with_best"].eq(True)]
    if len(tied) > 1:
        yield f"It is tied with {_names(tied['label'].iloc[1:])}: this data cannot show that it is really better."
        if "seconds" in tied and tied["seconds"].count() > 1:
            yield _cheapest(tied)
    elif others["tied_with_best"].notna().all():
        yield f"It is better than every other ranked method. Next is {others['label'].iloc[0]}, {_gap(others.iloc[0])}."


def _cheapest(tied: pd.DataFrame) -> str:
    best, cheapest = tied.iloc[0], tied.loc[tied["seconds"].idxmin()]
    if cheapest.name == best.name:
        return f"It is also the cheapest of these, at {_time(best['seconds'])}."
    risk = f", and may be up to {cheapest['gap_high']:.3f} worse" if cheapest["gap_high"] > 0 else ""
    times = " against ".join(_time(row["seconds"]) for row in (cheapest, best) if pd.notna(row["seconds"]))
    return f"The cheapest of these is {cheapest['label']} ({times}){risk}."


def _against_controls(case: CaseInfo, rows: pd.DataFrame, best: pd.Series) -> Iterator[str]:
    controls = rows[(rows["standing"] == "control") & ~rows["uses_labels"]]
    unbeaten = controls[(controls["gap_low"] <= 0) | (controls["gap"] <= 0)]
    if case.task == "integrate" and (unbeaten["method"] == "uncorrected").any():
        yield "It is not clearly better than the uncorrected data, so you may not need a correction."
        unbeaten = unbeaten[unbeaten["method"] != "uncorrected"]
    if len(unbeaten):
        yield f"Do not rely on {best['label']}: it is not clearly better than a control ({_names(unbeaten['label'])})."


def _on_correcting_first(ranked: pd.DataFrame) -> Iterator[str]:
    plain = ranked[ranked["correct_first"] == "none"]
    if not 0 < len(plain) < len(ranked):
        return
    rival = plain.iloc[0]
    if rival["gap"] == 0:
        yield "Correcting first does not help: no corrected input gives a higher score."
    elif pd.notna(rival["gap_low"]):
        outcome = "brings no clear gain" if rival["tied_with_best"] else "helps"
        yield f"Correcting first {outcome}: the best without it, {rival['label']}, is {_gap(rival)}."


def _on_unseen(rows: pd.DataFrame) -> Iterator[str]:
    ranked = rows[rows["standing"] == "ranked"]
    for metric, wording in _UNSEEN.items():
        if metric in ranked and ranked[metric].max() > 0:
            best = ranked.loc[ranked[metric].idxmax()]
            yield wording.format(label=best["label"], value=best[metric])
            return


def _cautions(ranked: pd.DataFrame) -> Iterator[str]:
    best = ranked.iloc[0]
    if best["optimistic"]:
        tried = (ranked["method"] == best["method"]).sum()
        yield f"The top score is optimistic: it is the best of {tried:,} settings of {best['method']} on these cells."
    leading = ranked[ranked["tied_with_best"].eq(True) & ranked["sees_query"]]
    if len(leading):
        yield f"The query's expression, though never its labels, was seen by {_names(leading['label'])}."


def _missing(rows: pd.DataFrame) -> Iterator[str]:
    if len(pending := rows[rows["standing"] == "pending"]):
        yield f"This may change. Not finished: {_names(pending['label'])}."
    if len(broken := rows[rows["standing"].isin(["failed", "incomplete"])]):
        yield f"Failed or incomplete, and so not ranked: {_names(broken['label'])}."


def _basis(best: pd.Series) -> str:
    if not best["resampled"]:
        return "There are no intervals, so the order may be chance."
    seeds = f" They include the spread over {best['seeds']} seeds." if best["seeds"] > 1 else ""
    return _BASES[best["resampled"]].format(units=best["units"]) + seeds
