from typing import Annotated

from typer import Option

from scgrid.cli.options import ResultFolder


def command(
    folder: ResultFolder,
    all_figures: Annotated[
        bool, Option("--all-figures", help="Every case's figures and every confusion matrix.")
    ] = False,
) -> None:
    """Write the report and the tables again, from whatever has finished."""
    from scgrid.api.results import load
    from scgrid.cli.printing import print_results
    from scgrid.report.files import write_report

    results = load(folder)
    write_report(results, all_figures=all_figures)
    print_results(results)
