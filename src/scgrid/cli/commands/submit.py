from typing import Annotated

import typer
from typer import Argument, Option

CONTEXT_SETTINGS = {"ignore_unknown_options": True}


def command(
    arguments: Annotated[list[str], Argument(metavar="CONFIG.yaml|DATA [FLAGS OF RUN]...", show_default=False)],
    out: Annotated[str, Option(metavar="DIR", help="s3://... or an absolute path that every node sees.")],
    address: Annotated[
        str, Option(metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The cluster's Jobs API.")
    ] = "http://127.0.0.1:8265",
    detach: Annotated[bool, Option("--detach", help="Print the job's ID and leave it running.")] = False,
) -> None:
    """Run a grid as a job on a Ray cluster.

    Takes every flag of `scgrid run`. Files named by a relative path are sent along; absolute paths and s3://
    locations are read on the cluster.
    """
    from scgrid.api.submit import submit

    raise typer.Exit(submit(arguments, out, address=address, detach=detach))
