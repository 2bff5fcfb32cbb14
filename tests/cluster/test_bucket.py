"""Result folders and data in an S3 server on loopback."""

import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import anndata
import pytest

import scgrid
from scgrid.core.errors import InputError
from scgrid.grid.tracking.local import local_database
from scgrid.storage import lease
from scgrid.storage.folder import LOCK, Folder, FolderInUse
from scgrid.storage.store import Store
from tests import support
from tests.s3 import outage, s3_server
from tests.storage.samples import read


@pytest.fixture(scope="module")
def server():
    with s3_server():
        yield


@pytest.fixture
def prefix(server):
    return f"s3://lab/{uuid.uuid4().hex} [1]"


@pytest.mark.parametrize("where", ["bucket", "disk"])
def test_both_kinds_of_folder_behave_alike(prefix, tmp_path, where):
    folder = Folder(prefix if where == "bucket" else tmp_path / "new")
    assert (folder.exists(), folder.names(), folder.sizes("a")) == (False, [], {})
    for name, content in {"a/1": b"x", "a/b/2": b"", "ab": b"yy", "*": b"z"}.items():
        folder.write(name, content)
    assert (sorted(folder.names()), folder.sizes("a")) == (["*", "a", "ab"], {"1": 1, "b/2": 0})
    assert (folder.read("a/b/2"), folder.exists("a/b"), folder.exists("a/b/")) == (b"", True, True)
    folder.remove("*")
    folder.remove("a")
    assert (folder.names(), folder.exists("a")) == (["ab"], False)
    with pytest.raises(FileNotFoundError):
        folder.read("a/1")


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("s3://absent/x", "bucket 'absent' does not exist"),
        ("gs://lab/x", "give a path or s3://"),
        ("s3://me:pass/word@lab/x", "Credentials do not belong"),
    ],
)
def test_bad_locations(server, location, message):
    with pytest.raises(InputError, match=message), Store.claim(location):
        pass


def test_a_live_lease_is_refused_a_dead_one_taken_and_a_lost_one_stops_its_holder(prefix, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.05)
    first = Folder(prefix)
    first.write(LOCK, b"a driver that died")
    with first.locked():
        monkeypatch.setattr(lease, "MISSED_RENEWALS", 2000)
        with pytest.raises(FolderInUse), Folder(prefix).locked():
            pass
        with pytest.raises(FolderInUse):
            support.wait_until(lambda: first.write(LOCK, b"another driver"))


def test_a_driver_that_loses_its_lease_writes_no_more(prefix, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.05)
    with pytest.raises(FolderInUse), Store.claim(prefix) as store:
        support.wait_until(lambda: Folder(prefix).write(LOCK, b"another driver") or store.write_json("a", 1), 20)


def test_a_start_during_an_outage_names_the_cause_and_loses_nothing(prefix, store):
    with Store.claim(prefix) as first:
        first.write_json("kept.json", 1)
    with outage():
        with pytest.raises(OSError, match=r"Could not connect.*store is down, or AWS_ENDPOINT"), Store.claim(prefix):
            pass
        with pytest.raises(InputError, match=r"Cannot reach s3://lab/cells\.h5ad: Could not connect"):
            read(store, "s3://lab/cells.h5ad")
    with Store.claim(prefix) as second:
        assert (second.identity, second.read_json("kept.json")) == (first.identity, 1)


@pytest.mark.slow
def test_a_run_from_and_to_the_bucket_can_be_read_and_holds_no_credential(prefix, small_file, capfd):
    Folder(prefix).write("cells.h5ad", small_file.read_bytes())
    out, leaker = f"{prefix}/out", f"{Path(__file__).with_name('methods.py')}:Leaker"
    design = {"cross_validation": {"folds": 2}}
    config = {
        "datasets": {"cells": {"path": f"{prefix}/cells.h5ad", "label": "cell_type"}},
        "experiments": {"e": {"design": design, "methods": ["nmc", leaker], "controls": False}},
    }
    scgrid.run(config, out, engine="serial")
    results, folder = scgrid.load(out), Folder(out)
    assert (results.counts["failed"], results.counts["skipped"], results.counts["pending"]) == (2, 3, 0)
    assert set(results.export("nmc")["cell"]) == set(anndata.read_h5ad(small_file).obs_names)
    assert results.outcomes.failures()[0][1].reason == "RuntimeError: denied for ***"
    everything = b"".join(map(folder.read, folder.sizes(""))) + "".join(capfd.readouterr()).encode()
    assert b"denied for ***" in folder.read("mlflow.db")
    for secret in (b"test-secret-key", b"test-access-key", b"hunter2hunter2"):
        assert secret not in everything

    folder.remove("mlflow.db")
    with closing(sqlite3.connect(local_database(Store(out)))) as database:
        assert database.execute("select count(*) from runs").fetchone() == (6,)
