"""The flags that describe a data set."""

from typing import Annotated

from typer import Option

Labels = Annotated[
    list[str] | None, Option(metavar="FILE", help="A table of cell annotations; once, or once for each data file.")
]
Label = Annotated[str | None, Option(metavar="COL", help="The column of cell types.")]
Batch = Annotated[str | None, Option(metavar="COL", help="The column of batches.")]
Group = Annotated[str | None, Option(metavar="COL", help="The column to hold out, such as donors.")]
Layer = Annotated[str | None, Option(help="X, raw or a layer.  [default: the most usable]")]
Scale = Annotated[str | None, Option(metavar="counts|linear|log|log2", help="Overrides the detected.")]
Rows = Annotated[str | None, Option(metavar="cells|genes", help="What a plain table's rows are.  [default: detected]")]
