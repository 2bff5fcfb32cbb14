import anndata
import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from scgrid.api.simulate import simulate
from scgrid.cli.commands.simulate import command
from scgrid.core.errors import InputError
from scgrid.numerics import blocks, simulation

SMALL = {"cells": 600, "genes": 500, "values_per_cell": 150, "populations": 4, "batches": 3}


def simulated(path, **settings):
    simulate(path, overwrite=True, **SMALL | settings)
    return anndata.read_h5ad(path)


def test_the_file_is_as_asked_and_depends_on_the_seed_alone(tmp_path, monkeypatch):
    command(tmp_path / "a.h5ad", **SMALL)
    data = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert data.shape == (600, 500) and data.X.has_canonical_format and data.X.data.min() == 1
    assert data.X.nnz / 600 == pytest.approx(150, rel=0.05)
    assert data.obs.nunique().to_dict() == {"cell_type": 4, "cell_type_coarse": 2, "batch": 3}
    assert (simulated(tmp_path / "b.h5ad", seed=1).X != data.X).nnz
    monkeypatch.setattr(simulation, "row_slices", lambda rows, width: blocks.row_slices(rows, width, 5000))
    assert not (simulated(tmp_path / "b.h5ad").X != data.X).nnz


@pytest.mark.parametrize(
    ("setting", "column", "strong"), [("separation", "cell_type", 3), ("batch_effect", "batch", 1)]
)
def test_populations_and_batches_are_as_distinct_as_asked(tmp_path, setting, column, strong):
    def accuracy(size):
        data = simulated(tmp_path / "a.h5ad", **{setting: size})
        values, labels = np.log1p(data.X.toarray()), data.obs[column].to_numpy(object)
        return RidgeClassifier(alpha=100).fit(values[:400], labels[:400]).score(values[400:], labels[400:])

    assert accuracy(0) < 0.55 and accuracy(strong) > 0.95


def test_bad_requests_leave_files_alone(tmp_path):
    (tmp_path / "mine.h5ad").write_text("mine")
    for name, settings, message in [
        ("mine.h5ad", {}, "exists"),
        ("new.csv", {}, "must end in"),
        ("new.h5ad", {"genes": 100, "values_per_cell": 51}, "at most half"),
        ("new.h5ad", {"cells": 5}, "too few"),
    ]:
        with pytest.raises(InputError, match=message):
            simulate(tmp_path / name, **settings)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.h5ad", "mine")]
