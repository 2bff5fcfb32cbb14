import json

from scgrid.cli.options import AsJson


def command(as_json: AsJson = False) -> None:
    """List the classifiers and correctors."""
    from scgrid.cli.printing import print_table
    from scgrid.methods.catalogue import catalogue

    methods = catalogue()
    if as_json:
        print(json.dumps(methods, indent=2))
        return
    columns = ("name", "task", "implementation", "description", "missing")
    print_table(columns, ([method[column] or "" for column in columns] for method in methods))
