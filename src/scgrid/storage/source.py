"""What the user says of a data set."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveInt, ValidationInfo

from scgrid.core.settings import Settings, resolve_path
from scgrid.core.types import Scale

Location = Path | str
"""A local path, or an `s3://` address as text."""


def _location(value: Any, info: ValidationInfo) -> Location:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"Give the path of a file (got {value!r:.80}).")
    if "://" not in str(value):
        return resolve_path(Path(value), info)
    if "@" in str(value).partition("://")[2].partition("/")[0]:
        raise ValueError("Credentials do not belong in an address. Set them in the environment.")
    if not str(value).startswith("s3://"):
        raise ValueError(f"scgrid reads local files and s3:// addresses. Download {value} first.")
    return str(value).rstrip("/")


def _locations(value: Any, info: ValidationInfo) -> Any:
    if value and isinstance(value, dict):
        return {str(name): _location(one, info) for name, one in value.items()}
    if value and isinstance(value, list | tuple):
        return tuple(_location(one, info) for one in value)
    return None if value is None else _location(value, info)


Locations = Annotated[Any, PlainValidator(_locations)]
"""One location, a tuple of them, or a mapping from batch names to them."""


class DatasetConfig(Settings):
    path: Locations = None
    """Several files form one data set, one batch each."""
    anndata: Any = Field(None, exclude=True, repr=False)
    """An AnnData in memory, in place of a path."""
    labels: Locations = None
    """A table of cell annotations, or one for each file."""
    label: str | None = None
    label_number: PositiveInt | None = None
    """The label column by its place in `labels`, from 1."""
    batch: str | None = None
    group: str | None = None
    layer: str | None = None
    """`X`, `raw` or a layer's name; the most usable one if left out."""
    scale: Scale | None = None
    """Overrides the scale that is told from the values."""
    rows: Literal["cells", "genes"] | None = None
    """What the rows of a plain table are; told from the labels and the names if left out."""


def listed(locations: Any) -> list[Location]:
    """The locations of a `path` or `labels` setting."""
    if isinstance(locations, dict):
        return list(locations.values())
    return list(locations) if isinstance(locations, tuple) else [locations] if locations else []
