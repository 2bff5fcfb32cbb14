"""The figures of one integration case."""

from collections.abc import Iterator

import pandas as pd

from scgrid.report.figures.case_view import CaseView
from scgrid.report.figures.figure import Figure, heatmap, present, series

ENTROPIES = ("batch_entropy", "cell_type_entropy")
PERCENTILES = (5, 25, 50, 75, 95)
_SCIB = ("ilisi", "clisi", "kbet", "bras", "pcr_comparison", "graph_connectivity", "kmeans_nmi", "kmeans_ari")
METRICS = ("integration_score", "biology", "mixing", "scib_total", *_SCIB, "label_silhouette", "marker_share")


def integration_figures(view: CaseView) -> Iterator[Figure]:
    if metrics := present(view.rows, *METRICS):
        table = view.rows.melt("method", metrics, "metric")
        yield heatmap(
            "Metrics", "Higher is better. Blank: undefined for this output.", table, "method", "metric", "value"
        )
    yield from _entropy_boxes(view)
    yield from _distortion(view)
    outcomes = view.findings.outcomes
    layouts = {label: outcomes.output_table(summary.entry, "umap") for label, summary in view.summaries(view.rows)}
    yield from umap_figures({label: table for label, table in layouts.items() if table is not None})
    if len(by_k := view.table("entropy_by_k", view.rows)):
        pairs = [("k", name) for name in present(by_k, *ENTROPIES)]
        yield series("Entropy against k", "The mean over cells, by the number of neighbours.", by_k, *pairs, log=["k"])
    if present(runs := view.table("clusterings", view.rows), "ari"):
        fractions = runs.get("gene_fraction", pd.Series(1.0, runs.index)).fillna(1)
        runs["run"] = runs["clustering"] + [f", {share:.0%} of genes" * (share < 1) for share in fractions]
        caption = "Agreement with the labels. A best over gene fractions is chosen with them, so it is an upper bound."
        yield heatmap("ARI of the clusterings", caption, runs.sort_values("run", kind="stable"), "method", "run", "ari")
    if present(markers := view.table("marker_preservation", view.rows), "jaccard"):
        caption = "The multiple-site Jaccard index of the markers after correction and in each uncorrected batch."
        yield heatmap("Marker preservation", caption, markers, "population", "method", "jaccard")
    if present(overlap := view.table("marker_overlap", view.rows), "share"):
        caption = "The share of your markers that were found again."
        yield heatmap("Overlap with your markers", caption, overlap, "population", "method", "share")


def umap_figures(layouts: dict[str, pd.DataFrame]) -> Iterator[Figure]:
    if not layouts:
        return
    cells = pd.concat([table.assign(method=label) for label, table in layouts.items()], ignore_index=True)
    for role, name in (("batch", "batch"), ("label", "cell type")):
        if role in cells:
            table = cells[["method", role, "x", "y"]].astype({role: object})
            caption = f"{len(cells) // len(layouts):,} cells in each panel. No score depends on these."
            yield Figure(f"UMAP by {name}", caption, "embedding", table, {"colour": role})


def _distortion(view: CaseView) -> Iterator[Figure]:
    rows = [
        (label, metric.removeprefix("pseudo_batch_"), value)
        for label, summary in view.summaries(view.rows)
        for part in summary.parts
        for metric, value in part.metrics.items()
        if metric.startswith("pseudo_batch_")
    ]
    if rows:
        table = pd.DataFrame(rows, columns=["method", "measure", "neighbours lost"])
        caption = "What a method changes in data that was split into batches at random. Lower is better."
        yield heatmap("Distortion without a batch effect", caption, table, "method", "measure", "neighbours lost")


def _entropy_boxes(view: CaseView) -> Iterator[Figure]:
    rows = []
    for label, summary in view.summaries(view.rows):
        if (cells := view.findings.outcomes.output_table(summary.entry, "cells")) is not None:
            name = label + " (not comparable)" * (summary.entry.traits["output"] == "graph")
            for metric in present(cells, *ENTROPIES):
                rows.append((name, metric, *cells[metric].quantile([level / 100 for level in PERCENTILES])))
    if rows:
        table = pd.DataFrame(rows, columns=["method", "metric", *(f"p{level}" for level in PERCENTILES)])
        caption = "Median, quartiles and 5th to 95th percentile over cells. High for batches and low for types is good."
        yield Figure("Entropy", caption, "boxes", table)
