"""The recorded runs of the original marker classifiers, and how to repeat each with scgrid."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from scgrid.methods.markers.classifier import top_signatures
from tests.reference_splits import BARON, REJECTED, ZHENG, classify, paper_method, reference_split

SCINA_TYPES = ["CD14+ Monocyte", "CD19+ B", "CD56+ NK"]
HS_PBMC_CELL_TOTALS = 2.683719


@dataclass(frozen=True)
class Run:
    method: str
    column: str
    """Of the original's labels; `{}` stands for the seed."""
    least_agreement: float
    original_seconds: float | None = None
    settings: dict = field(default_factory=dict)
    """`markers` is the name of a reference file, and `model: True` stands for hsPBMC."""
    cells: str = "fold"
    dataset: str = ZHENG

    def inputs(self, shared):
        """The configured method, its training cells and query, and the original's labels for each of its seeds."""
        split, folder = reference_split(shared, self.dataset), shared / "reference" / "classify"
        settings = dict(self.settings)
        if "markers" in settings:
            settings["markers"] = folder / settings["markers"]
        if "model" in settings:
            settings["model"] = hs_pbmc(folder)
        table = split.table
        tested = {"fold": table["fold"] == 0, "all": table["fold"] >= 0, "three": table["cell_type"].isin(SCINA_TYPES)}
        query = replace(split.cells.take_cells(np.flatnonzero(tested[self.cells])), labels=None)
        columns = dict.fromkeys(self.column.format(seed) for seed in (1, 2))
        originals = [_plain(table.loc[tested[self.cells], column]) for column in columns]
        train = split.train
        if {"markers", "model"} & settings.keys():  # under other labels, so that the file's own names come out
            train = replace(train, labels=np.full(len(train), "any", dtype=object))
        return paper_method(self.method, **settings), train, query, originals


def agreement(method, train, query, originals):
    """The share of cells with the original's answer, averaged over its seeds."""
    prediction = classify(method, train, query)
    labels = np.where(prediction.rejected, REJECTED, prediction.labels)
    return float(np.mean([labels == original for original in originals]))


def shared_top_markers(shared):
    """How many of the original MAST's top 20 markers of a population are among ours, on average."""
    train = reference_split(shared, ZHENG).train
    original = pd.read_csv(shared / "reference" / "classify" / f"{ZHENG}.mast_markers.csv").groupby("cell_type")["gene"]
    found = zip(train.coded_labels()[0], top_signatures(train, 20), strict=True)
    return float(np.mean([original.get_group(name).isin(train.genes[ours.high]).sum() for name, ours in found]))


def hs_pbmc(folder):
    table = pd.read_csv(folder / "garnett_hsPBMC_coefficients.csv").rename(columns={"coef": "coefficient"})
    text = table.assign(gene=table["symbol"].fillna("(intercept)"))[["node", "class", "gene", "coefficient"]]
    content = f"{text.to_csv(index=False)}root,,(cell_totals),{HS_PBMC_CELL_TOTALS}\n"
    return {"name": "hsPBMC.csv", "content": content.encode()}


def _plain(labels):
    labels = labels.str.replace(r"( #\d+)?\*?$", "", regex=True)
    return labels.mask(labels.isin(["unassigned", "unknown", "Unknown"]), REJECTED).to_numpy(object)


_SCINA = {"markers": "markers_scina_pbmc.csv"}
_GARNETT = {"markers": "markers_garnett_pbmc.csv"}
_SORTER = {"markers": "markers_digitalcellsorter.csv"}
_PER_CELL = {"extend_to_clusters": False}
MAST_SECONDS = 173

# A random method may fall 5 points below the original's agreement with itself across seeds.
RUNS = {
    "scid, Baron": Run("scid", "scID_seed{}", 1.0 - 0.05, 91.7, dataset=BARON),
    "scid": Run("scid", "scID_seed{}", 0.999 - 0.05, 60.5),
    "scina, markers": Run("scina", "SCINA_all_cells", 0.99, 6.3, _SCINA, "all"),
    "scina, markers, three types": Run("scina", "SCINA_three_types", 0.99, 2.9, _SCINA, "three"),
    "scina, DE 10": Run("scina", "SCINA_DE10", 0.99, 1.3 + MAST_SECONDS, {"top_markers": 10}),
    "scina, DE 20": Run("scina", "SCINA_DE20", 0.99, 1.4 + MAST_SECONDS),
    "digital_cell_sorter, markers": Run("digital_cell_sorter", "DigitalCellSorter_run{}", 0.95, 47.2, _SORTER, "all"),
    "garnett, pretrained, per cell": Run(
        "garnett", "Garnett_pretrained_before_extension", 0.99, None, {"model": True} | _PER_CELL, "all"
    ),
    "garnett, pretrained": Run("garnett", "Garnett_pretrained", 0.763 - 0.05, 15.5, {"model": True}, "all"),
    "garnett, markers, per cell": Run(
        "garnett", "Garnett_CV_before_extension_seed{}", 0.902 - 0.05, None, _GARNETT | _PER_CELL
    ),
    "garnett, markers": Run("garnett", "Garnett_CV_seed{}", 0.763 - 0.05, 109.4, _GARNETT),
    "garnett, DE 15, per cell": Run("garnett", "Garnett_DE15_before_extension_seed{}", 0.893 - 0.05, None, _PER_CELL),
    "garnett, DE 15": Run("garnett", "Garnett_DE15_seed{}", 0.901 - 0.05, 34.7),
}
