import pytest

from scgrid.core.types import Shape
from scgrid.grid.planned_input import PlannedInput
from scgrid.methods.classify.majority_class import MajorityClass
from scgrid.methods.correct.combat import Combat
from scgrid.methods.correct.harmony import Harmony
from scgrid.methods.correct.label_oracle import LabelOracle
from scgrid.methods.correct.shuffled_cells import ShuffledCells
from scgrid.methods.correct.uncorrected import Uncorrected

MILLION = PlannedInput(Shape(1_000_000, 20_000, 1000, 10, {"a": 500_000, "b": 500_000}), frozenset({"counts"}))


@pytest.mark.parametrize("method", [Combat, Harmony, Uncorrected, ShuffledCells])
def test_a_million_cells_are_forecast_between_their_stored_size_and_12_gb(method):
    assert 8000 < MILLION.cost(method()).memory_mb < 12_000


def test_a_dense_output_of_all_genes_is_counted_beside_the_input():
    assert MILLION.cost(Combat(genes="all")).memory_mb == pytest.approx(8000 + 80_000, rel=0.01)


@pytest.mark.parametrize("control", [LabelOracle, MajorityClass])
def test_a_control_that_reads_no_values_is_not_charged_for_them(control):
    assert MILLION.cost(control()).memory_mb < 500
