"""Edits that must change the key of a user's code."""

import sys

import pytest

from scgrid.core.fingerprint import fingerprint
from scgrid.grid.user_code import describe_code


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Importable, and forgotten afterwards."""
    (path := tmp_path / "code").mkdir()
    monkeypatch.syspath_prepend(path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (path / "lab_tools").mkdir()
    (path / "lab_tools/__init__.py").write_text("")
    (path / "lab_tools/values.py").write_text("X = 1")
    yield path
    for name in [name for name in sys.modules if name.startswith("lab_tools")]:
        del sys.modules[name]


def notebook_key(store, cell):
    exec(cell, names := {"__name__": "__main__"})
    return describe_code(store, names["score"], "<object>:score").key


@pytest.mark.parametrize(
    "cell",
    [
        "def score():\n from lab_tools import values\n return values.X",
        "def score():\n import lab_tools.values\n return lab_tools.values.X",
        "import lab_tools.values\ndef score(): return lab_tools.values.X",
    ],
)
def test_a_module_that_a_notebook_function_uses(store, folder, cell):
    before = notebook_key(store, cell)
    assert notebook_key(store, cell) == before
    (folder / "lab_tools/values.py").write_text("X = 22")
    assert notebook_key(store, cell) != before


@pytest.mark.parametrize(
    "cell",
    [
        "import functools, statistics\n@functools.wraps(statistics.mean)\ndef score(): return {}",
        "def score(): return score.weight\nscore.weight = {}",
    ],
)
def test_a_wrapper_or_an_attribute_of_a_function(store, cell):
    assert notebook_key(store, cell.format(1)) == notebook_key(store, cell.format(1))
    assert notebook_key(store, cell.format(1)) != notebook_key(store, cell.format(2))


def test_two_modules_that_swap_their_text(folder):
    (folder / "lab_tools/__init__.py").write_text("from . import values, others")
    keys = set()
    for values, others in (("X = 1", "X = 22"), ("X = 22", "X = 1")):
        (folder / "lab_tools/values.py").write_text(values)
        (folder / "lab_tools/others.py").write_text(others)
        keys.add(fingerprint("lab_tools").key)
    assert len(keys) == 2


def test_a_package_that_is_installed_again_in_a_running_process(tmp_path, monkeypatch):
    (details := tmp_path / "site-packages/lab_package-1.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(details.parent)
    (details / "direct_url.json").write_text('{"url": "file:///lab_package"}')
    keys = set()
    for version, text in (("1", "X = 1"), ("1", "X = 22"), ("2", "X = 22\n")):
        (details.parent / "lab_package.py").write_text(text)
        (details / "METADATA").write_text(f"Name: lab_package\nVersion: {version}\n")
        (details / "RECORD").write_text(f"lab_package.py,,{len(text)}\n")
        found = fingerprint("lab_package")
        assert found.versions == {"lab_package": version}
        keys.add(found.key)
    assert len(keys) == 3
