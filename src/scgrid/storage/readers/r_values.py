"""R's serialised values as names, tables and matrices. Only what is asked for is converted."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from rdata.parser import CharFlags, RObject, RObjectType
from scipy import sparse

from scgrid.core.types import Array
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import Values

_NUMERIC = (RObjectType.INT, RObjectType.REAL, RObjectType.LGL)


class RValue:
    """A missing attribute is NULL, as in R, and NULL is false."""

    def __init__(self, node: RObject | None) -> None:
        self.node: Any = node and (node.referenced_object or node)
        self.type = self.node.info.type if self.node else RObjectType.NILVALUE

    def __bool__(self) -> bool:
        return self.type not in (RObjectType.NILVALUE, RObjectType.SYM)  # an empty S4 slot holds a symbol

    def __getitem__(self, attribute: str) -> "RValue":
        return self._attributes.get(attribute, RValue(None))

    @cached_property
    def _attributes(self) -> dict[str, Self]:
        return type(self)(self.node.attributes).items() if self else {}

    @property
    def kind(self) -> str:
        return next(iter(self["class"].texts()), None) or ("matrix" if self["dim"] else self.type.name.lower())

    def elements(self) -> list[Self]:
        return [type(self)(node) for node in self.node.value] if self.type == RObjectType.VEC else []

    def items(self) -> dict[str, Self]:
        """Of a list, a pair list or an environment."""
        if self.type == RObjectType.ENV:
            frames = [type(self)(self.node.value.frame), *type(self)(self.node.value.hash_table).elements()]
            return {name: value for frame in frames for name, value in frame.items().items()}
        if self.type == RObjectType.VEC:
            names = self["names"].texts() or [None] * len(self.node.value)
            return {name or str(at): one for at, (name, one) in enumerate(zip(names, self.elements(), strict=True), 1)}
        items, rest = {}, self
        while rest.type == RObjectType.LIST:
            items[_text(RValue(rest.node.tag).node.value) or ""] = type(self)(rest.node.value[0])
            rest = type(self)(rest.node.value[1])
        return items

    def texts(self) -> list[Any]:
        return [_text(node) for node in self.node.value] if self.type == RObjectType.STR else []

    def numbers(self) -> Array:
        """NA becomes NaN."""
        values = self.node.value
        return values.astype(np.float64).filled(np.nan) if np.ma.is_masked(values) else np.asarray(values)

    def column(self) -> Any:
        """A vector or a factor; None for anything else."""
        if self.kind == "Rle":
            return np.repeat(self["values"].column(), self["lengths"].numbers())
        if self["levels"]:
            return np.array([None, *self["levels"].texts()], object)[np.nan_to_num(self.numbers()).astype(int)]
        if self.type == RObjectType.STR:
            return np.array(self.texts(), object)
        return self.numbers() if self.type in _NUMERIC else None

    def frame(self, length: int) -> pd.DataFrame:
        """A data.frame or a Bioconductor DataFrame, without its nested columns."""
        columns = {name: value.column() for name, value in (self["listData"] or self).items().items()}
        fitting = {name: values for name, values in columns.items() if values is not None and len(values) == length}
        table = pd.DataFrame(fitting, index=pd.RangeIndex(length))
        return named(table, (self["rownames"] or self["row.names"]).texts())

    def dimension_names(self) -> list[list[str]]:
        if self.kind == "data.frame":
            return [self["row.names"].texts(), self["names"].texts()]
        return [axis.texts() for axis in (self["Dimnames"] or self["dimnames"]).elements()] or [[], []]

    def columns_as_rows(self) -> Values | None:
        """R keeps cells in columns. None if this is no matrix held in the file."""
        if self["seed"]:
            return self["seed"].columns_as_rows() if self["seed"].kind in ("matrix", "dgCMatrix") else None
        if self.kind == "data.frame":
            is_numeric = [one.type in _NUMERIC and not one["levels"] for one in self.elements()]
            columns = [one.numbers() for one in self.elements()] if all(is_numeric) else []
            return arrays.dense(np.stack(columns)) if columns else None
        if not (size := self["Dim"] or self["dim"]) or len(size.numbers()) != 2:
            return None
        width, height = map(int, size.numbers())
        if self.kind == "dgCMatrix":
            return arrays.compressed(self["x"].numbers(), self["i"].numbers(), self["p"].numbers(), (height, width))
        if self.kind == "dgTMatrix":
            places = self["j"].numbers(), self["i"].numbers()
            return arrays.in_memory(sparse.coo_array((self["x"].numbers(), places), shape=(height, width)))
        if self.kind == "dgRMatrix":
            rows = sparse.csr_array(tuple(self[part].numbers() for part in "xjp"), shape=(width, height))
            rows.check_format()
            return arrays.in_memory(rows.T)
        content = self["x"] if self.kind == "dgeMatrix" else self
        return arrays.dense(content.numbers().reshape(height, width)) if content.type in _NUMERIC else None


def named(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return table.set_axis(pd.Index(names, dtype=object)) if names else table


def _text(node: RObject) -> str | None:
    return None if node.value is None else node.value.decode("latin-1" if node.info.gp & CharFlags.LATIN1 else "utf-8")
