"""The solver against the exact optimum, on inputs where liblinear itself stops short of it."""

import numpy as np
import pytest
from scipy import optimize, sparse

from scgrid.numerics import linear_svm

RANDOM = np.random.default_rng(0)
AWKWARD = {
    "one gene": RANDOM.poisson(2, (60, 1)),
    "three cells": RANDOM.poisson(2, (3, 40)),
    "no values": np.zeros((30, 5)),
    "raw counts, just more genes than cells": RANDOM.poisson(30 * RANDOM.lognormal(0, 1, 130), (120, 130)),
    "wide and of low rank": RANDOM.normal(1, 1, (100, 5)) @ RANDOM.normal(size=(5, 300)),
    "far from zero": RANDOM.normal(1000, 0.5, (200, 10)),
}


def optimum(signed):
    """With C = 1 the dual is a non-negative least-squares problem."""
    cells, genes = signed.shape
    system, target = np.vstack([signed.T, np.eye(cells) / 2**0.5]), np.r_[np.zeros(genes), np.full(cells, 2**0.5)]
    return signed.T @ optimize.nnls(system, target, maxiter=100_000)[0]


@pytest.mark.parametrize("newton_genes", [linear_svm.NEWTON_GENES, 0], ids=["direct", "iterative"])
@pytest.mark.parametrize("name", AWKWARD)
def test_it_reaches_the_optimum(name, newton_genes, monkeypatch):
    monkeypatch.setattr(linear_svm, "NEWTON_GENES", newton_genes)
    values = AWKWARD[name].astype(np.float32)
    rows = np.arange(len(values))
    weights = linear_svm.LinearSvmSolver(sparse.csr_array(values), rows % 2, 1.0, 0).fit(rows)[:, 0]
    design = np.column_stack([values, np.ones(len(rows))])
    np.testing.assert_allclose(design @ weights, design @ optimum(design * (rows % 2 * 2 - 1)[:, None]), atol=5e-3)
