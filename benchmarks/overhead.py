"""What a run costs beside its methods, in wall seconds."""

import resource
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks._measure import print_rows, wall_timed
from scgrid import load
from scgrid.storage.store import Store
from tests.support import SCGRID, plan_of, planted


def grid(folder, seeds):
    """11 tasks for each seed."""
    path = folder / f"{seeds}.yaml"
    datasets = {"small": {"path": "small.h5ad", "label": "cell_type"}}
    experiment = {"methods": ["nmc"], "seed": list(range(seeds)), "controls": False}
    path.write_text(yaml.safe_dump({"datasets": datasets, "experiments": {"seeds": experiment}}))
    return path


def measure(folder):
    planted().write_h5ad(folder / "small.h5ad")

    def run(seeds, engine, name):
        return wall_timed(*SCGRID, "run", grid(folder, seeds), "--engine", engine, "--out", folder / name)

    with Store.claim(folder / "planned") as store:
        start = time.perf_counter()
        plan, tasks = plan_of(store, grid(folder, 9100))
        plan.save(store)
        yield f"planning {len(tasks):,} tasks", time.perf_counter() - start
        yield "the planning process's peak, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        del plan, tasks
    yield "scgrid --help", wall_timed(*SCGRID, "--help")
    run(1, "serial", "warm-up")
    fixed = {engine: run(1, engine, engine) for engine in ("serial", "ray")}
    for engine, seconds in fixed.items():
        yield f"fixed cost, {engine}", seconds
        whole = run(91, engine, f"large {engine}")
        tasks = load(folder / f"large {engine}").counts["done"]
        yield f"each of {tasks:,} tiny tasks, {engine}, work included", (whole - seconds) / tasks
    yield f"that finished grid of {tasks:,} tasks again", run(91, "ray", "large ray")
    wall_timed(*SCGRID, "demo", "--out", folder / "demo warm-up")
    yield "scgrid demo", wall_timed(*SCGRID, "demo", "--out", folder / "demo")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_rows({"what": what, "seconds": seconds} for what, seconds in measure(Path(scratch)))
