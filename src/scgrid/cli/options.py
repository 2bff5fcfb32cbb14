"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

ResultFolder = Annotated[str, Argument(metavar="DIR", help="A result folder.")]
Out = Annotated[str, Option(metavar="DIR", help="The result folder. Running again resumes.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Engine = Annotated[str | None, Option(metavar="ray|dask|serial", help="Where tasks run.  [default: ray]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that scgrid did not write.")]

# The flags that choose among a folder's results.
Experiment = Annotated[str | None, Option(help="Needed if the folder has several.")]
Dataset = Annotated[str | None, Option(help="Needed if the folder has several.")]
Settings = Annotated[
    str | None, Option(metavar="YAML", help="The method's settings, such as '{k: 9}'. JSON works too.")
]

# The flags that describe a data set.
Labels = Annotated[
    list[str] | None, Option(metavar="FILE", help="A table of cell annotations; once, or once for each data file.")
]
Label = Annotated[str | None, Option(metavar="COL", help="The column of cell types.")]
Batch = Annotated[str | None, Option(metavar="COL", help="The column of batches.")]
Group = Annotated[str | None, Option(metavar="COL", help="The column to hold out, such as donors.")]
Layer = Annotated[str | None, Option(help="X, raw or a layer.  [default: the most usable]")]
Scale = Annotated[str | None, Option(metavar="counts|linear|log|log2", help="Overrides the detected.")]
Rows = Annotated[str | None, Option(metavar="cells|genes", help="What a plain table's rows are.  [default: detected]")]
