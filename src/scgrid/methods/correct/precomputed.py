from typing import Any, Literal, Self

from pydantic import model_validator

from scgrid.core.errors import Skip
from scgrid.core.settings import UserPath
from scgrid.core.types import Cells, Matrix, OutputKind, Shape
from scgrid.methods.contract import Corrector


class Precomputed(Corrector):
    """An embedding, matrix or graph that was made elsewhere. The grid joins it to the data by cell ID."""

    by_default = False

    obsm: str | None = None
    obsp: str | None = None
    layer: str | None = None
    """`X` or a layer's name, holding ln(1+x) values, or log2(1+x) if the data does."""
    file: UserPath | None = None
    """An h5ad or zarr with that slot, or a table with cell IDs in its first column. Else the data set's file."""
    table_holds: Literal["embedding", "matrix"] = "embedding"
    made_with_labels: bool = False
    """Whether the method saw the cell types, as scANVI does. It is then shown apart from the ranking."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(key is not None for key in (self.obsm, self.obsp, self.layer)) > 1:
            raise ValueError("Give one of `obsm`, `obsp` and `layer`. List `precomputed` again for another.")
        if self.obsp and "distances" in self.obsp.lower():
            raise ValueError("`obsp` takes weights that are higher for nearer cells, such as `connectivities`.")
        return self

    @property
    def slot(self) -> tuple[str, str] | None:
        """The part of an AnnData and the key in it; None for a table."""
        keys = {"obsm": self.obsm, "obsp": self.obsp, "layers": self.layer}
        return next(((part, key) for part, key in keys.items() if key is not None), None)

    @property
    def kind(self) -> OutputKind:
        kinds: dict[str, OutputKind] = {"obsm": "embedding", "obsp": "graph", "layers": "matrix"}
        return kinds[self.slot[0]] if self.slot else self.table_holds

    def shown_settings(self) -> dict[str, Any]:
        given = self.model_dump(include=set(type(self).__annotations__), exclude_defaults=True)
        given["seed"] = self.seed
        return given | ({"file": "/".join(self.file.parts[-2:])} if self.file else {})

    def skip_reason(self, shape: Shape) -> str | None:
        return None if self.slot or self.file else "say what to score with `obsm`, `obsp`, `layer` or `file`"

    def correct(self, cells: Cells) -> Matrix:
        raise Skip("a precomputed result can only be scored, in an integration experiment")
