"""Simulated comparisons whose true scores are known, passed through the code that makes intervals."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scgrid.grid.classification.pool import resampling_units
from scgrid.grid.plan import CaseInfo, Entry, Part, Plan
from scgrid.metrics.classification import confusion, macro_f1_jackknife, overall_scores, population_scores
from scgrid.metrics.intervals import Estimate
from scgrid.report.findings import Findings
from scgrid.storage.record import Record

METHODS = 10


@dataclass(frozen=True)
class Classifiers:
    """A cell is hard for all methods or for one, and so is a donor. Donors differ in size and composition."""

    cells: int
    donors: int = 0
    skill: float = 1.5
    shares: tuple[float, ...] = (0.45, 0.3, 0.15, 0.07, 0.03)

    def _draw(self, random, skills):
        count, donors, spread = len(self.shares), max(self.donors, 1), 0.25 * (self.donors > 0)
        sizes = random.lognormal(0, 0.5, donors)
        donor = random.choice(donors, self.cells, p=sizes / sizes.sum())
        shares = self.shares * random.lognormal(0, spread, (donors, count))
        edges = (shares / shares.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
        truth = (random.random(self.cells)[:, None] > edges[donor]).sum(axis=1)
        ease = random.normal(0, 0.7, self.cells) + random.normal(0, spread, donors)[donor]
        calls = []
        for skill in skills:
            own = random.normal(0, 0.7, self.cells) + random.normal(0, spread, donors)[donor]
            calls.append(pd.Series(np.where(skill + ease + own > 0, truth, np.abs(truth - 1))))
        return pd.Series(truth), donor, calls

    def true_score(self, advantage):
        whole = replace(self, cells=1_000_000, donors=self.donors and 20_000)
        truth, _, (calls,) = whole._draw(np.random.default_rng(0), [self.skill + advantage])
        return overall_scores(population_scores(confusion(truth, calls)))["macro_f1"]

    def estimates(self, random, advantages):
        truth, donor, calls = self._draw(random, self.skill + advantages)
        _, units = resampling_units(pd.DataFrame({"matrix": 0, "row": truth.index, "group": donor}))
        sizes = np.bincount(truth, minlength=len(self.shares))
        found = []
        for predicted in calls:
            hits, called = (np.bincount(v, minlength=len(sizes)) for v in (truth[truth == predicted], predicted))
            score = (2 * hits[sizes > 0] / (sizes + called)[sizes > 0]).mean()
            found.append(Estimate.from_jackknife(score, macro_f1_jackknife(truth, predicted, units), sizes[sizes > 0]))
        return found


@dataclass(frozen=True)
class Correctors:
    """A mean over cells, scored again on ten shared half-samples. With several seeds, each moves the score."""

    cells: int
    seeds: int = 1

    def true_score(self, advantage):
        return 0.7 + advantage / 10

    def estimates(self, random, advantages):
        halves = np.array([random.permutation(self.cells)[: self.cells // 2] for _ in range(10)])
        ease = random.normal(0, 0.15, self.cells)
        found = []
        for advantage in advantages:
            values = self.true_score(advantage) + ease + random.normal(0, 0.15, self.cells)
            runs = values + random.normal(0, 0.01 * (self.seeds > 1), (self.seeds, 1))
            each = [Estimate.from_subsamples(run.mean(), run[halves].mean(axis=1), 0.5) for run in runs]
            found.append(Estimate.over_seeds(each))
        return found


class Grid:
    """Records that are written by hand, as a finished or partial grid would leave them."""

    def __init__(self, store, task="classify"):
        self.store, self.task, self.entries = store, task, []
        self.random = np.random.default_rng(0)

    def add(self, method, score, *, seconds=1.0, status="done", dataset="data", traits=(), **settings):
        key, replicates = f"task{len(self.entries)}", list(self.random.normal(score or 0, 0.004, 8))
        if self.task == "classify":
            tables = {"jackknife": {"resampled": ["group"] * 8, "score": replicates}, "populations": {"cells": [900]}}
            metrics = {"macro_f1": score}
        else:
            tables = {"replicates": {"score": replicates}} if score else {}
            metrics = {"integration_score": score, "replicate_fraction": 0.5} if score else {"batch_entropy": 0.5}
        if status == "done":
            self.store.save(Record(key, status, metrics=metrics, tables=tables, usage={"seconds": seconds}))
        elif status != "pending":
            self.store.save(Record(key, status, "it broke"))
        declared = {"task": self.task, "control": False} | dict(traits)
        parts = [Part("all", [key], [key])]
        self.entries.append(Entry("main", dataset, {}, method, method, {"seed": 0} | settings, declared, parts))
        return self

    def findings(self):
        names = dict.fromkeys(entry.dataset for entry in self.entries)
        cases = [CaseInfo("main", name, {}, self.task, []) for name in names]
        return Findings(self.store, Plan(cases, self.entries, {}, {}))


def rates(scenario, trials, advantage=0.0):
    """Of ten methods that are equally good, but for the `advantage` of the first."""
    random = np.random.default_rng(1)
    advantages = np.r_[advantage, np.zeros(METHODS - 1)]
    truths = np.r_[scenario.true_score(advantage), np.full(METHODS - 1, scenario.true_score(0.0))]
    scores, gaps, sole, first_tied = [], [], [], []
    for _ in range(trials):
        estimates = scenario.estimates(random, advantages)
        best = int(np.argmax([estimate.score for estimate in estimates]))
        low, high = np.array([estimate.interval() for estimate in estimates]).T
        gap_low, gap_high = np.array([estimate.gap_to(estimates[best], METHODS) for estimate in estimates]).T
        true_gaps = truths[best] - truths
        scores.append(((low <= truths) & (truths <= high)).mean())
        gaps.append(np.delete((gap_low <= true_gaps) & (true_gaps <= gap_high), best).mean())
        sole.append((np.delete(gap_low, best) > 0).all())
        first_tied.append(gap_low[0] <= 0)
    return {
        "true score": float(truths[0]),
        "score covered": float(np.mean(scores)),
        "gap covered": float(np.mean(gaps)),
        "sole winner": float(np.mean(sole)),
        "truly best is tied": float(np.mean(first_tied)),
    }
