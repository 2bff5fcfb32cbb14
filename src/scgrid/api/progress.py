"""A progress bar with the time left, or plain lines where there is no terminal."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from scgrid.core.redaction import redact
from scgrid.grid.plan import Plan, Task
from scgrid.storage.record import FAILURES, Record

SECONDS_BETWEEN_LINES = 2
OVERHEAD_SECONDS = 0.1


def _work(task: Task) -> float:
    return task.cost.seconds + OVERHEAD_SECONDS


class ProgressDisplay:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._has_bar = not quiet and (self._console.is_terminal or self._console.is_jupyter)
        columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
        self._bar = Progress(*columns, console=self._console, transient=True)
        self._reasons_shown: set[str] = set()

    def start(self, plan: Plan, pending: dict[str, Task]) -> None:
        self._tasks, self._ended = len(pending), 0
        self._work, self._work_done = sum(map(_work, pending.values())), 0.0
        self._last_line = time.monotonic()
        done = len(plan.titles) - len(pending) - len(plan.skips)
        if not self._quiet:
            self._console.print(
                f"{len(plan.titles):,} tasks: {done:,} done, {len(plan.skips):,} skipped, {len(pending):,} to run"
            )
        if self._has_bar and pending:
            self._row = self._bar.add_task("starting", total=self._work)
            self._bar.start()

    def finished(self, task: Task, record: Record) -> None:
        self._ended += 1
        self._work_done += _work(task)
        if record.status in FAILURES and record.reason not in self._reasons_shown:
            self._reasons_shown.add(record.reason)
            self.warn(f"Failed: {task.title}: {record.reason}")
        now = time.monotonic()
        text = f"{self._ended:,}/{self._tasks:,} tasks"
        if self._ended == 1:  # the pace is taken from here on, so that the engine's start-up is not extrapolated
            self._first = now, self._work_done
        elif self._ended < self._tasks:
            pace = (now - self._first[0]) / (self._work_done - self._first[1])
            text += f", about {timedelta(seconds=round(min(pace * (self._work - self._work_done), 1e9)))} left"
        if self._has_bar:
            self._bar.update(self._row, completed=self._work_done, description=text)
        elif not self._quiet and (now - self._last_line > SECONDS_BETWEEN_LINES or self._ended == self._tasks):
            self._last_line = now
            self._console.print(text)

    def warn(self, message: str) -> None:
        self._console.print(redact(message))

    def stop(self) -> None:
        if self._has_bar:
            self._bar.stop()
