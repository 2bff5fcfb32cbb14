"""The MLflow UI on a result folder."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from scgrid.api.interruption import unwinding_on_sigterm
from scgrid.api.results import Results, load
from scgrid.grid.tracking.client import open_database
from scgrid.grid.tracking.local import local_database
from scgrid.grid.tracking.runs import run_identity, runs_by_identity
from scgrid.grid.tracking.server import Server, serving
from scgrid.report.csv import to_csv
from scgrid.report.drawing import draw
from scgrid.report.figures.classification import confusion_figure
from scgrid.report.figures.figure import present
from scgrid.report.figures.integration import umap_figures
from scgrid.report.ranking import SHOWN

COMPARED_RUNS = 8


def serve_ui(folder: str, port: int | None, say: Callable[[str], None]) -> None:
    """Until it is interrupted. The runs' figures are drawn while it serves, into a temporary folder."""
    results = load(folder)
    database = local_database(results.store)
    found = runs_by_identity(open_database(database), results.store.identity)
    runs = {
        at: found[key] for at, entry in enumerate(results.plan.entries) if (key := run_identity(entry, -1)) in found
    }
    with (
        unwinding_on_sigterm(),
        tempfile.TemporaryDirectory() as artifacts,
        serving(database, Path(artifacts), port) as server,
    ):
        pictures = _draw_artifacts(results, runs, Path(artifacts))
        for _ in zip(range(4 * COMPARED_RUNS), pictures, strict=False):  # while the server starts
            pass
        server.wait_until_ready()
        say("\n".join([*_links(results, runs, server), f"MLflow is at {server.url}. Ctrl-C stops it."]))
        for _ in pictures:
            pass
        server.wait()


def _links(results: Results, runs: dict[int, Any], server: Server) -> Iterator[str]:
    for name, rows in results.standings[results.standings["entry"].isin(runs)].groupby("experiment", sort=False):
        experiment = runs[rows["entry"].iloc[0]].experiment_id
        metrics = SHOWN[results.plan.cases[rows["case"].iloc[0]].task]
        yield f"{name}, all runs:\n  {server.table_link(experiment, (present(rows, *metrics) or metrics)[0])}"
        leaders = rows[(rows["standing"] == "ranked") & (rows["case"] == rows["case"].iloc[0])].head(COMPARED_RUNS)
        if len(leaders) > 1:
            link = server.compare_link(experiment, [runs[entry].run_id for entry in leaders["entry"]])
            yield f"{name}, the leading methods compared:\n  {link}"


def _draw_artifacts(results: Results, runs: dict[int, Any], root: Path) -> Iterator[None]:
    """Each run's confusion matrix or UMAPs, pausing after each run."""
    for position in dict.fromkeys([*results.standings["entry"], *runs]):
        summary = results.summaries[position]
        if position not in runs or not (uri := runs[position].artifact_uri).startswith("mlflow-artifacts:/"):
            continue
        figures = {}
        if "confusion" in summary.overall.tables:
            figures["confusion"] = confusion_figure("", summary)
        elif (layout := results.outcomes.output_table(summary.entry, "umap")) is not None:
            figures = {f"umap_{one.options['colour']}": one for one in umap_figures({summary.entry.method: layout})}
        target = root / uri.removeprefix("mlflow-artifacts:/")
        target.mkdir(parents=True, exist_ok=True)
        for name, figure in figures.items():
            (target / f"{name}.png").write_bytes(draw(figure)["png"])
            (target / f"{name}.csv").write_bytes(to_csv(figure.table))
        yield
