from typing import Annotated

import typer

from scgrid.cli.options import Settings


def command(
    method: Annotated[str, typer.Argument(help="A method's name, package.module:Class or path/file.py:Class.")],
    settings: Settings = None,
) -> None:
    """Run the conformance suite on a classifier or corrector. Exits with 1 if a check fails."""
    from scgrid.api.check import check
    from scgrid.cli.printing import print_table

    results = check(method, settings)
    print_table(("check", "result", "detail"), ((one.check, one.status, one.detail) for one in results))
    if any(one.status == "failed" for one in results):
        raise typer.Exit(1)
