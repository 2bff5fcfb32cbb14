"""How often intervals cover the truth and a sole winner is named, and what the intervals cost.

python -m benchmarks.intervals [TRIALS] [CELLS]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks._measure import cpu_timed, print_rows
from scgrid.grid.classification.pool import resampling_units
from scgrid.metrics.classification import macro_f1_jackknife
from tests.report.simulation import Classifiers, Correctors, rates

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


def jackknife_time(count):
    random = np.random.default_rng(0)
    truth, calls = (pd.Series(random.integers(90, size=count)).astype(str).astype("category") for _ in range(2))
    cells = pd.DataFrame({"matrix": 0, "row": np.arange(count)})
    return {"cells": count, "CPU s": cpu_timed(lambda: macro_f1_jackknife(truth, calls, resampling_units(cells)[1]))[1]}


if __name__ == "__main__":
    trials, cells = (int(word) for word in [*sys.argv[1:], *("1000", "1000000")[len(sys.argv) - 1 :]])
    print_rows(simulations(trials))
    print_rows([jackknife_time(cells)])
