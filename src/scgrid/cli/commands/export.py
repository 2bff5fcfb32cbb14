from pathlib import Path
from typing import Annotated

from typer import Option

from scgrid.cli.options import Dataset, Experiment, Overwrite, ResultFolder, Settings
from scgrid.core.errors import InputError, unknown


def command(
    folder: ResultFolder,
    output: Annotated[
        Path, Option("--output", "-o", help=".csv for a classifier, .h5ad for a corrector, a folder for a layout.")
    ],
    method: Annotated[str | None, Option(help="The method whose result to write.")] = None,
    layout: Annotated[
        str | None, Option(metavar="abdelaal", help="Write all classifiers as that study's Snakemake workflow does.")
    ] = None,
    experiment: Experiment = None,
    dataset: Dataset = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
) -> None:
    """Write one method's predictions or corrected data."""
    if layout not in (None, "abdelaal"):
        raise InputError(unknown("layout", layout, ["abdelaal"]))
    from scgrid.api.layout import export_layout
    from scgrid.api.results import load
    from scgrid.report.saving import save

    choice = {"experiment": experiment, "dataset": dataset, "settings": settings}
    if layout:
        for reason in export_layout(load(folder), output, method=method, overwrite=overwrite, **choice):
            print(f"Left out: {reason}")
    elif method:
        save(load(folder).export(method, **choice), output, overwrite=overwrite)
    else:
        raise InputError("Name a --method, or a --layout to write all classifiers in.")
    print(f"Wrote {output}")
