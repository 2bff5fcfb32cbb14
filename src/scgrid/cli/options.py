"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

ResultFolder = Annotated[str, Argument(metavar="DIR", help="A result folder.")]
Out = Annotated[str, Option(metavar="DIR", help="The result folder. Running again resumes.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Engine = Annotated[str | None, Option(metavar="ray|dask|serial", help="Where tasks run.  [default: ray]")]
