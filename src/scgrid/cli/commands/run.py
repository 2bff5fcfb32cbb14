from typing import Annotated

from typer import Argument, Option

from scgrid.cli.options import Engine, Out


def command(
    source: Annotated[str, Argument(metavar="CONFIG.yaml|DATA", help="A config, or one data file.")],
    out: Out,
    label: Annotated[str | None, Option(metavar="COL", help="The column of cell types.")] = None,
    batch: Annotated[str | None, Option(metavar="COL", help="The column of batches.")] = None,
    group: Annotated[str | None, Option(metavar="COL", help="The column to hold out, such as donors.")] = None,
    layer: Annotated[str | None, Option(help="X, raw or a layer.  [default: the most usable]")] = None,
    scale: Annotated[str | None, Option(metavar="counts|linear|log|log2", help="Overrides the detected.")] = None,
    task: Annotated[str | None, Option(metavar="classify|integrate", help="[default: classify]")] = None,
    methods: Annotated[str | None, Option(metavar="A,B,...", help="Names, all, module:Class or file.py:Class.")] = None,
    folds: Annotated[int | None, Option(help="Test on this many stratified folds.")] = None,
    fold_column: Annotated[str | None, Option(metavar="COL", help="Test on the folds in this column.")] = None,
    preset: Annotated[str | None, Option(metavar="paper", help="The settings of the studies' scripts.")] = None,
    seed: Annotated[int | None, Option(help="For splits and methods.  [default: 0]")] = None,
    engine: Engine = None,
    address: Annotated[str | None, Option(help="A running cluster.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The limit for one task.")] = None,
    cpus: Annotated[int | None, Option(help="Cores for one task.  [default: 1]")] = None,
    memory_mb: Annotated[int | None, Option(help="The limit for one task.")] = None,
    tracking_uri: Annotated[str | None, Option(help="An MLflow server.  [default: DIR/mlflow.db]")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the tasks and run nothing.")] = False,
) -> None:
    """Compare methods on your data, or resume."""
    options = {name: value for name, value in locals().items() if name not in ("source", "out", "dry_run")}
    from scgrid.cli.grid_run import print_dry_run, run_and_print

    (print_dry_run if dry_run else run_and_print)(source, out, options)
