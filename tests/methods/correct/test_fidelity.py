"""`preset: paper` against the original tools' outputs."""

import numpy as np
import pytest

from tests.reference_integration import (
    corrector,
    entropy_errors,
    largest_error,
    original,
    reference_cells,
    seurat_anchors,
)


@pytest.mark.parametrize("name", ["limma", "combat", "mnn_correct", "fastmnn"])
def test_the_exact_methods_give_the_originals_values(shared, name):
    output = corrector(name, paper=True).correct(reference_cells(shared))
    assert largest_error(shared, name, output) < 1e-4
    assert np.abs(entropy_errors(shared, name, output)).max() < 0.003


def test_seurat_finds_the_same_anchors_and_values(shared):
    anchors = seurat_anchors(shared)
    assert len(anchors.dropna()) >= 0.99 * len(anchors)
    assert (anchors["scgrid"] - anchors["seurat"]).abs().mean() < 0.002
    output, expected = corrector("seurat", paper=True).correct(reference_cells(shared)), original(shared, "seurat")
    assert np.linalg.norm(output - expected) < 2e-3 * np.linalg.norm(expected)
    assert np.abs(entropy_errors(shared, "seurat", output)).max() < 0.01


@pytest.mark.parametrize("name", ["scanorama", "harmony", "bbknn"])
def test_the_random_methods_give_the_originals_entropies(shared, name):
    output = corrector(name, paper=True).correct(reference_cells(shared))
    assert np.abs(entropy_errors(shared, name, output)).max() < 0.02


@pytest.mark.parametrize(("name", "settings"), [("scanorama", {}), ("bbknn", {"metric": "euclidean"})])
def test_with_an_exact_search_they_give_the_originals_values(shared, name, settings):
    output = corrector(name, paper=True, search="exact", **settings).correct(reference_cells(shared))
    assert largest_error(shared, f"{name}_exact", output) < 1e-4
