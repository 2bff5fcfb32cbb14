import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scgrid.core.errors import InputError
from scgrid.storage.matrices import read_matrix, write_matrix
from scgrid.storage.readers import arrays
from scgrid.storage.scale import Reading, ScaleEvidence
from tests.storage.samples import cells, genes, labels, logged, notes, read, small, values, written

pytestmark = pytest.mark.filterwarnings("ignore:.*names are not unique")

SCALED = {
    "counts": ("counts", lambda counts: counts),
    "cpm": ("linear", lambda counts: counts / counts.sum(axis=1, keepdims=True) * 1e6),
    "median": ("linear", lambda counts: counts / counts.sum(axis=1, keepdims=True) * 50),
    "log cp10k": ("log", logged),
    "log cp10k, some genes": ("log", lambda counts: logged(counts)[:, :100]),
    "log2 tpm": ("log2", lambda counts: logged(counts, 2, 1e6)),
    "log2 by size factor, some genes": ("log2", lambda counts: logged(counts, 2, 500)[:, :100]),
    "log2, two decimals": ("log2", lambda counts: logged(counts, 2, 500)[:, :100].round(2)),
    "log2, shallow cells": ("log2", lambda counts: logged(np.minimum(counts, 2), 2, 500)[:, :100]),
    "small unlogged values, shallow cells": (
        "linear",
        lambda counts: np.expm1(logged(counts.clip(0, 2), total=99))[:, :100],
    ),
    "log10": ("log10", lambda counts: logged(counts, 10)[:, :100]),
    "rounded cpm": ("linear", lambda counts: np.rint(counts / counts.sum(axis=1, keepdims=True) * 1e6)),
    "log cp10k, two decimals": ("log", lambda counts: logged(counts).round(2)),
    "sqrt": ("sqrt", np.sqrt),
    "sqrt cpm, some genes": ("sqrt", lambda counts: np.sqrt(np.expm1(logged(counts, total=1e6)))[:, :100]),
    "sqrt, two decimals": ("sqrt", lambda counts: np.sqrt(np.expm1(logged(counts, total=500))).round(2)),
    "arcsinh": ("arcsinh", np.arcsinh),
    "arcsinh with a cofactor": ("arcsinh", lambda counts: np.arcsinh(counts / 5)),
    "arcsinh cp10k": ("arcsinh", lambda counts: np.arcsinh(np.expm1(logged(counts)))),
    "log1p": ("log", np.log1p),
    "log2p1": ("log2", lambda counts: np.log2(1 + counts)),
}


@pytest.mark.parametrize("name", SCALED)
@given(seed=st.integers(0, 100), step=st.integers(7, 30))
def test_the_scale_is_told_from_the_values(name, seed, step):
    expected, convert = SCALED[name]
    random = np.random.default_rng(seed)
    matrix = sparse.csr_array(convert(random.poisson(random.lognormal(0, 1, 200), (30, 200))), dtype=np.float32)
    evidence = ScaleEvidence(30)
    for start in range(0, 30, step):
        evidence.add(matrix[start : start + step])
    evidence.refuse_mixture()
    assert evidence.reading() == Reading(expected)


def test_a_guess_or_a_stated_scale_that_the_values_contradict_is_announced(store):
    data = small()
    assert "the values look like counts" in notes(read(store, data, scale="linear"))
    data.X = logged(data.X)
    assert "guess" not in notes(read(store, data))
    assert "as stated, although the values look like log)" in notes(read(store, data, scale="log2"))
    data.X = np.random.default_rng(0).gamma(2, 1, data.shape)
    assert "ln(1+x); a guess" in notes(read(store, data))


def test_log10_becomes_the_natural_log(store):
    data = small()
    expected, data.X = logged(data.X), sparse.csr_matrix(logged(data.X, 10))
    found = read(store, data)
    assert (found.matrix.scale, "converted from log10" in notes(found)) == ("log", True)
    np.testing.assert_allclose(values(store, found), expected, rtol=1e-6)
    assert np.array_equal(data.X.toarray(), logged(small().X, 10))


@pytest.mark.parametrize("transform", [np.sqrt, np.arcsinh])
def test_square_roots_and_arcsinh_are_undone_and_never_taken_for_logs(store, transform):
    counts, data = small(60, 200), small(60, 200)
    data.X = transform(counts.X.toarray())
    found = read(store, data)
    assert (found.matrix.key, "converted from" in notes(found)) == (read(store, counts).matrix.key, True)
    assert f"look like {transform.__name__}" in notes(read(store, data, scale="log"))
    for share in (15, 45):
        data.X = np.vstack([transform(counts.X[:share].toarray()), counts.X[share:].toarray()])
        with pytest.raises(InputError, match="different scales"):
            read(store, data)


@pytest.mark.parametrize(
    ("transform", "doubt"),
    [
        (lambda counts: 2 * np.sqrt(counts + 3 / 8), "none is zero and many are 1.22"),
        (lambda counts: np.sqrt(counts) + np.sqrt(counts + 1), "none is zero and many are 1,"),
        (lambda counts: counts + 1, "none is zero and many are 1,"),
        (lambda counts: counts > 0, "all are 0 or 1"),
        (lambda counts: np.rint(logged(counts, 2, 1e6)), "rounded logs"),
    ],
)
def test_a_transformation_that_cannot_be_undone_makes_the_scale_a_guess(store, transform, doubt):
    data = small(60, 200)
    data.X = data.X.toarray().clip(0, 15)
    assert "guess" not in notes(read(store, data))
    data.X = transform(data.X)
    assert doubt in notes(read(store, data)).partition("a guess: ")[2]


def test_cells_of_unit_length_are_not_logged_again(store):
    data = small(60, 200)
    logs = logged(data.X)
    data.X = logs / np.linalg.norm(logs, axis=1, keepdims=True)
    with pytest.raises(InputError, match="same sum of squares"):
        read(store, data)
    data.layers["logs"] = logs
    assert "those of logs, on the log scale" in notes(read(store, data))


def test_a_stated_scale_picks_the_slot_that_fits_it(store):
    data = small()
    data.X, data.layers["cpm"] = logged(data.X), np.expm1(logged(data.X, total=1e6))
    assert "those of cpm" in notes(read(store, data, scale="linear"))
    data.X, data.layers["cpm"] = data.layers["cpm"], data.X
    assert "those of cpm" in notes(read(store, data, scale="log"))


def test_plain_counts_go_before_a_tools_and_fewer_genes_are_mentioned(store, tmp_path):
    data = small()
    data.raw = AnnData(logged(data.X), obs=data.obs, var=data.var)
    data.layers.update(SCT=data.X * 2, ambient=data.X * 3, counts=data.X)
    data.X = z_scored(data)
    found = notes(read(store, written(data[:, :20].copy(), tmp_path, "csr.h5ad")))
    assert "those of counts" in found
    assert "counts has only 20 genes, and raw has 30" in found


def z_scored(data):
    matrix = logged(data.X)
    return (matrix - matrix.mean(axis=0)) / (matrix.std(axis=0) + 1e-9)


def test_the_best_slot_is_used_and_named(store):
    counts = small()
    data = AnnData(z_scored(counts), obs=counts.obs, var=counts.var)
    with pytest.raises(InputError, match="X has negative values"):
        read(store, data)
    data.raw = AnnData(logged(counts.X), obs=counts.obs, var=counts.var)
    data.layers["unspliced"] = counts.X
    assert "those of raw, on the log scale" in notes(read(store, data))
    data.layers["counts"] = logged(counts.X, 2)
    assert "those of counts, on the log2 scale" in notes(read(store, data))
    data.layers["umi"] = counts.X
    assert read(store, data).matrix.key == read(store, counts).matrix.key
    assert read(store, data, layer="raw", scale="log2").matrix.scale == "log2"
    with pytest.raises(InputError, match="Did you mean 'umi'"):
        read(store, data, layer="UMI")


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN or infinite"), (np.inf, "NaN or inf"), (-1, "negative")])
def test_a_bad_value_in_the_last_block_is_found(store, monkeypatch, value, message):
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 100)
    monkeypatch.setattr(arrays, "_PEEKED", 100)
    data = small()
    data.X = data.X.toarray()
    data.X[39, 7] = value
    with pytest.raises(InputError, match=f"{message}.*cell 'cell39' and gene 'G7'"):
        read(store, data)
    assert store.folder.names("store/data") == []
    data.layers["normalised"] = logged(small().X)
    assert "Not used: X has" in notes(read(store, data))


def test_a_late_fraction_means_that_values_are_no_counts(store, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 100)
    data = small()
    data.X = data.X.toarray()
    data.X[39, 7] = 0.5
    assert read(store, data).matrix.scale == "linear"


def test_cells_on_different_scales_are_refused(store):
    data = small(60, 200)
    data.X = np.vstack([data.X[:40].toarray(), logged(data.X[40:])])
    with pytest.raises(InputError, match="different scales: of 60 sampled, 20 look logged"):
        read(store, data)
    assert read(store, data, scale="linear").matrix.scale == "linear"
    data.X = np.vstack([logged(small(40, 200).X, 2, 1e6), data.X[40:]])
    with pytest.raises(InputError, match="40 look like log2 and 20 like log"):
        read(store, data)


def test_large_values_cannot_be_declared_logs(store):
    with pytest.raises(InputError, match="cannot be on the log scale"):
        read(store, AnnData(np.full((3, 3), 900.0)), scale="log")


def test_a_batchbench_object_is_integrated_as_it_is(store, tmp_path):
    data = small()
    data.obs.columns = ["cell_type1", "Batch"]
    data.layers["logcounts"] = logged(data.X, 2, 300)
    path = written(data, tmp_path, "csr.h5ad")
    assert read(store, path, "classify").matrix.scale == "counts"
    found = read(store, path, "integrate")
    assert (found.config.label, found.config.batch, found.matrix.scale) == ("cell_type1", "Batch", "log2")
    assert np.array_equal(values(store, found), data.layers["logcounts"])


def test_repeated_and_date_like_genes_are_kept_and_named(store):
    data = small(genes=5)
    data.var_names = ["A", "1-Mar", "1-Mar", "2-Sep", "MARCH5"]
    found = read(store, data)
    assert genes(store, found) == list(data.var_names)
    assert "repeated, and each column was kept: '1-Mar'" in notes(found)
    assert "spreadsheet writes them: '1-Mar', '1-Mar', '2-Sep'." in notes(found)


def test_repeated_cells_and_no_cells_are_refused(store):
    data = small(4)
    with pytest.raises(InputError, match="no cells"):
        read(store, data[:0].copy())
    data.obs_names = ["a", "b", "a", "c"]
    with pytest.raises(InputError, match="repeated: 'a'"):
        read(store, data)


def test_annotations_become_text_without_a_class_called_nan(store):
    data = small(4)
    data.obs = pd.DataFrame({"a": [1.0, np.nan, 2, 1], "b": ["T ", "", "nan", "T"], "c": None}, index=data.obs_names)
    assert labels(read(store, data, label="a")) == ["1", None, "2", "1"]
    assert labels(read(store, data, label="b")) == ["T", None, None, "T"]
    assert labels(read(store, data, label="c")) == [None] * 4


@pytest.fixture
def two_files(tmp_path):
    """They share their cell IDs, and all but five genes, in another order and letter case."""
    first, second = small(), small(seed=1)
    other = second[:, :4:-1].copy()
    other.var_names = other.var_names.str.lower()
    return first, second, [written(first, tmp_path, "csr.h5ad"), written(other, tmp_path, "v3")]


def test_several_files_are_one_data_set_of_one_batch_each(store, two_files):
    first, second, paths = two_files
    found = read(store, paths)
    assert np.array_equal(values(store, found), sparse.vstack([first.X, second.X]).toarray()[:, 5:])
    assert found.column(found.config.batch).tolist() == ["csr"] * 40 + ["v3"] * 40
    assert cells(store, found)[39:41] == ["csr_cell39", "v3_cell0"]
    assert "25 genes are shared. Left out: 5 of csr, 0 of v3." in notes(found)


def test_several_files_take_one_table_of_labels_or_one_each(store, tmp_path, two_files):
    first, second, paths = two_files
    tables = {"a": first.obs[["cell_type"]][::-1], "b": second.obs[["cell_type"]][::-1]}
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv")
    pd.concat([table.add_suffix(f"-{name}", axis=0) for name, table in tables.items()]).to_csv(tmp_path / "both.csv")
    for given_labels in (tmp_path / "both.csv", {"b": tmp_path / "b.csv", "a": tmp_path / "a.csv"}):
        found = read(store, dict(zip("ab", paths, strict=True)), "classify", labels=given_labels)
        assert labels(found) == [*first.obs["cell_type"], *second.obs["cell_type"]]
    with pytest.raises(InputError, match="Only 0 of the cell IDs"):
        read(store, paths, labels=tmp_path / "a.csv")


def test_files_on_different_scales_are_refused(store, tmp_path):
    data = small()
    counts = written(data, tmp_path, "v3.h5")
    data.X = logged(data.X)
    with pytest.raises(InputError, match="v3 is counts, csr is log"):
        read(store, [counts, written(data, tmp_path, "csr.h5ad")])


@given(st.lists(st.integers(0, 39), min_size=1), st.lists(st.integers(0, 29), min_size=1, unique=True), st.booleans())
def test_any_rows_and_columns_are_read_back_in_order(tmp_path_factory, rows, columns, is_sparse):
    matrix = small().X.toarray()
    address = str(tmp_path_factory.mktemp("matrix") / "m.zarr")
    write_matrix(address, sparse.csr_array(matrix) if is_sparse else matrix)
    found = read_matrix(address, np.array(rows), np.array(columns))
    assert np.array_equal(found.toarray() if is_sparse else found, matrix[np.ix_(rows, columns)])
