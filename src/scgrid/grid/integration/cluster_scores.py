"""The task that compares an output's clusterings with the cell types."""

import numpy as np
import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.metrics.agreement import agreement


def run(context: TaskContext, cells: str, runs: list[tuple[str, float | None]]) -> None:
    """`runs` has each input's clustering and gene fraction."""
    types = Annotations.load(context.store, cells).types
    assert types is not None
    rows = []
    for (name, fraction), record in zip(runs, context.inputs, strict=True):
        clusters = context.store.output_table(record, "clusters")["cluster"].to_numpy()
        kept = clusters >= 0
        found = agreement(types[kept], clusters[kept]) if kept.any() else None
        rows.append(
            {
                "clustering": name,
                "gene_fraction": fraction,
                "clusters": len(np.unique(clusters[kept])),
                "clustered_share": kept.mean(),
                "ari": found and found.ari,
                "vi": found and found.vi,
                "seconds": record.usage["seconds"],
                "reason": " ".join(record.notes),
            }
        )
    context.add_table("clusterings", pd.DataFrame(rows))
