"""Every corrector on planted structure and on awkward input."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from scgrid.core.errors import Skip
from scgrid.core.types import Cells, Shape
from scgrid.methods.checks import checked_correction
from scgrid.numerics.blocks import dense
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.statistics import one_hot
from tests.reference_integration import CORRECTORS, corrector
from tests.support import as_cells, planted


def logged(**options):
    return as_cells(planted(**options), "log_cp10k")


def corrected(name, cells, **settings):
    method = corrector(name, **settings)
    return checked_correction(method.correct(cells), cells, method.output)


def own_share(graph, codes):
    """The share of the edges' weight that stays within a group."""
    return dense(graph @ one_hot(codes, codes.max() + 1))[np.arange(len(codes)), codes].sum() / graph.sum()


def graph_of(values):
    return neighbour_graph(nearest(values, 15).indices)


@pytest.mark.parametrize("name", CORRECTORS)
def test_batches_mix_and_populations_stay_apart(name):
    cells = logged(cells=450, genes=300, batches=3, batch_effect=0.3)
    output = corrected(name, cells)
    graph = output if name == "bbknn" else graph_of(output)
    batches, labels = cells.coded_batches()[1], cells.coded_labels()[1]
    assert own_share(graph, batches) < own_share(graph_of(cells.matrix), batches) - 0.05
    assert own_share(graph, labels) > 0.97


@pytest.mark.parametrize("name", sorted(set(CORRECTORS) - {"harmony"}))
def test_shuffling_cells_and_genes_moves_the_values_with_them(name):
    cells, random = logged(cells=301), np.random.default_rng(0)
    # Seurat takes batches as they appear, so each keeps its first cell.
    rows, columns = np.r_[0, 1, 2 + random.permutation(299)], random.permutation(120)
    settings = {"scanorama": {"search": "exact", "pcs": 120}}.get(name, {})
    expected = dense(corrected(name, cells, **settings))[rows]
    expected = expected[:, {"bbknn": rows, "fastmnn": slice(None)}.get(name, columns)]
    found = corrected(name, cells.take_cells(rows).take_genes(columns), **settings)
    if name == "fastmnn":
        found *= np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(dense(found), expected, atol=2e-3)


@pytest.mark.parametrize("name", CORRECTORS)
def test_dense_input_gives_the_same_and_is_not_changed(name):
    cells = logged(cells=300)
    values = dense(cells.matrix)
    values.flags.writeable = False
    found = corrected(name, replace(cells, matrix=values))
    np.testing.assert_allclose(dense(found), dense(corrected(name, cells)), atol=2e-3)


@pytest.mark.parametrize("name", CORRECTORS)
def test_a_batch_that_is_an_exact_copy(name):
    once = logged(cells=150, batches=1)
    twice = replace(once.take_cells(np.tile(np.arange(150), 2)), batches=np.repeat(["a", "b"], 150).astype(object))
    output = corrected(name, twice)
    assert own_share(output if name == "bbknn" else graph_of(output), twice.coded_labels()[1]) > 0.97


@pytest.mark.parametrize("name", ["limma", "combat", "seurat"])
def test_one_batch_is_left_about_as_it_is(name):
    cells = logged(batches=1)
    np.testing.assert_allclose(corrected(name, cells), dense(cells.matrix), atol=0.02)


@pytest.mark.parametrize(
    ("name", "settings", "needed"),
    [
        ("seurat", {}, 31),
        ("seurat", {"dimensions": 40}, 41),
        ("scanorama", {"k": 25}, 25),
        ("bbknn", {}, 3),
        ("bbknn", {"paper": True}, 10),
    ],
)
def test_a_batch_that_is_too_small_is_named(name, settings, needed):
    def reason(size):
        return corrector(name, **settings).skip_reason(Shape(50 + size, 100, 30, 3, {"large": 50, "tiny": size}))

    assert f"'tiny' has {needed - 1} cells" in reason(needed - 1) and f"needs {needed}" in reason(needed - 1)
    assert reason(needed) is None


@pytest.mark.parametrize("name", ["limma", "combat", "mnn_correct", "fastmnn", "harmony"])
@pytest.mark.parametrize("size", [1, 2])
def test_the_others_take_a_batch_of_one_or_two_cells(name, size):
    cells = logged(cells=90, batches=1)
    cells.batches[:size] = "tiny"
    assert own_share(graph_of(corrected(name, cells, paper=True)), cells.coded_labels()[1]) > 0.9


def test_too_few_anchors_is_a_skip():
    with pytest.raises(Skip, match=r"only \d+ anchors join 'b1' to 'b0'"):
        corrected("seurat", logged(cells=80), k_anchor=1)


def test_too_few_varying_genes_is_a_skip():
    with pytest.raises(Skip, match="20 genes vary in both 'b0' and 'b1'"):
        corrected("seurat", logged(genes=20))
    with pytest.raises(Skip, match="1 genes vary within every batch"):
        corrected("combat", logged().take_genes(np.array([3])))


@pytest.mark.parametrize("name", ["bbknn", "scanorama"])
def test_annoy_returning_one_neighbour_is_caught(name, monkeypatch):
    import annoy
    import scanorama  # noqa: F401 (so that it does not keep the faulty class)

    class Faulty(annoy.AnnoyIndex):
        def get_nns_by_vector(self, *arguments):
            return super().get_nns_by_vector(*arguments)[:1]

    monkeypatch.setattr(annoy, "AnnoyIndex", Faulty)
    with pytest.raises(Skip, match="annoy returned 1 of"):
        corrected(name, logged(), paper=True)


def with_a_stranger():
    """Two batches that share their populations, and a third that expresses other genes."""
    shared, other = logged(cells=400, batch_effect=0.1), logged(cells=100, batches=1, seed=1)
    matrix = sparse.block_diag([shared.matrix, other.matrix], format="csr")
    batches = np.r_[shared.batches, np.full(100, "stranger", object)]
    return Cells(matrix, np.array([f"G{column}" for column in range(240)], object), batches)


@pytest.mark.parametrize(("name", "settings"), [("scanorama", {"k": 2, "alpha": 0.3}), ("harmony", {})])
def test_a_batch_that_the_library_leaves_uncorrected_is_caught(name, settings):
    with pytest.raises(Skip, match="'stranger'"):
        corrected(name, with_a_stranger(), **settings)


def test_harmony_keeps_cells_in_rows_when_there_are_as_many_pcs():
    cells = logged(cells=30, batch_effect=0.1)
    output, labels = corrected("harmony", cells, pcs=30), cells.coded_labels()[1]
    assert (labels[nearest(output, 1).indices[:, 0]] == labels).all()


@pytest.mark.parametrize(("name", "dense_copies"), [("limma", 1.1), ("combat", 1.1), ("harmony", 0.5)])
def test_no_dense_copy_beyond_the_output(name, dense_copies):
    def scattered(rows):
        matrix = sparse.random_array((rows, 500), density=0.02, format="csr", dtype=np.float32, rng=0)
        return Cells(matrix, np.arange(500), np.array(["a", "b"], object)[np.arange(rows) % 2])

    method, cells = corrector(name), scattered(20_000)
    method.correct(scattered(1000))  # imports and compiles
    tracemalloc.start()
    method.correct(cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < dense_copies * 4 * 20_000 * 500
