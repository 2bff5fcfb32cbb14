"""How often intervals cover the truth and a sole winner is named, and what the intervals cost.

python -m benchmarks.intervals [TRIALS] [CELLS]
"""

import sys
import tempfile

import numpy as np
import pandas as pd

from benchmarks._measure import cpu_timed, print_rows
from scgrid.grid.classification import pool
from scgrid.grid.execution.context import TaskContext
from scgrid.storage.store import Store
from tests.report.simulation import Classifiers, Correctors, Grid, rates

SCENARIOS = {
    "classifiers, 300 cells": Classifiers(300),
    "classifiers, 3,000 cells": Classifiers(3000),
    "classifiers, 1,000 cells, few errors": Classifiers(1000, skill=2.6),
    "classifiers, 5 donors": Classifiers(3000, donors=5),
    "classifiers, 8 donors": Classifiers(3000, donors=8),
    "classifiers, 20 donors": Classifiers(3000, donors=20),
    "correctors, 1 seed": Correctors(1000),
    "correctors, 3 seeds": Correctors(1000, seeds=3),
}


def simulations(trials):
    for name, scenario in SCENARIOS.items():
        equal, unequal = rates(scenario, trials), rates(scenario, trials // 4, advantage=0.7)
        power = {"true lead": unequal["true score"] - equal["true score"], "lead found": unequal["sole winner"]}
        yield {"ten equal methods": name} | equal | power


def pooling_seconds(store, count):
    """Of the task that scores one method's predictions of 90 populations and resamples them."""
    random = np.random.default_rng(0)
    names = [f"type {number}" for number in range(90)]
    truth, best = (pd.Categorical.from_codes(random.integers(90, size=count), names) for _ in range(2))
    cells = pd.DataFrame({"matrix": 0, "row": np.arange(count), "truth": truth, "best": best})
    sureness = random.random(count)
    cells = cells.assign(confidence=sureness, sureness=sureness, rejected=False, seen=True, covered=True)
    scored = TaskContext(store, "scored", [])
    scored.write_table("cells", cells)
    return cpu_timed(pool.run, TaskContext(store, "pooled", [scored.record({})]), True)[1]


def ranking_seconds(store, count):
    """Of reading the records of 20 methods a data set, ranking them, and wording the verdicts."""
    grid = Grid(store)
    for number in range(count):
        grid.add(f"method {number % 20}", 0.9 - number % 20 / 100, dataset=str(number // 20))
    findings = grid.findings()
    return cpu_timed(lambda: (findings.ranking, findings.verdicts, findings.ranks))[1]


if __name__ == "__main__":
    trials, cells = (int(word) for word in [*sys.argv[1:], *("1000", "1000000")[len(sys.argv) - 1 :]])
    print_rows(simulations(trials))
    with tempfile.TemporaryDirectory() as folder, Store.claim(folder) as store:
        times = {
            f"pooling {cells:,} cells": pooling_seconds(store, cells),
            "ranking 1,000 entries": ranking_seconds(store, 1000),
        }
    print_rows({"step": step, "CPU s": seconds} for step, seconds in times.items())
