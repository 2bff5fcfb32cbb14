import json

from scgrid.cli.options import AsJson, ResultFolder


def command(folder: ResultFolder, as_json: AsJson = False) -> None:
    """Count the tasks that are done, failed, skipped and pending."""
    from scgrid.api.results import load
    from scgrid.cli.printing import print_counts

    results = load(folder)
    if as_json:
        print(json.dumps(results.counts))
    else:
        print_counts(results)
