"""Small simulated stand-ins for the files that the papers' configs name: same paths, columns, rows and cell IDs."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from anndata import AnnData
from scipy import sparse

from scgrid.numerics.simulation import Simulation

FOLDER = Path(__file__).parent.parent / "configs"
CONFIGS = sorted(
    path.stem for kind in ("classifiers", "batchbench", "scaling") for path in FOLDER.glob(f"{kind}_*.yaml")
)

ISLET = ["alpha", "beta", "delta", "gamma", "acinar", "ductal", "unclassified"]
BLOOD = [
    *("CD14+ Monocyte", "CD19+ B", "CD56+ NK", "CD4+ T Helper2", "CD4+/CD25 T Reg", "CD4+/CD45RA+/CD25- Naive T"),
    *("CD4+/CD45RO+ Memory", "CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic"),
]
OTHERS = [f"type {letter}" for letter in "ABCDEF"]
PROTOCOLS = ["10x_v2", "10x_v3", "Celseq2", "Drop", "inDrops", "SM2", "Seqwell"]
SAMPLES = [f"{sample}_{name}" for sample in ("pbmc1", "pbmc2") for name in PROTOCOLS] + ["pbmc2_10X_V2"]
SHAPES = {
    "Combined_HumanPancreas": (10_150, ["alpha", "beta", "delta", "pp"]),
    "MouseV1": (34_735, OTHERS),
    "PBMC": (900, BLOOD),
    "pbmc1": (900, OTHERS),
    "Pancreas": (300, ISLET),
    ".rds": (200, ISLET),
    "simulated": (1200, OTHERS),
    "": (300, OTHERS),
}
"""Cells and labels, by a part of the file's name."""
MARKED_TYPES = {
    "example_signatures.csv": ["cd14_monocytes", "b_cells", "cd56_nk"],
    "hsPBMC_markers.txt": ["Monocytes", "B cells", "NK cells"],
    "CIBERSORT.xlsx": ["Monocytes/Macrophages", "B cell", "NK cell"],
}


def stand_in(name, folder):
    """Copies the configs to `folder`, writes one's data there, and returns the path of a quick version of it.

    h5ad stands in for R files. Each experiment keeps its first method only, and no controls.
    """
    configs = Path(shutil.copytree(FOLDER, folder / "configs"))
    config = yaml.safe_load((configs / f"{name}.yaml").read_text())
    filters = [experiment.get("filters", {}) for experiment in config["experiments"].values()]
    depth = int(1.5 * max(one.get(key, 30) for one in filters for key in ("min_genes", "min_counts")))
    for seed, dataset in enumerate(config["datasets"].values()):
        data = _simulated(Path(dataset["path"]).name, depth, seed)
        dataset["path"] = dataset["path"].replace(".rds", ".h5ad")
        dataset.pop("layer", None)
        _write(data, configs, dataset)
    if name == "classifiers_markers":
        _write_markers(data, folder / "data/markers")
    for experiment in config["experiments"].values():
        experiment.update(methods=experiment["methods"][:1], controls=False)
    path = configs / "quick.yaml"
    path.write_text(yaml.safe_dump(config, sort_keys=False))
    return path


def _simulated(file, depth, seed):
    """Files share their populations' profiles, as the simulation has one seed, and differ in their cells."""
    cells, labels = next(shape for part, shape in SHAPES.items() if part in file)
    settings = {"genes": 2 * depth, "values_per_cell": depth, "populations": len(labels), "separation": 3}
    simulation = Simulation(cells=2 * cells, **settings)
    rows = np.random.default_rng(seed if cells < 10_000 else 0).permutation(2 * cells)[:cells]
    obs = simulation.annotations().iloc[rows]
    obs["cell_type"] = obs["cell_type"].cat.rename_categories(labels)
    obs.index = [f"{SAMPLES[row % len(SAMPLES)]}_{file[:4]}{row}" for row in range(cells)]
    genes = simulation.gene_names().to_list()
    genes[:6] = "INS", "GCG", "SST", "PPY", "KRT19", "PRSS1"
    return AnnData(sparse.vstack(list(simulation.blocks()))[rows], obs=obs, var=pd.DataFrame(index=genes))


def _write(data, configs, dataset):
    path, obs = configs / dataset["path"], data.obs
    path.parent.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame({dataset["label"]: obs["cell_type"]})
    if dataset["label"] == "Subclass":
        table = table.assign(Class=obs["cell_type_coarse"], cluster=obs["cell_type"].str.cat(obs["batch"]))
    if path.suffix == ".csv":
        data.to_df().astype(int).to_csv(path)
        table.to_csv(configs / dataset["labels"], index=False)
        return
    tissues = np.resize(["Lung", "Liver"], len(obs))
    table = table.assign(tissue=tissues, Tissue=tissues, **{dataset.get("batch", "channel"): obs["batch"]})
    if "labels" in dataset:
        table.to_csv(configs / dataset["labels"], index_label="cell")
    AnnData(data.X, obs=table[[]] if "labels" in dataset else table, var=data.var).write_h5ad(path)


def _write_markers(data, folder):
    folder.mkdir()
    means = np.log1p(data.to_df()).groupby(data.obs["cell_type"], observed=True).mean()
    genes = [(means.loc[label] - means.drop(label).max()).nlargest(6).index for label in BLOOD[:3]]
    scina, garnett, sorter = (pd.DataFrame(dict(zip(types, genes, strict=True))) for types in MARKED_TYPES.values())
    scina.to_csv(folder / "example_signatures.csv", index=False)
    text = "".join(f">{name}\nexpressed: {', '.join(column)}\n" for name, column in garnett.items())
    (folder / "hsPBMC_markers.txt").write_text(text)
    sorter.melt(var_name="cell_type", value_name="gene").to_excel(folder / "CIBERSORT.xlsx", index=False)
