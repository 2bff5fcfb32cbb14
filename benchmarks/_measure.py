"""Timing and printing for the benchmarks."""

import os
import subprocess
import sys
import time
from pathlib import Path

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


def wall_timed(*command):
    """A command's wall seconds."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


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
