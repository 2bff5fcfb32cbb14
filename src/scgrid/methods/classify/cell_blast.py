from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, GeneCount, Predictor
from scgrid.methods.deep.posterior import DRAWS, Clouds, Encoder, draw, embed, projection_distances
from scgrid.methods.gene_selection import GeneRanking
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.neighbours import nearest

RANDOM_PAIRS = 10_000
FEWEST_HITS = 2
PAIRS_AT_ONCE = 2000


class CellBlast(Classifier):
    """Cell BLAST: the vote of a cell's significant neighbours in several adversarial autoencoders."""

    citation = "Cao et al. 2020, Nat Commun 11:3458"
    implementation = "scgrid"
    deviations = (
        "It is written in PyTorch, with PyTorch's RMSProp and batch statistics; the study's version used TensorFlow 1.",
        "The latent space is Gaussian, without the optional categorical part, and batches are not aligned.",
        "Variable genes come from scgrid's dispersion ranking.",
    )
    libraries = ("torch", "scgrid.methods.deep.autoencoder")
    extra = "deep"
    by_default = False
    uses_gpu = True
    paper = {"genes": "all", "gene_ranking": "dropout", "epochs": 50, "patience": 10, "p_value": None}
    check_settings = {"epochs": 8, "models": 2}

    normalisation: Literal["cp10k"] = "cp10k"
    genes: GeneCount = 2000
    gene_ranking: GeneRanking = "dispersion"
    models: PositiveInt = 4
    dimensions: PositiveInt = 10
    epochs: PositiveInt = 1000
    patience: PositiveInt = 30
    k: PositiveInt = 5
    p_value: Annotated[float, Field(gt=0, le=1)] | None = 0.05
    """Only hits that are at least this significant vote."""

    def estimate(self, shape: Shape) -> Cost:
        epochs = min(self.epochs, 5 * self.patience)
        seconds = self.models * epochs * shape.cells * (2e-5 + 6e-8 * shape.genes)
        drawn = (shape.cells + shape.query_cells) * bool(self.p_value)
        clouds_mb = 4e-6 * shape.cells * bool(self.p_value) * self.models * DRAWS * self.dimensions
        return Cost(seconds + 1e-3 * drawn, 500 + 0.03 * shape.genes + 8e-6 * shape.stored_values + clouds_mb)

    def fit(self, train: Cells) -> Predictor:
        from scgrid.methods.deep.autoencoder import train_encoder

        populations, codes = train.coded_labels()
        schedule = {"dimensions": self.dimensions, "epochs": self.epochs, "patience": self.patience}
        seeds = range(self.seed * self.models, (self.seed + 1) * self.models)
        encoders = [train_encoder(train.matrix, seed=seed, **schedule) for seed in seeds]
        reference = embed(train.matrix, encoders)
        significance = _Significance(train.matrix, reference, encoders, self.seed) if self.p_value else None

        def predict(query: Cells) -> Prediction:
            centres = embed(query.matrix, encoders)
            cells, hits = _hits(reference, centres, self.k)
            kept = np.ones(len(hits), bool)
            if significance and self.p_value:
                kept = significance.p_values(query.matrix, centres, cells, hits) <= self.p_value
            votes = np.zeros((2, len(query), len(populations)))
            np.add.at(votes, (kept.astype(int), cells, codes[hits]), 1)
            return _majority(votes[0], votes[1], populations)

        return predict


def _hits(reference: Array, query: Array, k: int) -> tuple[Array, Array]:
    """Pairs of a query cell and a training cell that is among its nearest in any model, each pair once."""
    found = np.hstack([nearest(reference[:, model], k, query[:, model]).indices for model in range(query.shape[1])])
    found.sort(axis=1)
    is_new = np.diff(found, axis=1, prepend=-1) > 0
    return np.nonzero(is_new)[0], found[is_new]


def _majority(dropped: Array, votes: Array, populations: Array) -> Prediction:
    """A cell needs two hits, and over half of them of one population. Hits that were dropped only break ties."""
    hits = votes.sum(axis=1)
    shares = votes.max(axis=1) / np.maximum(hits, 1)
    best = (votes + dropped / (dropped.sum(axis=1, keepdims=True) + 1)).argmax(axis=1)
    return Prediction(populations[best], shares, (hits < FEWEST_HITS) | (shares <= 0.5))


class _Significance:
    """How rare a hit's distance is among those of random pairs of training cells."""

    def __init__(self, matrix: Matrix, centres: Array, encoders: list[Encoder], seed: int) -> None:
        self.encoders, self.seed = encoders, seed
        self.known = known = Clouds(centres, draw(matrix, encoders, seed))
        pairs = np.random.default_rng(seed).integers(len(centres), size=(RANDOM_PAIRS, 2))
        parts = (pairs[part].T for part in row_slices(RANDOM_PAIRS, 1, PAIRS_AT_ONCE))
        self.null = np.sort(np.vstack([projection_distances(*map(known.take, sides)) for sides in parts]).T)

    def p_values(self, query: Matrix, centres: Array, cells: Array, hits: Array) -> Array:
        """Of each pair, as the geometric mean over the models. `cells` must ascend."""
        distances = np.empty((len(hits), len(self.null)))
        for part in row_slices(len(hits), 1, PAIRS_AT_ONCE):
            rows, positions = np.unique(cells[part], return_inverse=True)
            asked = Clouds(centres[rows], draw(query[rows], self.encoders, self.seed))
            distances[part] = projection_distances(asked.take(positions), self.known.take(hits[part]))
        shares = [np.searchsorted(null, own) / len(null) for null, own in zip(self.null, distances.T, strict=True)]
        return np.prod(shares, axis=0) ** (1 / len(shares))
