"""Running a grid."""

import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from scgrid.api.interruption import unwinding_on_sigterm
from scgrid.api.progress import ProgressDisplay
from scgrid.api.results import Results
from scgrid.core.types import Cost
from scgrid.grid.driver import driven, forecasts_for, pending_tasks
from scgrid.grid.plan import Plan, Task
from scgrid.grid.planner import make_plan
from scgrid.grid.request import build_config
from scgrid.grid.submission.job_folder import refuse_job_folder
from scgrid.report.files import clear_report, write_report
from scgrid.storage.folder import Folder
from scgrid.storage.store import Store


def run(source: Any, out: str | Path | None = None, *, quiet: bool = False, **options: Any) -> Results:
    """Run a grid, or resume it, and write its report.

    `source` is a config (a YAML file or a dict), a data file or an AnnData. `options` are those of
    `scgrid run`, such as `label`, `batch`, `task`, `methods` and `engine`. Without `out` the results go to a
    new temporary folder. Bad input raises `InputError`; failed tasks are counted in the result's `counts`.
    """
    config = build_config(source, options)
    refuse_job_folder(out)
    with unwinding_on_sigterm(), Store.claim(out or tempfile.mkdtemp(prefix="scgrid-")) as store:
        plan, tasks = make_plan(store, config)
        clear_report(store.folder)
        results = Results(store, plan)
        with driven(store, plan, tasks, config.options, ProgressDisplay(quiet=quiet), meanwhile=_load_charts):
            write_report(results)
    return results


def _load_charts() -> None:
    """An error here is met again by the report."""
    for module in ("scgrid.report.charts.canvas", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg"):
        import_module(module)


class DryRun(NamedTuple):
    plan: Plan
    tasks: dict[str, Task]
    pending: dict[str, Task]
    costs: dict[str, Cost]
    """Of every task: its estimate, corrected by the records in the folder."""


def dry_run(source: Any, out: str | Path, **options: Any) -> DryRun:
    """What would run. No result changes, and no result folder is made."""
    config = build_config(source, options)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Store.claim(out if Folder(out).names() else scratch) as store,
    ):
        plan, tasks = make_plan(store, config)
        pending = pending_tasks(store, tasks)
        forecasts = forecasts_for(store, tasks, pending)
        return DryRun(plan, tasks, pending, {key: forecasts.cost(task) for key, task in tasks.items()})
