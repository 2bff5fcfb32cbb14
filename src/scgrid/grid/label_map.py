"""The setting that renames or merges labels."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, StringConstraints, ValidationInfo

from scgrid.core.errors import InputError, listing
from scgrid.core.settings import InputFile, resolve_path
from scgrid.core.text_table import read_table


def _read_label_map(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path):
        return value
    file = InputFile.parse(value, where="label_map", folder=resolve_path(Path(), info))
    pairs = read_table(file.content, file.name, ["from", "to"])[["from", "to"]].drop_duplicates()
    pairs = pairs[pairs["to"] != ""]
    if len(repeated := pairs["from"][pairs["from"].duplicated()]):
        raise InputError(f"{file.name} gives more than one new name for {listing(repeated.unique())}.")
    return dict(pairs.to_numpy())


LabelMap: TypeAlias = Annotated[
    dict[str, Annotated[str, StringConstraints(min_length=1)]], BeforeValidator(_read_label_map)
]
"""Old name to new name, or a table with the columns `from` and `to`."""
