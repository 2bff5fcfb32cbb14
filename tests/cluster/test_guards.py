"""What is refused, limited or hidden before it can do harm on a cluster."""

import json
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import scgrid
from scgrid.api.submit import submit
from scgrid.cli.grid_run import print_dry_run
from scgrid.core.errors import InputError
from scgrid.core.redaction import redact
from scgrid.grid.submission import bundle
from scgrid.grid.tracking import local
from scgrid.storage import disks
from scgrid.storage.record import Record
from tests.cluster.network import command_line
from tests.support import wait_until


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://ann:p@ss@host/x?a=1", "at https://***@host/x?a=1"),
        ("postgresql://ann:a/b@host/db", "postgresql://***@host/db"),
        ("http://h/k?X-Amz-Signature=abc&x=1", "http://h/k?X-Amz-Signature=***&x=1"),
        ("token 0123456789 is wrong", "token *** is wrong"),
        ("ann@host has 1 of http://host:80/x", "ann@host has 1 of http://host:80/x"),
    ],
)
def test_credentials_are_hidden(monkeypatch, text, shown):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "0123456789")
    monkeypatch.setenv("USE_TOKEN", "1")
    assert redact(text) == shown


@pytest.mark.parametrize(
    ("arguments", "out", "message"),
    [
        (["grid.yaml"], "out", "temporary job folder"),
        (["grid.yaml", "--tracking-uri", "http://ann:word@127.0.0.1"], "/out", "holds a credential"),
        (["absent.yaml"], "/out", "does not exist"),
    ],
)
def test_submit_refuses_before_it_connects(arguments, out, message):
    with pytest.raises(InputError, match=message):
        submit(arguments, out, address="http://127.0.0.1:0")


def test_results_inside_rays_job_folder_are_refused(tmp_path, small_file):
    out = tmp_path / "runtime_resources/working_dir_files/_ray_pkg_1/out"
    with pytest.raises(InputError, match="temporary job folder"):
        scgrid.run(small_file, out, label="cell_type", engine="serial")
    assert not out.exists()


def test_a_job_takes_what_is_named_by_a_relative_path_and_nothing_else(tmp_path, monkeypatch):
    sent = ["work/grid.yaml", "work/m.csv", "data/a.zarr/X/0", "work/code/mine.py", "work/code/help/__init__.py"]
    for name in [*sent, "work/.env", "work/batch/notes.txt", "data/large.h5ad"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    datasets = {"a": {"path": "../data/a.zarr", "batch": "batch"}, "b": {"path": str(tmp_path / "data/large.h5ad")}}
    methods = ["svm", "sklearn.svm:SVC", {"code/mine.py:Mine": {"markers": "m.csv"}}]
    (tmp_path / sent[0]).write_text(json.dumps({"datasets": datasets, "experiments": {"e": {"methods": methods}}}))
    monkeypatch.chdir(tmp_path / "work")
    files = bundle.files_to_send(["grid.yaml", "--timeout", "5"])
    assert files == {tmp_path / name for name in sent}
    start = tmp_path / "job" / bundle.stage(files, tmp_path / "job")
    assert (start / "../data/a.zarr/X/0").is_file()
    monkeypatch.setattr(bundle, "MOST_BYTES", 9)
    with pytest.raises(InputError, match="shared storage"):
        bundle.files_to_send(["grid.yaml"])


def test_sqlite_is_never_opened_on_a_network_file_system(store, monkeypatch):
    assert local.database_in_place(store) == store.folder.path / "mlflow.db"
    mounts = {"/": "ext4", str(store.folder.path.resolve()): "nfs4"}
    table = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    monkeypatch.setattr(disks.tempfile, "tempdir", str(store.folder))
    assert local.database_in_place(store) is None
    assert disks.local_temporary_folder() == Path("/tmp")
    with pytest.raises(InputError, match="network file system"):
        local.refuse_network_database(f"sqlite:///{store.folder}/other.db")


def test_a_late_second_attempt_does_not_replace_the_first_record(store):
    for value in (1, 2):
        store.save(Record("key", "done", metrics={"attempt": value}))
    assert store.done("key").metrics == {"attempt": 1}


def test_the_memory_limit_covers_a_tasks_processes_and_a_dry_run_lists_what_is_left(small_file, tmp_path, capsys):
    methods = ["nmc", f"{Path(__file__).with_name('methods.py')}:Glutton"]
    experiment = {"design": {"cross_validation": {"folds": 2}}, "methods": methods, "controls": False}
    config = {"datasets": {"cells": {"path": small_file, "label": "cell_type"}}, "experiments": {"e": experiment}}
    results = scgrid.run(config, tmp_path, engine="serial", memory_mb=250, timeout=120, quiet=True)
    assert [(record.status, record.reason) for _, record in results.outcomes.failures()] == [
        ("out_of_memory", "went over the limit of 250 MB")
    ] * 2
    wait_until(lambda: not any("held = b'x' * (150" in command_line(process) for process in psutil.process_iter()), 10)

    print_dry_run(config, tmp_path, {})
    printed = capsys.readouterr().out
    assert f"tasks would run; {results.counts['done']} done, 0 skipped." in printed
    assert printed.count("\npending ") == 5
    assert "on one core" in printed
