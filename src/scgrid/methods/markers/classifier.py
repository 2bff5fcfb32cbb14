"""What the classifiers that work from markers share: where the markers come from, and what their calls mean."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import PositiveInt, model_validator

from scgrid.core.errors import InputError, Skip
from scgrid.core.gene_names import find_genes
from scgrid.core.settings import InputFile
from scgrid.core.types import Array, Cells, Prediction
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.markers.definition import Markers, Parents, parents_of
from scgrid.methods.markers.files import MarkerFile, read_markers
from scgrid.methods.markers.mast import find_markers
from scgrid.methods.markers.names import NameMap, Naming, check_name_map
from scgrid.methods.normalisation import normalise
from scgrid.numerics.statistics import row_sums

DE_DEVIATION = "Without a marker file it is the study's DE variant: the top MAST markers of the training cells."


@dataclass(frozen=True)
class Signature:
    """A type's markers as columns of the data."""

    high: list[int]
    low: list[int] = field(default_factory=list)
    bounds: list[tuple[int, float, float]] = field(default_factory=list)

    @property
    def columns(self) -> list[int]:
        return [*self.high, *self.low, *(bound[0] for bound in self.bounds)]


class Calls(NamedTuple):
    types: list[str]
    codes: Array
    """Each cell's best type, as a position in `types`."""
    confidence: Array
    rejected: Array


Caller: TypeAlias = Callable[[Cells], Calls]


class MarkerClassifier(Classifier):
    """With a marker file, it uses the training cells' labels only to spell its answers."""

    implementation = "scgrid"
    sees_query = True

    normalisation: Literal["linear"] = "linear"
    markers: MarkerFile | None = None
    names: NameMap | None = None
    """The data's label for each of the file's types that is spelled differently."""
    top_markers: PositiveInt = 20
    """Without a file: how many markers of each population to take from the training cells."""

    @property
    def source(self) -> InputFile | None:
        """The file that defines the types."""
        return self.markers

    def hierarchy(self, source: InputFile) -> Parents:
        return parents_of(read_markers(source))

    @model_validator(mode="after")
    def _fits_the_file(self) -> Self:
        if self.source is None:
            if self.names:
                raise ValueError("`names` renames the types of a marker file, so it needs `markers`")
        elif self.top_markers != type(self).model_fields["top_markers"].default:
            raise ValueError(
                f"`top_markers` is for markers found in the data, and would not apply to {self.source.name}"
            )
        else:
            check_name_map(self.names or {}, self.hierarchy(self.source), self.source.name)
        return self

    def check_names(self, populations: Collection[str]) -> list[str]:
        """For the plan: notes on the file's types and the labels that have no partner. Refuses a map that is wrong."""
        return self._naming(self.source, populations).check(populations, self.source.name) if self.source else []

    def _naming(self, source: InputFile, populations: Collection[str]) -> Naming:
        return Naming.resolve(self.hierarchy(source), self.names or {}, populations)

    @abstractmethod
    def learn(self, train: Cells, signatures: dict[str, Signature], naming: Naming) -> Caller:
        """The function that calls the types of a query. It must not use `train.labels`."""

    def fit(self, train: Cells) -> Predictor:
        populations = list(train.coded_labels()[0])
        if self.source:
            naming = self._naming(self.source, populations)
            signatures = _located(read_markers(self.markers), train, self.markers.name) if self.markers else {}
        else:
            naming = Naming.resolve(dict.fromkeys(populations), {}, populations)
            signatures = dict(zip(populations, top_signatures(train, self.top_markers), strict=True))
        call = self.learn(train, signatures, naming)
        covered = naming.covered if self.source else None

        def predict(query: Cells) -> Prediction:
            types, codes, confidence, rejected = call(query)
            # A type without a label keeps its name. It covers no population, so only other types' cells can count it.
            labels = np.array([naming.labels.get(name, name) for name in types], dtype=object)
            undecided = np.array([naming.is_undecided(name) for name in types])
            return Prediction(labels[codes], confidence, rejected | undecided[codes], covered)

        return predict


def top_signatures(train: Cells, count: int) -> list[Signature]:
    """Each population's best markers as the study picks them. Its fold change unlogs log2 values with e."""
    logs = train.matrix.copy()
    normalise(logs, "linear", "log2_cpm")
    found = find_markers(logs, train.coded_labels()[1], row_sums(logs), smallest_log_fold=0.25)
    return [Signature(markers.columns[:count].tolist()) for markers in found]


def gene_columns(genes: list[str], cells: Cells, source: str) -> dict[str, int]:
    """The columns of those of a file's genes that the data has."""
    try:
        positions = find_genes(genes, cells.genes, source=source).positions
    except InputError as error:
        raise Skip(str(error)) from None
    return {gene: int(column) for gene, column in zip(genes, positions, strict=True) if column >= 0}


def _located(markers: Markers, cells: Cells, source: str) -> dict[str, Signature]:
    columns = gene_columns([gene for kind in markers.values() for gene in kind.genes], cells, source)

    def present(genes: list[str]) -> list[int]:
        return list(dict.fromkeys(columns[gene] for gene in genes if gene in columns))

    return {
        name: Signature(
            present(kind.expressed),
            present(kind.not_expressed),
            [(columns[gene], low, high) for gene, low, high in kind.bounds if gene in columns],
        )
        for name, kind in markers.items()
    }


def flattened(signatures: dict[str, Signature], naming: Naming) -> dict[str, Signature]:
    """For methods without a hierarchy: the types at the level of the labels, each with its ancestors' markers."""

    def inherited(line: list[str]) -> Signature:
        high = dict.fromkeys(column for name in line for column in signatures[name].high)
        low = dict.fromkeys(column for name in line for column in signatures[name].low)
        return Signature(list(high), list(low))

    return {line[0]: inherited(line) for line in naming.labelled_level()}
