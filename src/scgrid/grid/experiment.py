"""What the experiments of both studies have in common."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from scgrid.core.settings import InputFile, Names, Settings
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.design import Design
from scgrid.grid.downsampling import Downsampling
from scgrid.grid.filters import Filters
from scgrid.grid.splits import Case
from scgrid.grid.user_metrics.plan import UserMetrics
from scgrid.grid.variants import Variant

SHARED_AXES = ("normalisation", "genes", "gene_ranking", "seed")

_OneOrAnyCollection = BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)
MethodList: TypeAlias = Annotated[tuple[Any, ...], _OneOrAnyCollection, Field(min_length=1)]


class Experiment(Settings):
    datasets: Annotated[tuple[str, ...], _OneOrAnyCollection] = ()
    """Every data set of the config if left out."""
    design: Design
    methods: MethodList | None = None
    """Those that are quick on the data if left out."""
    preset: Literal["paper"] | None = None
    levels: Names | None = None
    """Columns of labels, each tried in place of the data set's own."""
    each: str | None = None
    """A column, such as the tissue, whose every value makes a data set of its own."""
    pool: bool = False
    """Whether the data sets are joined on their shared genes, each as one batch."""
    orthologs: InputFile | None = None
    """Pairs the genes of data sets from different species."""
    filters: Filters = Filters()
    downsample: Downsampling = Downsampling()
    metrics: UserMetrics = ()
    # Settings, or lists of them, for every method; each method validates them.
    normalisation: Any = None
    genes: Any = None
    gene_ranking: Any = None
    seed: Any = None

    def shared_axes(self) -> dict[str, Any]:
        return {name: value for name in SHARED_AXES if (value := getattr(self, name)) is not None}

    @abstractmethod
    def plan(self, builder: PlanBuilder, name: str, case: Case, variants: list[Variant]) -> None:
        """Add the tasks and the entries of these methods on one case."""
