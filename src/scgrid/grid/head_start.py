"""Starts what a new run will need while the driver is still importing and planning."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from scgrid.grid.execution.processes import started_ahead
from scgrid.grid.execution.worker import FORK_SERVER, thread_variables
from scgrid.grid.tracking.protocol import VARIABLES, WRITER


@contextmanager
def head_start(out: str | Path | None, options: dict[str, Any]) -> Iterator[None]:
    """Not for a folder that has a report: it may have nothing left to run."""
    with ExitStack() as stack:
        if out is None or not Path(out, "report.html").expanduser().exists():
            stack.enter_context(started_ahead(WRITER, VARIABLES))
            if options.get("engine") == "serial" and not options.get("cpus"):
                stack.enter_context(started_ahead(FORK_SERVER, thread_variables(1)))
        yield
