from typing import Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from scgrid.core.errors import Skip
from scgrid.core.settings import InputFile
from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.markers.classifier import DE_DEVIATION, Caller, Calls, MarkerClassifier, Signature
from scgrid.methods.markers.definition import Parents
from scgrid.methods.markers.garnett_clusters import communities, extended
from scgrid.methods.markers.garnett_model import GarnettModel, read_model
from scgrid.methods.markers.garnett_training import Training
from scgrid.methods.markers.names import Naming
from scgrid.numerics.statistics import row_sums


class Garnett(MarkerClassifier):
    """Garnett: an elastic net for each level of a hierarchy, trained on the cells that markers single out."""

    citation = "Pliner et al. 2019, Nat Methods 16:983"
    deviations = (
        DE_DEVIATION,
        "Genes are matched by name, so none is lost in a conversion to Ensembl IDs.",
        "Each type gets its own score cutoff and class weight. The R code mixes them up, and so does `preset: paper`.",
        "The folds that choose the penalty are stratified.",
        "Rules on cell metadata are refused.",
    )
    libraries = ("igraph",)
    paper = {"outgroup": 50, "extend_to_clusters": True, "as_in_r": True}

    top_markers: PositiveInt = 15
    model: InputFile | None = None
    """A classifier exported from R, to use in place of training."""
    ratio: float = Field(1.5, gt=1)
    """How many times as probable as the next class a type must be."""
    most_examples: int = Field(500, ge=8)
    outgroup: int = Field(500, ge=8)
    extend_to_clusters: bool = False
    as_in_r: bool = False

    @property
    def source(self) -> InputFile | None:
        return self.model or self.markers

    def hierarchy(self, source: InputFile) -> Parents:
        return read_model(source).parents if self.model else super().hierarchy(source)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.model and self.markers:
            raise ValueError("give either `markers` to train on, or a trained `model`")
        return self

    def estimate(self, shape: Shape) -> Cost:
        examples = 0 if self.model else min(shape.cells / 2, self.most_examples * shape.populations + self.outgroup)
        clustered = shape.query_cells * self.extend_to_clusters
        seconds = examples * shape.values_per_cell * (3e-6 + 3e-7 * shape.populations)
        seconds += 1e-7 * shape.stored_values + clustered * (1e-6 * shape.values_per_cell + 3e-9 * clustered)
        return Cost(1 + seconds, 24e-6 * shape.stored_values + 8e-6 * examples * min(shape.genes, 5000))

    def learn(self, train: Cells, signatures: dict[str, Signature], naming: Naming) -> Caller:
        model = read_model(self.model).on_genes_of(train) if self.model else self._trained(train, signatures, naming)
        types = list(naming.parents)

        def call(query: Cells) -> Calls:
            values = model.normalised(query.matrix)
            codes, confidence, levels = self._descend(model, values, types)
            rejected = levels[0] < 0
            if self.extend_to_clusters:
                taken = extended(levels, communities(values, self.seed))
                codes, rejected = np.where(taken < 0, codes, taken), rejected & (taken < 0)
            return Calls(types, codes, confidence, rejected)

        return call

    def _trained(self, train: Cells, signatures: dict[str, Signature], naming: Naming) -> GarnettModel:
        filled = np.flatnonzero(row_sums(train.matrix))
        if not len(filled):
            raise Skip("no training cell has counts")
        counts = train.matrix if len(filled) == len(train) else train.matrix[filled]
        random = np.random.default_rng(self.seed)
        limits = self.most_examples, self.outgroup
        return Training(counts, signatures, naming.parents, *limits, self.as_in_r, random).model()

    def _descend(self, model: GarnettModel, values: Matrix, types: list[str]) -> tuple[Array, Array, list[Array]]:
        """Each cell's deepest accepted type (else the best at the top), its probability, and each depth's types."""
        cells = values.shape[0]
        codes, confidence = np.zeros(cells, np.int64), np.zeros(cells)
        levels: list[Array] = []
        reached: dict[str | None, Array] = {None: np.ones(cells, bool)}
        while reached := {node: inside for node, inside in reached.items() if node in model.nodes}:
            level = np.full(cells, -1)
            for node, inside in reached.items():
                fitted = model.nodes[node]
                choice = fitted.choose(values, self.ratio)
                best = np.array([types.index(name) for name in fitted.types])[choice.codes]
                accepted = inside & choice.accepted
                answered = inside if node is None else accepted
                codes[answered], confidence[answered] = best[answered], choice.probabilities[answered]
                level[accepted] = best[accepted]
            levels.append(level)
            reached = {types[code]: level == code for code in np.unique(level[level >= 0])}
        return codes, confidence, levels
