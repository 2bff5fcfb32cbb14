"""The report and the MLflow UI of one grid with awkward labels."""

import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scgrid import load, run
from scgrid.report.csv import escape, to_csv
from scgrid.report.files import write_report
from tests.browser import browser_page
from tests.support import SCGRID, TYPES, planted

LABELS = ("</script><script>document.title='run'</script>", "=1+1", "$a^$ & CD4+/CD25 \x07 " + "long " * 30 + "T")
pytestmark = pytest.mark.xdist_group("page")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    data = planted()
    data.obs["cell_type"] = data.obs["cell_type"].map(dict(zip(TYPES, LABELS, strict=True)))
    config = {
        "datasets": {"<b>mine</b>": {"anndata": data, "label": "cell_type", "batch": "batch"}},
        "experiments": {
            "genes": {"methods": ["nmc", "knn"], "genes": [10, "all"], "controls": False},
            "integrate": {"design": "integration", "methods": ["combat"], "entropy_k": [5, 20], "scib": False},
        },
    }
    results = run(config, tmp_path_factory.mktemp("page") / "out", engine="serial", quiet=True)
    assert results.counts["failed"] == 0
    return results


def test_each_figure_is_saved_as_svg_and_png_with_its_table(grid):
    figures = grid.store.folder.path / "figures"
    names = {path.stem for path in figures.iterdir()}
    for wanted in (
        "ranking",
        "f1-by-population",
        "confusion",
        "risk-against",
        "against-genes",
        "umap-by-batch",
        "ari-of",
    ):
        assert any(wanted in name for name in names), wanted
    for name in names:
        assert ElementTree.parse(figures / f"{name}.svg").getroot().tag.endswith("svg")
        assert (figures / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert len(pd.read_csv(figures / f"{name}.csv"))
    (curve,) = figures.glob("*against-genes*.csv")
    assert set(pd.read_csv(curve)["genes"]) == {10, 120}


def test_the_api_keeps_labels_exact_and_csv_escapes_them(grid):
    assert set(grid.export("nmc", settings={"genes": 10})["truth"]) == set(LABELS)
    assert set(grid.export("combat").obs["label"]) == set(LABELS)
    assert "'=1+1" in set(pd.read_csv(grid.store.folder.path / "tables/populations.csv")["population"])


@given(st.text("=+-@' \t1.e,\"\nA", min_size=1))
def test_the_csv_escape_can_be_undone(text):
    table = pd.DataFrame({"label": [text], "value": [-1.5]})
    written = pd.read_csv(io.BytesIO(to_csv(table)), dtype=str, keep_default_na=False).iloc[0]
    assert (written["label"].removeprefix("'"), written["value"]) == (text, "-1.5")


def test_numbers_in_text_are_not_escaped():
    assert [escape(text) for text in ("-1", "+2.5e3", "-1+1", "@x")] == ["-1", "+2.5e3", "'-1+1", "'@x"]


@pytest.mark.parametrize("kept", [0, 0.7])
def test_a_partial_grid_has_a_report_that_says_so(grid, tmp_path, kept):
    out = shutil.copytree(grid.store.folder.path, tmp_path / "out")
    records = sorted(out.glob("store/records/*"), key=lambda path: path.stat().st_mtime)
    for record in records[int(kept * len(records)) :]:
        record.unlink()
    write_report(load(out))
    assert f"{len(records) - int(kept * len(records))} tasks are pending" in (out / "report.html").read_text()


@pytest.mark.slow
def test_the_page_opens_alone_in_a_browser(grid, tmp_path):
    mailed = shutil.copy(grid.store.folder.path / "report.html", tmp_path / "mailed.html")
    with browser_page() as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(mailed.as_uri())
        assert page.title() == "scgrid report"
        assert page.locator("script, summary b").count() == 0
        assert page.locator(".verdict").first.inner_text() == " ".join(grid.verdicts[0])
        widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
        assert len(widths) == len(list(grid.store.folder.path.glob("figures/*.svg")))
        assert min(widths) > 100
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert [url for url in requested if not url.startswith("data:")] == [mailed.as_uri()]


@pytest.mark.slow
def test_the_ui_rebuilds_a_moved_folders_runs_and_its_links_land(grid, tmp_path):
    out = shutil.copytree(grid.store.folder.path, tmp_path / "moved")
    (out / "mlflow.db").unlink()
    with subprocess.Popen([*SCGRID, "ui", out, "--port=0"], stdout=subprocess.PIPE, text=True) as ui:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += (line := ui.stdout.readline())
                assert line, printed
            table, comparison = re.findall(r"http://\S+#\S+", printed)[:2]
            with browser_page() as page:
                page.goto(comparison)
                page.get_by_text("Comparing 4 Runs").first.wait_for()
                page.locator(".parcoords .axis-title", has_text="genes").first.wait_for()
                page.screenshot(path=tmp_path / "compare.png")
                page.goto(table)
                page.get_by_text("4 matching runs").wait_for()
                page.get_by_text("Sort: macro_f1").wait_for()
                page.screenshot(path=tmp_path / "table.png")
                page.get_by_role("link", name="nmc (genes=all) on <b>mine</b>", exact=True).click()
                page.get_by_role("tab", name="Artifacts").click()
                page.get_by_text("confusion.png").first.click()
                page.wait_for_function("[...document.images].some(i => i.alt == 'confusion.png' && i.naturalWidth)")
                page.screenshot(path=tmp_path / "artifact.png")
        finally:
            ui.terminate()
