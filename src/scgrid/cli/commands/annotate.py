from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scgrid.cli.options import Dataset, Experiment, Overwrite, Settings


def command(
    query: Annotated[str, Argument(metavar="QUERY", help="The data file to label.")],
    out: Annotated[Path, Option("--output", "--out", "-o", help="A .csv or .h5ad file.")],
    results: Annotated[str | None, Option(metavar="DIR", help="A result folder, whose winner is used.")] = None,
    reference: Annotated[str | None, Option(metavar="DATA", help="Labelled cells.  [default: the folder's]")] = None,
    label: Annotated[str | None, Option(metavar="COL", help="The reference's column of cell types.")] = None,
    labels: Annotated[str | None, Option(metavar="FILE", help="A table of the reference's annotations.")] = None,
    batch: Annotated[str | None, Option(metavar="COL", help="The reference's column of batches.")] = None,
    layer: Annotated[str | None, Option(help="The reference's X, raw or layer.")] = None,
    scale: Annotated[str | None, Option(metavar="counts|linear|log|log2", help="Of the reference.")] = None,
    query_batch: Annotated[str | None, Option(metavar="COL", help="The query's column of batches.")] = None,
    query_layer: Annotated[str | None, Option(help="The query's X, raw or layer.")] = None,
    query_scale: Annotated[str | None, Option(metavar="counts|linear|log|log2", help="Of the query.")] = None,
    method: Annotated[str | None, Option(help="A classifier.  [default: the winner, else svm]")] = None,
    settings: Settings = None,
    experiment: Experiment = None,
    dataset: Dataset = None,
    novelty: Annotated[
        float | None, Option(metavar="RATE", help="False rejections allowed; 0 turns it off.  [default: 0.05]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Label new cells with the winning classifier, rejecting new cell types."""
    options = {name: value for name, value in locals().items() if value is not None}
    from scgrid.api.annotate import annotate

    print(annotate(**options))
    print(f"Wrote {out}")
