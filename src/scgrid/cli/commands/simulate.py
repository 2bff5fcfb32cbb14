from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    output: Annotated[Path, Argument(metavar="FILE.h5ad", help="The file to write.")],
    cells: Annotated[int | None, Option(help="[default: 10000]")] = None,
    genes: Annotated[int | None, Option(help="[default: 10000]")] = None,
    values_per_cell: Annotated[int | None, Option(help="Mean detected genes.  [default: a tenth]")] = None,
    populations: Annotated[int | None, Option(help="[default: 10]")] = None,
    batches: Annotated[int | None, Option(help="[default: 4]")] = None,
    separation: Annotated[float | None, Option(help="Between populations, 0 to 3.  [default: 1]")] = None,
    batch_effect: Annotated[float | None, Option(help="0 to 1.  [default: 0.3]")] = None,
    seed: Annotated[int | None, Option(help="[default: 0]")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write simulated counts with known cell types and batches."""
    settings = {name: value for name, value in locals().items() if name != "output" and value is not None}
    from scgrid.api.simulate import simulate

    simulate(output, **settings)
    print(f"Wrote {output}, with the columns cell_type, cell_type_coarse and batch.")
