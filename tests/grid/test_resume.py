"""Interrupting a grid, and running it again."""

import json
import random
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import pandas as pd
import pytest

from scgrid import load, run
from tests.support import SCGRID, scgrid, scores, wait_until

OPTIONS = {"label": "cell_type", "methods": "nmc,svm,knn", "folds": 3}
pytestmark = pytest.mark.xdist_group("resume")


def arguments(data, out, engine="serial"):
    return ["run", str(data), *(f"--{k}={v}" for k, v in OPTIONS.items()), f"--engine={engine}", f"--out={out}"]


def records(out):
    return {path.name: path.read_bytes() for path in out.glob("store/records/*.json")}


def mlflow_runs(out):
    """How many active runs there are of each name, status and logged accuracy."""
    query = """select name, status, value from runs
        left join latest_metrics m on m.run_uuid = runs.run_uuid and key = 'accuracy'
        where lifecycle_stage = 'active'"""
    with closing(sqlite3.connect(out / "mlflow.db")) as database:
        return Counter(database.execute(query))


@pytest.fixture(scope="module")
def clean(small_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("clean") / "out"
    run(small_file, out, engine="serial", quiet=True, **OPTIONS)
    return out


def assert_equal_to(clean, out):
    pd.testing.assert_series_equal(*(scores(pd.read_csv(folder / "results.csv")) for folder in (out, clean)))
    assert mlflow_runs(out) == mlflow_runs(clean)


def test_mlflow_has_a_finished_run_for_each_method_with_a_child_for_each_split(clean):
    runs = mlflow_runs(clean)
    assert {status for _, status, _ in runs} == {"FINISHED"}
    assert set(runs.values()) == {1}
    assert sorted(name for name, *_ in runs if name.startswith("svm")) == [
        "svm on small",
        *(f"svm on small, split {fold}" for fold in range(3)),
    ]
    with closing(sqlite3.connect(clean / "mlflow.db")) as database:
        metrics = {key for (key,) in database.execute("select key from metrics")}
        parameters = {key for (key,) in database.execute("select key from params")}
    assert {"macro_f1", "fit_cpu_seconds", "predict_seconds", "peak_mb"} <= metrics
    assert any(key.startswith("f1/CD4pos_CD25 T Reg") for key in metrics)
    assert {"k", "seed", "normalisation"} <= parameters


@pytest.mark.parametrize("engine", ["serial", pytest.param("ray", marks=pytest.mark.slow)])
def test_killed_drivers_and_a_moved_folder_repeat_and_lose_nothing(clean, small_file, tmp_path, engine):
    out, kept = tmp_path / "first", {}
    moments = [lambda: (out / "scgrid.json").exists(), lambda: len(records(out)) > 4, lambda: len(records(out)) > 20]
    for number, has_come in enumerate(moments):
        with subprocess.Popen(SCGRID + arguments(small_file, out, engine), stderr=subprocess.DEVNULL) as driver:
            wait_until(has_come)
            time.sleep(random.Random(number).uniform(0, 0.1))
            driver.kill()
        kept = records(out) | kept
        out = out.rename(tmp_path / f"moved {number} [100%]?")
    assert scgrid(*arguments(small_file, out, engine)).returncode == 0
    assert kept.items() <= records(out).items()
    assert_equal_to(clean, out)


def test_a_half_written_record_or_lost_file_reruns_only_that_task(clean, small_file, tmp_path):
    out = shutil.copytree(clean, tmp_path / "out")
    fits = [name for name, text in records(out).items() if b"predictions.parquet" in text]
    cut = out / "store/records" / fits[0]
    cut.write_bytes(cut.read_bytes()[:50])
    (out / json.loads(records(out)[fits[1]])["output"] / "predictions.parquet").write_bytes(b"")
    assert load(out).counts["pending"] == 2
    run(small_file, out, engine="serial", quiet=True, **OPTIONS)
    assert {name for name, text in records(out).items() if text != records(clean)[name]} == set(fits[:2])
    assert_equal_to(clean, out)


def test_a_finished_grid_starts_no_engine(clean, small_file, tmp_path):
    out = shutil.copytree(clean, tmp_path / "out")
    script = "import sys, scgrid; scgrid.run(*sys.argv[1:], **%r); print('ray' in sys.modules)" % OPTIONS  # noqa: UP031
    assert subprocess.check_output([SCGRID[0], "-c", script, small_file, out], text=True).strip() == "False"
    assert records(out) == records(clean)


def test_results_of_an_earlier_plan_are_not_shown(clean, small_file, tmp_path):
    out = shutil.copytree(clean, tmp_path / "out")
    run(small_file, out, quiet=True, **OPTIONS | {"methods": "nmc"})
    assert list(pd.read_csv(out / "ranking.csv")["method"]) == ["nmc"]
    assert not [name for name, *_ in mlflow_runs(out) if name.startswith("svm")]
    run(small_file, out, quiet=True, **OPTIONS)
    assert_equal_to(clean, out)


def test_a_second_driver_is_refused(small_file, store):
    ended = scgrid(*arguments(small_file, store.folder))
    assert ended.returncode == 2
    assert "Another scgrid run" in ended.stderr


@pytest.mark.slow
def test_a_full_disk_loses_nothing_that_was_finished(clean, small_file, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300k", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("cannot mount a small file system")
    try:
        ended = scgrid(*arguments(small_file, disk / "out"))
        out = shutil.copytree(disk / "out", tmp_path / "out")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
    assert ended.returncode in (1, 2)
    assert "No space left" in ended.stderr
    assert "Traceback" not in ended.stderr
    kept = records(out)
    assert 0 < len(kept) < len(records(clean))
    assert scgrid(*arguments(small_file, out)).returncode == 0
    assert kept.items() <= records(out).items()
    assert_equal_to(clean, out)
