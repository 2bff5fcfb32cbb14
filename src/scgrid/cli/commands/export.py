from pathlib import Path
from typing import Annotated

from typer import Option

from scgrid.cli.options import ResultFolder


def command(
    folder: ResultFolder,
    method: Annotated[str, Option(help="The method whose result to write.")],
    output: Annotated[Path, Option("--output", "-o", help=".csv for a classifier, .h5ad for a corrector.")],
    experiment: Annotated[str | None, Option(help="Needed if several have the method.")] = None,
    dataset: Annotated[str | None, Option(help="Needed if several have the method.")] = None,
    settings: Annotated[str | None, Option(metavar="JSON", help='Enough to choose one: {"k": 9}')] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a file that scgrid did not write.")] = False,
) -> None:
    """Write one method's predictions or corrected data."""
    from scgrid.api.results import load
    from scgrid.report.saving import save

    result = load(folder).export(method, experiment=experiment, dataset=dataset, settings=settings)
    save(result, output, overwrite=overwrite)
    print(f"Wrote {output}")
