"""Runs the papers' configs on simulated stand-ins for their data, with the first method of each experiment.

python -m benchmarks.experiments [CONFIG ...]
"""

import os
import sys
import tempfile
from pathlib import Path

import scgrid
from benchmarks._measure import print_rows
from tests.stand_ins import CONFIGS, stand_in


def run(name):
    with tempfile.TemporaryDirectory() as folder:
        config = stand_in(name, Path(folder))
        start = sum(os.times()[:4])
        results = scgrid.run(config, Path(folder) / "out", engine="serial", quiet=True)
        for title, record in results.outcomes.failures():
            print(f"{title}: {record.reason}", file=sys.stderr)
        scored = results.standings.loc[results.standings["score"].notna(), "case"]
        counts = {"config": name, "cases": len(results.plan.cases), "cases scored": scored.nunique()} | results.counts
        return counts | {"CPU s": sum(os.times()[:4]) - start}


if __name__ == "__main__":
    rows = [run(name) for name in sys.argv[1:] or CONFIGS]
    print_rows(rows)
    sys.exit(any(row["failed"] or row["cases scored"] < row["cases"] for row in rows))
