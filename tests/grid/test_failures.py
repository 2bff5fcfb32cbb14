"""One grid of misbehaving methods, run through the command line."""

import os
import uuid
from pathlib import Path

import psutil
import pytest

from scgrid import load
from tests.support import scgrid

FILE = Path(__file__).with_name("faulty_methods.py")
CLASSES = (
    "Spikes",
    "Plain",
    "Raises",
    "RaisesOnOneSplit",
    "Segfaults",
    "Exits",
    "Hangs",
    "Declines",
    "TooShort",
    "Peeks",
)
MARK = uuid.uuid4().hex
pytestmark = pytest.mark.xdist_group("failures")


@pytest.fixture(scope="module")
def grid(small_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("failures") / "out"
    methods = ",".join([*(f"{FILE}:{name}" for name in CLASSES), "nmc"])
    arguments = "--label", "cell_type", "--batch", "batch", "--engine", "serial", "--timeout", 10
    ended = scgrid(
        "run", small_file, *arguments, "--methods", methods, "--out", out, env=os.environ | {"HANG_MARK": MARK}
    )
    results = load(out)
    return ended, results, results.standings.set_index(results.standings["method"].str.split(":").str[-1])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Raises", "ValueError: no convergence"),
        ("Segfaults", "SIGSEGV"),
        ("Exits", "status 3"),
        ("Hangs", "timed out after 10 s"),
        ("TooShort", "shape (3,) for a query of 120 cells"),
        ("Peeks", "shape () for a query"),
    ],
)
def test_the_cause_is_recorded_and_printed(grid, name, cause):
    ended, _, rows = grid
    assert cause in rows.loc[name, "reason"]
    assert cause in ended.stdout


def test_other_methods_finish_and_the_exit_status_is_1(grid):
    ended, results, rows = grid
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    assert rows.loc["nmc", "macro_f1"] > 0.95
    assert results.counts["pending"] == 0


def test_a_method_that_failed_on_one_split_has_no_score(grid):
    row = grid[2].loc["RaisesOnOneSplit"]
    assert row["standing"] == "incomplete"
    assert row[["score", "macro_f1", "seconds"]].isna().all()


def test_a_skip_is_no_failure(grid):
    assert tuple(grid[2].loc["Declines", ["standing", "reason"]]) == ("skipped", "too few anchors")


def test_a_timeout_ends_the_processes_that_the_task_started(grid):
    assert not [process for process in psutil.process_iter(["cmdline"]) if MARK in (process.info["cmdline"] or ())]


def test_a_short_spike_is_measured_and_not_charged_to_other_tasks(grid):
    assert grid[2].loc["Spikes", "peak_mb"] == pytest.approx(500, rel=0.1)
    assert grid[2].loc["Plain", "peak_mb"] < 30
