from typing import Annotated

from typer import Argument

from scgrid.cli.options import Batch, Group, Label, Labels, Layer, Rows, Scale


def command(
    path: Annotated[list[str], Argument(metavar="DATA...", help="A data file, or several of one batch each.")],
    labels: Labels = None,
    label: Label = None,
    batch: Batch = None,
    group: Group = None,
    layer: Layer = None,
    scale: Scale = None,
    rows: Rows = None,
) -> None:
    """Check a data file, and show what a run would make of it."""
    options = {name: value for name, value in locals().items() if value}
    from scgrid.api.inspection import inspect_data
    from scgrid.cli.inspection import print_inspection

    print_inspection(inspect_data(options), options)
