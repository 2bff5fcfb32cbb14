"""scib-metrics 0.5.10 with exact neighbours, under scgrid's names."""

import warnings
from unittest.mock import patch

import pandas as pd
from anndata import AnnData
from sklearn.neighbors import NearestNeighbors

NAMES = {
    "Isolated labels": "isolated_label_silhouette",
    "KMeans NMI": "kmeans_nmi",
    "KMeans ARI": "kmeans_ari",
    "Silhouette label": "label_silhouette",
    "cLISI": "clisi",
    "BRAS": "bras",
    "iLISI": "ilisi",
    "KBET": "kbet",
    "Graph connectivity": "graph_connectivity",
    "PCR comparison": "pcr_comparison",
    "Total": "scib_total",
}


def exact_neighbours(values, n_neighbors):
    from scib_metrics.nearest_neighbors import NeighborsResults

    distances, indices = NearestNeighbors(n_neighbors=n_neighbors, algorithm="brute").fit(values).kneighbors(values)
    distances[:, 0] = 0
    return NeighborsResults(indices, distances)


def scib_reference(values, before, types, batches):
    from scib_metrics.benchmark import Benchmarker

    cells = pd.DataFrame({"type": types, "batch": batches}).astype(str).rename(index=str)
    data = AnnData(obs=cells, obsm={"after": values, "before": before})
    # Its kBET would search each diffusion map with pynndescent, which is slower as well as approximate.
    with patch("scib_metrics.nearest_neighbors.pynndescent", exact_neighbours), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        benchmarker = Benchmarker(
            data, "batch", "type", ["after"], pre_integrated_embedding_obsm_key="before", progress_bar=False
        )
        benchmarker.prepare(exact_neighbours)
        benchmarker.benchmark()
    return benchmarker.get_results().loc["after", list(NAMES)].rename(NAMES).astype(float).to_dict()
