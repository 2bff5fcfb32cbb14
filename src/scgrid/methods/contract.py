"""What a classifier or a corrector is: settings as fields, needs as class variables, and one operation."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import Field, PositiveInt

from scgrid.core.settings import InputFile, Settings
from scgrid.core.types import Cells, Cost, Matrix, OutputKind, Prediction, Shape, TaskKind
from scgrid.methods.gene_selection import GeneRanking
from scgrid.methods.normalisation import Normalisation

Predictor: TypeAlias = Callable[[Cells], Prediction]
GeneCount: TypeAlias = PositiveInt | Literal["all"]
Seed: TypeAlias = Annotated[int, Field(ge=0, lt=2**31)]


class Method(Settings):
    """The runner normalises the values and selects the genes before the method sees them."""

    task: ClassVar[TaskKind]
    citation: ClassVar[str] = ""
    implementation: ClassVar[Literal["library", "scgrid", "user"]] = "user"
    """Whether it calls the authors' library or is scgrid's implementation of the published algorithm."""
    deviations: ClassVar[tuple[str, ...]] = ()
    """How it differs from the published method."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """Modules that it imports inside its functions: checked when planning, imported before the clock starts."""
    extra: ClassVar[str | None] = None
    """The extra of scgrid that installs those libraries."""
    paper: ClassVar[dict[str, Any]] = {}
    """The settings that `preset: paper` changes."""
    check_settings: ClassVar[dict[str, Any]] = {}
    """Settings for the conformance suite's tiny data."""
    expected_failures: ClassVar[dict[str, str]] = {}
    """For each conformance check that it cannot pass, the reason."""
    unkeyed: ClassVar[tuple[str, ...]] = ()
    """Settings that decide no result, such as a folder's path."""
    unshown: ClassVar[tuple[str, ...]] = ()
    """Settings that results do not list."""
    by_default: ClassVar[bool] = True
    """Whether it runs when the user names no methods, provided that `estimate` says it is quick."""
    control: ClassVar[bool] = False
    reads_values: ClassVar[bool] = True
    """A control that answers from the labels alone is given no genes."""
    uses_gpu: ClassVar[bool] = False

    normalisation: Normalisation = "log_cp10k"
    genes: GeneCount = "all"
    gene_ranking: GeneRanking = "dropout"
    seed: Seed = 0

    def skip_reason(self, shape: Shape) -> str | None:
        """Why it cannot run on an input of this shape. What shows only in the values: raise `Skip`."""
        return None

    def estimate(self, shape: Shape) -> Cost:
        """Time, and memory beyond the input. Override it where either outgrows the stored values."""
        return Cost(seconds=2e-7 * shape.stored_values, memory_mb=16e-6 * shape.stored_values)

    def shown_settings(self) -> dict[str, Any]:
        """The settings as results list them, files by name."""
        files = {name: value.name for name, value in self if isinstance(value, InputFile)}
        return self.model_dump(mode="json", exclude={*files, *self.unshown}) | files


class Classifier(Method):
    task = "classify"
    sees_query: ClassVar[bool] = False
    """Whether a cell's label depends on the other query cells. Such a method may train inside its predictor."""
    gives_probabilities: ClassVar[bool] = False
    """Whether the confidence is the probability that the label is right."""
    takes_corrected: ClassVar[tuple[OutputKind, ...]] = ()
    """The corrector outputs that it can work on: dense values, negative ones among them."""

    threshold: float | None = None
    """Cells with a lower confidence are rejected. Applied when scoring, so a change refits nothing."""
    novelty: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Also reject cells unlike the training cells, at this rate of false rejections. A change refits nothing."""

    @abstractmethod
    def fit(self, train: Cells) -> Predictor:
        """Learn from `train.labels`, and return the function that labels a query with the same genes."""


class Corrector(Method):
    task = "integrate"
    paper = {"genes": "all"}
    output: ClassVar[OutputKind] = "embedding"
    smallest_batch: ClassVar[int] = 1
    uses_labels: ClassVar[bool] = False
    mixes_by_construction: ClassVar[bool] = False
    unit_length: ClassVar[bool] = False
    """Whether its matrix has cells of about unit length instead of the input's scale."""

    normalisation: Normalisation = "log_normalised"
    genes: GeneCount = 2000
    gene_ranking: GeneRanking = "batch_dispersion"

    def skip_reason(self, shape: Shape) -> str | None:
        name, size = min(shape.batch_sizes.items(), key=lambda batch: batch[1])
        if size < self.fewest_cells():
            return f"batch {name!r} has {size} cells, and the method needs {self.fewest_cells()} in each"
        return None

    def fewest_cells(self) -> int:
        """The smallest batch that these settings allow."""
        return self.smallest_batch

    @abstractmethod
    def correct(self, cells: Cells) -> Matrix:
        """Cells x genes, cells x dimensions or a sparse cells x cells graph, all in the input's order."""
