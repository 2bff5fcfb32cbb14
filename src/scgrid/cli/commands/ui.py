from functools import partial
from typing import Annotated

from typer import Option

from scgrid.cli.options import ResultFolder


def command(
    folder: ResultFolder,
    port: Annotated[int | None, Option(help="On 127.0.0.1.  [default: 5000, or any that is free]")] = None,
) -> None:
    """Open the runs in the MLflow UI. A missing mlflow.db is rebuilt from the records."""
    from scgrid.api.ui import serve_ui

    serve_ui(folder, port, partial(print, flush=True))
