import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from scgrid.methods.classify.celltypist import CellTypist
from tests.support import as_cells, planted, scgrid

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("celltypist"), reason="celltypist is not installed")]

WATCHED_FIT = """
import logging, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event)
        raise OSError(event)

sys.addaudithook(refuse)
from scgrid.methods.classify.celltypist import CellTypist
from scgrid.methods.conformance_data import simulated_counts

cells = simulated_counts(60, seed=0)
assert all(CellTypist().fit(cells)(cells).labels == cells.labels)
assert not logging.getLogger().handlers
"""


def with_home(folder):
    folder.mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL", "CELLTYPIST"))}
    return kept | {"HOME": str(folder)}


def test_it_is_a_logistic_regression_for_each_population_on_clipped_z_scores():
    cells = as_cells(planted(), "log_cp10k")
    train, query = cells.take_cells(np.arange(160)), cells.take_cells(np.arange(160, 240))
    scaler = StandardScaler().fit(train.matrix.toarray())
    known, unknown = (np.minimum(scaler.transform(part.matrix.toarray()), 10) for part in (train, query))
    names = np.unique(train.labels)
    scores = np.array([LogisticRegression().fit(known, train.labels == n).decision_function(unknown) for n in names])
    found = CellTypist().fit(train)(query)
    assert list(found.labels) == list(names[scores.argmax(axis=0)])
    assert np.allclose(found.confidence, expit(scores.max(axis=0)), atol=1e-3)
    assert list(CellTypist(sgd=True).fit(train)(query).labels) == list(query.labels)


def test_it_contacts_no_host_and_leaves_the_home_folder_empty(tmp_path):
    done = subprocess.run([sys.executable, "-c", WATCHED_FIT], env=with_home(tmp_path / "home"), capture_output=True)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr
    assert list((tmp_path / "home").iterdir()) == []


def test_a_run_preloads_it_without_making_its_folder(small_file, tmp_path):
    options = ("--label", "cell_type", "--methods", "celltypist", "--folds", 2, "--engine", "serial")
    done = scgrid("run", small_file, *options, "--out", tmp_path / "out", env=with_home(tmp_path / "home"))
    assert done.returncode == 0 and "0 skipped" in done.stdout, done.stdout + done.stderr
    assert not (tmp_path / "home" / ".celltypist").exists()
