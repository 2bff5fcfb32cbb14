from scgrid.cli.options import ResultFolder


def command(folder: ResultFolder) -> None:
    """Write the report and the tables again, from whatever has finished."""
    from scgrid.api.results import load
    from scgrid.cli.printing import print_results
    from scgrid.report.files import write_report

    results = load(folder)
    write_report(results)
    print_results(results)
