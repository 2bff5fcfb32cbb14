"""Timing and printing for the benchmarks."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from scgrid.numerics.jit import compile_kernels


def shared():
    """The folder with `data/` and `reference/`."""
    if "SCGRID_TEST_DATA" not in os.environ:
        sys.exit("Set SCGRID_TEST_DATA to the folder that holds data/ and reference/.")
    return Path(os.environ["SCGRID_TEST_DATA"])


def cpu_timed(function, *arguments):
    """The function's result and its CPU seconds on one thread, compilation left out."""
    compile_kernels()
    with threadpool_limits(1):
        start = time.process_time()
        result = function(*arguments)
        return result, time.process_time() - start


def wall_and_peak(*command):
    """A command's wall seconds, and the peak MB of its own process. Linux only."""
    start, peak_mb = time.perf_counter(), 0.0
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            # The kernel's own account of a child starts at the size of its parent.
            peak_mb = max(peak_mb, peak_of(process.pid))
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return time.perf_counter() - start, peak_mb


def peak_of(process):
    """The peak resident MB of a process ID, or of `self`; 0 once it has ended."""
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def wall_timed(*command):
    """A command's wall seconds."""
    return wall_and_peak(*command)[0]


def task_usage(results):
    """The finished tasks by title, with `kind` (the method or analysis), `cpu_seconds` and `peak_mb`."""
    records = {title: results.outcomes.record(key) for key, title in results.plan.titles.items()}
    table = pd.DataFrame(
        {title: record.usage for title, record in records.items() if record and record.status == "done"}
    ).T
    kinds = table.index.str.replace(r"(^score|^pool) .*|(.*?) (of|on) .*", r"\1\2", regex=True)
    return table[["cpu_seconds"]].assign(kind=kinds, peak_mb=table.filter(like="_mb").max(axis=1))


def print_rows(rows):
    """Dictionaries as a Markdown table, a row as soon as it is measured."""
    for number, row in enumerate(rows):
        if number == 0:
            print("| " + " | ".join(row) + " |\n|" + "---|" * len(row))
        texts = (
            f"{value:,.0f}"
            if isinstance(value, float) and value >= 100
            else f"{value:.3g}"
            if isinstance(value, float)
            else str(value)
            for value in row.values()
        )
        print("| " + " | ".join(texts) + " |", flush=True)
