from scgrid.cli.options import Engine, Out


def command(out: Out = "out/demo", engine: Engine = None) -> None:
    """Compare classifiers and correctors on 700 real blood cells. Needs no download."""
    from scgrid.api.demo import demo_config
    from scgrid.cli.grid_run import run_and_print

    run_and_print(demo_config(), out, {"engine": engine})
