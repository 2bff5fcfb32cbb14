"""Running a grid."""

import tempfile
from pathlib import Path
from typing import Any

from scgrid.api.progress import ProgressDisplay
from scgrid.api.results import Results
from scgrid.grid.driver import driven, pending_tasks
from scgrid.grid.plan import Plan, Task
from scgrid.grid.planner import make_plan
from scgrid.grid.request import build_config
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
    with Store.claim(out or tempfile.mkdtemp(prefix="scgrid-")) as store:
        plan, tasks = make_plan(store, config)
        clear_report(store.folder)
        results = Results(store, plan)
        with driven(store, plan, tasks, config.options, ProgressDisplay(quiet=quiet)):
            write_report(results)
    return results


def dry_run(source: Any, out: str | Path, **options: Any) -> tuple[Plan, dict[str, Task], dict[str, Task]]:
    """The plan, its tasks, and those that would run. No result changes, and no result folder is made."""
    config = build_config(source, options)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Store.claim(out if Folder(out).names() else scratch) as store,
    ):
        plan, tasks = make_plan(store, config)
        return plan, tasks, pending_tasks(store, tasks)
