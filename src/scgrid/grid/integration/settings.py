"""The keys of an integration experiment that choose its analyses."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from scgrid.core.discovery import public_modules
from scgrid.core.errors import unknown
from scgrid.core.settings import Settings
from scgrid.methods.markers.files import MarkerFile
from scgrid.methods.markers.names import NameMap

CLUSTERINGS = "scgrid.methods.cluster"
PAPER_FRACTIONS = (0.05, 0.1, 0.2, 0.5, 1.0)
UMAP_CELLS = 3000


class MarkerSettings(Settings):
    table: MarkerFile | None = None
    """The user's markers, to be compared with those found."""
    names: NameMap = {}
    """The data's label for each type of the table that is spelled otherwise."""
    min_log_fold_change: float = Field(2.0, ge=0)
    """In natural logs."""
    min_share: float = Field(0.5, ge=0, lt=1)


class Analyses(Settings):
    controls: bool = True
    scib: bool = True
    clusterings: tuple[str, ...] | None = None
    """Leiden and Louvain if left out, where they are quick."""
    gene_fractions: tuple[Annotated[float, Field(gt=0, le=1)], ...] | None = Field(None, min_length=1)
    """The paper's five with its preset or with named clusterings, and otherwise all genes."""
    markers: MarkerSettings | None = MarkerSettings()
    umap: Annotated[int, Field(ge=10)] | None = UMAP_CELLS
    """How many cells are embedded."""
    entropy_k: tuple[Annotated[int, Field(ge=1, le=1000)], ...] = ()
    pseudo_batches: Annotated[int, Field(ge=2)] | None = None

    @field_validator("clusterings", "gene_fractions", "entropy_k", mode="before")
    @classmethod
    def _one_value_is_a_list(cls, value: Any) -> Any:
        if value is False:
            return []
        return [value] if isinstance(value, str | int | float) else value

    @field_validator("clusterings")
    @classmethod
    def _known_clusterings(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        for name in names or ():
            if name not in (known := public_modules(CLUSTERINGS)):
                raise ValueError(unknown("clustering", name, known))
        return names

    @field_validator("markers", mode="before")
    @classmethod
    def _markers_in_short(cls, value: Any) -> Any:
        if isinstance(value, bool):
            return {} if value else None
        return {"table": value} if isinstance(value, str | Path) else value

    @field_validator("umap", "pseudo_batches", mode="before")
    @classmethod
    def _on_or_off(cls, value: Any, info: ValidationInfo) -> Any:
        if value is True:
            return UMAP_CELLS if info.field_name == "umap" else 2
        return value or None
