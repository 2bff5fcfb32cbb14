"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.support import plan_of, scgrid

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    for line in "".join(examples("docs/tutorial.md", "sh")).splitlines():
        ended = scgrid(*shlex.split(line)[1:], cwd=tmp_path)
        assert ended.returncode == 0, (line, ended.stderr)
        assert "Do not rely" not in ended.stdout, line
    assert len(pd.read_csv(tmp_path / "labels.csv")) == 200
    assert (tmp_path / "corrected.h5ad").exists()
    (script,) = examples("docs/tutorial.md", "python")
    assert "knn" in subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)


def test_the_config_example_plans(store, small_file):
    config = yaml.safe_load(examples("docs/config.md", "yaml")[0])
    config["datasets"]["pancreas"]["path"] = str(small_file)
    entries = plan_of(store, config)[0].entries
    assert sum(not entry.traits["control"] for entry in entries) == 3 * 5 + 3


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)
