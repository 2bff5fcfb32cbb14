import shutil
from contextlib import ExitStack

import anndata
import h5py
import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from scgrid.core.errors import InputError
from scgrid.storage.readers import arrays, files, formats, spool
from scgrid.storage.store import Store
from tests.grid.classification.inline import run_inline
from tests.storage.samples import WRITERS, cells, genes, labels, notes, read, small, tenx_group, values, written
from tests.support import TYPES, plan_of, scores

pytestmark = pytest.mark.filterwarnings("ignore:Writing zarr v2", "ignore:.*names are not unique")


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(spool, "BLOCK_VALUES", 97)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 97)
    monkeypatch.setattr(files, "_TEXT_BLOCK", 1500)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_stored_matrix(store, tmp_path, name, tiny_blocks):
    data = small()
    data.obs[["cell_type"]].sample(frac=1, random_state=0).to_csv(tmp_path / "labels.csv")
    found = read(store, written(data, tmp_path, name), "classify", labels=tmp_path / "labels.csv")
    assert found.matrix.key == read(store, data).matrix.key
    assert np.array_equal(values(store, found), data.X.toarray())
    assert labels(found) == data.obs["cell_type"].tolist()


def test_the_same_cells_give_the_same_tasks_and_scores(tmp_path):
    """Each format has its own folder, so that none finds another's results."""
    data = small(60, 8)
    data.obs["cell_type"] = data.obs["cell_type"].astype("category").cat.reorder_categories(TYPES[::-1])
    data.obs.sample(frac=1, random_state=0).to_csv(tmp_path / "labels.csv")
    keys, tables = [], []
    for name in ("csr.h5ad", "uint8.h5ad", "genes.tsv.gz", "v3", "data.loom"):
        dataset = {"path": written(data, tmp_path, name), "label": "cell_type", "batch": "batch"}
        dataset |= {} if name.endswith("h5ad") else {"labels": tmp_path / "labels.csv"}
        config = {"datasets": {"data": dataset}, "experiments": {"main": {"methods": ["nmc"]}}}
        with Store.claim(tmp_path / f"{name}.out") as store:
            keys.append(set(plan_of(store, config)[1]))
            if name in ("csr.h5ad", "genes.tsv.gz"):
                tables.append(scores(run_inline(store, config).results))
    assert all(own == keys[0] for own in keys)
    assert tables[0].between(0.4, 0.99).any()
    assert tables[0].equals(tables[1])


@pytest.mark.parametrize("name", ["csr.h5ad", "v3.h5", "data.loom", "genes.tsv.gz", "cells.csv", "v2", "v3"])
def test_a_truncated_file_is_refused_and_leaves_nothing(tmp_path, name):
    path = written(small(), tmp_path, name)
    file = next(path.glob("matrix*")) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="truncated"), Store.claim(tmp_path / "out") as store:
        read(store, path)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["a.h5ad", "a.rds", "a.mtx", "a.csv", "a.csv.gz", "a.loom", "a.pdf"])
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>\n", bytes(range(256))])
def test_a_file_of_another_kind_is_refused(store, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read(store, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "chunk"),
    [("csr.zarr", f"{array}/0") for array in ("X/data", "X/indices", "X/indptr", "obs/_index", "obs/cell_type/codes")]
    + [("dense.zarr", "X/2.1")],
)
def test_a_missing_zarr_chunk_is_refused(store, tmp_path, name, chunk):
    path = written(small(), tmp_path, name)
    array, _, key = chunk.rpartition("/")
    next(file for file in (path / chunk, path / array / "c" / key.replace(".", "/")) if file.exists()).unlink()
    with pytest.raises(InputError, match=f"chunks are missing: '{array}"):
        read(store, path)


@pytest.mark.parametrize(("column", "array"), [("cell_type", "cell_type/codes"), ("donor", "donor")])
def test_a_column_that_may_have_lost_a_chunk_is_refused_where_it_is_used(store, tmp_path, column, array):
    data = small()
    data.obs["donor"] = np.arange(40) % 3 + 1.0
    data.obs[[column]].to_csv(tmp_path / "labels.csv")
    path = written(data, tmp_path, "csr.zarr")
    group = zarr.open_group(path, mode="a", use_consolidated=False)
    old = group[f"obs/{array}"]
    group.create_array(f"obs/{array}", data=old[:], chunks=(10,), attributes=dict(old.attrs), overwrite=True)
    zarr.consolidate_metadata(path)
    next(file for file in (path / "obs" / array).rglob("2")).unlink()
    assert plan_of(store, path, label="batch", methods="nmc")
    with pytest.raises(InputError, match=f"chunks are missing from the column '{column}'"):
        plan_of(store, path, label=column, methods="nmc")
    assert read(store, path, labels=tmp_path / "labels.csv").column(column).nunique() == 3


def test_zarr_columns_of_zeros_are_not_taken_for_lost(store, tmp_path):
    data = small(batches=1)
    data.obs["zero"] = 0
    assert read(store, written(data, tmp_path, "csr.zarr")).column("batch").tolist() == ["b0"] * 40


@pytest.mark.parametrize(("array", "value", "cause"), [("indices", 30, "outside"), ("indptr", -(2**31), "32 bits")])
def test_damaged_sparse_arrays_are_refused(store, tmp_path, array, value, cause):
    path = written(small(), tmp_path, "csr.h5ad")
    with h5py.File(path, "a") as file:
        file[f"X/{array}"][5] = value
    with pytest.raises(InputError, match=cause):
        read(store, path)


def test_row_pointers_pass_two_to_the_31():
    assert list(spool.row_ranges(np.array([0, 2**31 - 1, 2**31 + 2, 2**32]))) == [(0, 1), (1, 2), (2, 3)]


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(1, 30))
def test_the_spool_returns_values_added_in_any_order(seed, height, width):
    random = np.random.default_rng(seed)
    pieces = [random.poisson(0.3, (height, width)) for _ in range(3)]
    with ExitStack() as stack:
        filled = spool.Spool(stack)
        for piece in pieces:
            filled.add(piece)
        flipped = arrays.transposed(filled.values((height, width)), stack)
        assert np.array_equal(sparse.vstack(list(flipped.blocks())).toarray(), sum(pieces).T)


def test_antibodies_are_left_out_unless_named(store, tmp_path):
    data = small()
    path = written(data, tmp_path, "v3", kinds=["Gene Expression"] * 26 + ["Antibody Capture"] * 4)
    found = read(store, path)
    assert np.array_equal(values(store, found), data.X[:, :26].toarray())
    assert "Left out 4 features" in notes(found)
    assert genes(store, read(store, path, layer="Antibody Capture")) == ["G26", "G27", "G28", "G29"]


def test_genomes_with_different_cells_stand_side_by_side(store, tmp_path):
    data = small()
    with h5py.File(tmp_path / "two.h5", "w") as file:
        tenx_group(file.create_group("hg19"), data[:30, :20].copy(), 2)
        tenx_group(file.create_group("mm10"), data[25:, 20:].copy(), 2)
    expected = data.X.toarray()
    expected[30:, :20] = expected[:25, 20:] = 0
    found = read(store, tmp_path / "two.h5")
    assert cells(store, found) == list(data.obs_names)
    assert np.array_equal(values(store, found), expected)
    assert np.array_equal(values(store, read(store, tmp_path / "two.h5", layer="mm10")), expected[:, 20:])


def test_cell_rangers_folder_stands_for_its_filtered_matrix(store, tmp_path):
    (outs := tmp_path / "sample" / "outs").mkdir(parents=True)
    written(small(20), tmp_path, "v3").rename(outs / "filtered_feature_bc_matrix")
    written(small(40), tmp_path, "v3").rename(outs / "raw_feature_bc_matrix")
    assert len(read(store, tmp_path / "sample").annotations) == 20


def test_a_10x_folder_with_too_few_barcodes_names_both_sizes(store, tmp_path):
    path = written(small(), tmp_path, "v2")
    (path / "barcodes.tsv").write_text("AAAC\nAAAG\n")
    with pytest.raises(InputError, match=r"30 x 40, .* 30 genes .* 2 cells"):
        read(store, path)


def test_a_backed_anndata_is_read(store, tmp_path):
    data = small()
    backed = anndata.read_h5ad(written(data, tmp_path, "csc.h5ad"), backed="r")
    assert read(store, backed).matrix.key == read(store, data).matrix.key


def test_an_unchanged_file_is_not_read_again(store, tmp_path, monkeypatch):
    data = small()
    path = written(data, tmp_path, "csr.h5ad")
    first = read(store, path)
    data.obs[["batch"]].rename(columns={"batch": "donor"}).to_csv(tmp_path / "new.csv")
    with monkeypatch.context() as patch:
        patch.delattr(formats, "read")
        assert read(store, path, "integrate", labels=tmp_path / "new.csv").matrix == first.matrix
    written(small(seed=1), tmp_path, "csr.h5ad")
    assert read(store, path).matrix.key != first.matrix.key


def test_a_changed_list_of_genes_or_a_lost_copy_is_read_again(store, tmp_path):
    path = written(small(), tmp_path, "v2")
    read(store, path)
    (path / "genes.tsv").write_text((path / "genes.tsv").read_text().replace("G0\n", "CD3E\n"))
    found = read(store, path)
    assert genes(store, found)[0] == "CD3E"
    shutil.rmtree(store.folder.address(found.matrix.folder))
    assert np.array_equal(values(store, read(store, path)), small().X.toarray())


@pytest.mark.parametrize(
    ("name", "reader"),
    [("10x_v2.h5", "read_10x_h5"), ("10x_v3.h5", "read_10x_h5"), ("10x_v2_mtx", "read_10x_mtx")],
)
@pytest.mark.slow
def test_10x_files_agree_with_scanpy(store, shared, name, reader):
    import scanpy

    expected = getattr(scanpy, reader)(shared / "data/wild" / name)
    found = read(store, shared / "data/wild" / name)
    assert np.array_equal(values(store, found), expected.X.toarray())
    assert (cells(store, found), genes(store, found)) == (list(expected.obs_names), list(expected.var_names))


@pytest.mark.parametrize(
    ("name", "shape", "scale", "label", "populations"),
    [
        ("anndata_v0.5.0.h5ad", (700, 765), "log", "bulk_labels", 10),
        ("Baron_2016.loom", (255, 20124), "linear", "CellType", 14),
        ("cellbench_10x_sce.rds", (60, 3000), "counts", "cell_line", 3),
        ("seurat_pbmc_small.rds", (80, 230), "counts", "groups", 2),
        ("seurat_pbmc_small_v5.rds", (80, 230), "counts", "groups", 2),
    ],
)
def test_files_of_other_tools(store, shared, name, shape, scale, label, populations):
    found = read(store, shared / "data/wild" / name)
    assert (found.matrix.read(store).shape, found.matrix.scale) == (shape, scale)
    assert found.column(label).nunique() == populations


def test_a_seurat_object_equals_its_conversion(store, shared):
    found = read(store, shared / "data/wild/seurat_panc8_small.rda", label="celltype")
    converted = read(store, shared / "data/pancreas_5tech_500.h5ad", label="cell_type")
    assert (found.matrix.key, labels(found)) == (converted.matrix.key, labels(converted))


@pytest.mark.parametrize("name", ["cells.csv", "genes.tsv.gz"])
def test_numbered_annotations_in_a_table_are_no_genes(store, tmp_path, name):
    data = small()
    data.var_names = ["cell_type_id", "seurat_clusters", "nCount_RNA", "leiden", *data.var_names[4:]]
    found = read(store, written(data, tmp_path, name), rows=name.partition(".")[0])
    assert found.matrix.key == read(store, data[:, 4:].copy()).matrix.key
    assert "'cell_type_id', 'seurat_clusters'" in notes(found)
