from typing import Annotated

from typer import Argument, Option

from scgrid.cli.options import Batch, Engine, Group, Label, Labels, Layer, Rows, Scale


def command(
    sources: Annotated[
        list[str], Argument(metavar="CONFIG.yaml|DATA...", help="A config, a data file, or several of one batch each.")
    ],
    out: Annotated[str | None, Option(metavar="DIR", help="The result folder. Running again resumes.")] = None,
    labels: Labels = None,
    label: Label = None,
    batch: Batch = None,
    group: Group = None,
    layer: Layer = None,
    scale: Scale = None,
    rows: Rows = None,
    label_map: Annotated[str | None, Option(metavar="FILE", help="Renames labels: columns from and to.")] = None,
    drop_labels: Annotated[str | None, Option(metavar="A,B,...", help="Labels whose cells to leave out.")] = None,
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
    patience: Annotated[
        float | None, Option(metavar="SECONDS", help="How long to wait for a node that fits.  [default: 600]")
    ] = None,
    tracking_uri: Annotated[str | None, Option(help="An MLflow server.  [default: DIR/mlflow.db]")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the tasks and run nothing.")] = False,
) -> None:
    """Compare methods on your data, or resume."""
    options = {name: value for name, value in locals().items() if name not in ("sources", "out", "dry_run")}
    from scgrid.cli.grid_run import print_dry_run, run_and_print

    source = sources[0] if len(sources) == 1 else sources
    if not out:
        from scgrid.grid.request import result_folder_of

        out = result_folder_of(source)
    (print_dry_run if dry_run else run_and_print)(source, out, options)
