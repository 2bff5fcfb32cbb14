"""What `annotate` returns."""

from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Annotation:
    cells: pd.DataFrame
    """A row for each query cell, in its order and indexed by its ID: `label` (missing if rejected), `confidence`,
    `rejected`, `reason`, `best` (the label if it had to choose), `novelty` and `novelty_p`."""
    method: str
    settings: dict[str, Any]
    notes: list[str]

    @property
    def summary(self) -> pd.DataFrame:
        """For each population: the cells labelled with it, and the rejected cells that came closest to it."""
        groups = self.cells.groupby("best", observed=True)["rejected"]
        table = pd.DataFrame({"labelled": groups.size() - groups.sum(), "rejected": groups.sum()})
        return table.sort_values("labelled", ascending=False, kind="stable").rename_axis("population").reset_index()

    @property
    def headline(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.cells["reason"].value_counts().items())
        labelled = f"{self.method} labelled {(~self.cells['rejected']).sum():,} of {len(self.cells):,} cells."
        return f"{labelled} Rejected: {reasons}." if reasons else labelled

    def __repr__(self) -> str:
        return "\n".join([self.headline, self.summary.to_string(index=False), *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        table = self.summary.to_html(index=False, border=0)
        # The class keeps a notebook from reading `$` in a label as mathematics.
        return f'<div class="tex2jax_ignore"><p><b>{escape(self.headline)}</b></p>{table}<ul>{notes}</ul></div>'
