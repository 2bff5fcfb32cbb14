"""Users' own methods, metrics and programs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from scgrid import run
from scgrid.core.ledger import LEDGER
from scgrid.grid.user_code import describe_code
from scgrid.methods.checks import BadOutput
from scgrid.methods.plugins import load_reference
from scgrid.methods.registry import find_method
from tests.support import as_cells, planted, scgrid

ROOT = Path(__file__).parents[2]

NOTEBOOK = """
import json, sys, numpy as np, scgrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.linear_model import RidgeClassifier
from scgrid.api.run import dry_run

def first(values):
    return values[POSITION]

POSITION = 0

class Constant(scgrid.Classifier):
    shift: int = 0
    def fit(self, train):
        return lambda query: scgrid.Prediction(np.full(len(query), first(sorted(set(train.labels))[self.shift:])))

def hits(truth, predicted):
    return (truth == predicted).sum()

methods = [Constant(shift=2), make_pipeline(MaxAbsScaler(), RidgeClassifier())]
config = {
    "datasets": {"d": {"path": sys.argv[1], "label": "cell_type", "batch": "batch"}},
    "experiments": {"e": {"methods": methods, "metrics": [hits], "controls": False}},
}
def pending():
    return sorted(task.title for task in dry_run(config, sys.argv[2])[2].values() if "method" in task.arguments)
before = pending()
results = scgrid.run(config, sys.argv[2], engine=sys.argv[3], quiet=True)
POSITION = -1
hits = dict(zip(results.standings["method"], results.standings["user_hits"]))
print(json.dumps([before, pending(), hits]))
"""


@pytest.mark.parametrize(
    "engine", ["serial", *(pytest.param(name, marks=pytest.mark.slow) for name in ("ray", "dask"))]
)
def test_notebook_objects_run_resume_and_rerun_when_edited(small_file, tmp_path, engine):
    def session():
        command = [sys.executable, "-c", NOTEBOOK, small_file, tmp_path / "out", engine]
        return json.loads(subprocess.check_output(command).splitlines()[-1])

    before, after_edit, hits = session()
    assert len(before) == 4
    assert [title.split()[0] for title in after_edit] == ["Constant"] * 2
    assert hits["Constant"] == (planted().obs["cell_type"] == "unknown").sum()
    assert hits["Pipeline"] > 220
    assert session()[0] == []


def test_the_examples_of_the_docs(small_file, tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    folder = shutil.copytree(ROOT / "examples", tmp_path / "my examples")
    shutil.copy(small_file, folder / "cells.h5ad")
    results = run(folder / "extending.yaml", tmp_path / "out", engine="serial", quiet=True)
    assert results.counts["failed"] == 0
    in_r, ours = results.export("command"), results.export("nmc")
    pd.testing.assert_series_equal(in_r["predicted"], ours["predicted"])
    rows = results.standings.set_index("label")
    assert rows.loc["nmc", "user_matthews_corrcoef"] == matthews_corrcoef(ours["truth"], ours["predicted"])
    assert rows.loc["my_methods.py:Correlation (power=1.0)", "user_worst_recall"] > 0.9
    assert rows.loc["my_methods.py:Centring", "user_batch_spread"] < 1e-4 < rows.loc["uncorrected", "user_batch_spread"]
    assert rows.loc["command", "peak_mb"] > 50  # R itself
    page = (ROOT / "docs/extending.md").read_text()
    for part in [*(folder / "my_methods.py").read_text().split("\n\n\n"), (folder / "extending.yaml").read_text()]:
        assert part.strip() in page


def test_a_worker_without_the_files_gets_them_from_the_store(store, tmp_path):
    folder = tmp_path / "code"
    (folder / "shipped_parts").mkdir(parents=True)
    (folder / "shipped_parts/__init__.py").write_text("")
    (folder / "shipped_parts/values.py").write_text("ANSWER = 42")
    (folder / "random.py").write_text("from shipped_parts import values\ndef answer(): return values.ANSWER")
    reference = f"{folder}/random.py:answer"
    shipment = describe_code(store, load_reference(reference), reference).shipment
    shutil.rmtree(folder)
    script = f"""
from scgrid.grid.user_code import Store, unpacked
with unpacked(Store({str(store.folder)!r}), {shipment!r}) as function: print(function())"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "42\n"


def test_an_entry_point_is_listed_and_found(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/my_methods.py", tmp_path / "offered.py")
    details = tmp_path / "offered-1.0.dist-info"
    details.mkdir()
    (details / "METADATA").write_text("Name: offered\nVersion: 1.0\n")
    (details / "entry_points.txt").write_text("[scgrid.classifiers]\ncosine = offered:Correlation\n")
    listed = {method["name"]: method for method in json.loads(scgrid("methods", "--json", cwd=tmp_path).stdout)}
    assert listed["cosine"]["settings"]["power"] == 1


PROGRAM = """
import csv, subprocess, sys, time
hold = "x = bytearray(b'1') * (200 << 20); import sys; print(flush=True); sys.stdin.read()"
children = [subprocess.Popen([sys.executable, "-c", hold], stdin=-1, stdout=-1) for _ in range(2)]
[child.stdout.readline() for child in children]
time.sleep(1)
[child.communicate() for child in children]
assert sys.argv[1] == "$HOME; x"
cells = [row["cell"] for row in csv.DictReader(open(sys.argv[2] + "/cells.csv"))]
open(sys.argv[2] + "/embedding.csv", "w").write("cell,x\\n" + "".join(f"{c},{c[4:]}\\n" for c in reversed(cells)))
"""


@pytest.mark.parametrize("word", ["k=5.txt", "--model=k=5.txt"])
def test_editing_a_file_that_a_command_names_changes_its_key(tmp_path, word):
    kind, found = find_method("command", "classify"), []
    for text in ("1", "22"):
        (tmp_path / "k=5.txt").write_text(text)
        found.append(kind.parse({"run": f"cat {word}"}, where="", folder=tmp_path).contents)
    assert found[0] != found[1]


def test_a_program_runs_without_a_shell_and_is_charged_for_its_whole_tree(tmp_path, monkeypatch):
    monkeypatch.setattr(LEDGER, "outside_peak_mb", 0)
    (tmp_path / "program.py").write_text(PROGRAM)
    kind, settings = find_method("command", "integrate"), {"run": f"{sys.executable} program.py '$HOME; x'"}
    method, cells = kind.parse(settings, where="", folder=tmp_path), as_cells(planted(), labels=False)
    np.testing.assert_array_equal(method.correct(cells)[:, 0], np.arange(240) + 1)
    assert 400 < LEDGER.outside_peak_mb < 480
    (tmp_path / "program.py").write_text("raise SystemExit(4)")
    edited = kind.parse(settings, where="", folder=tmp_path)
    assert edited.contents != method.contents
    with pytest.raises(BadOutput, match="status 4"):
        edited.correct(cells)


def test_an_outside_corrector_gets_the_input_of_the_others():
    outside, uncorrected = (find_method(name, "integrate") for name in ("command", "uncorrected"))
    assert outside(run="true").shown_settings() == uncorrected().shown_settings() | {"run": "true"}
    assert not outside.by_default
