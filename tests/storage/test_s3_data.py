import pytest

from scgrid.core.errors import InputError
from scgrid.storage.readers import formats
from tests.s3 import s3_server
from tests.storage.samples import labels, read, small, written

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Writing zarr v2")]


@pytest.fixture
def bucket():
    with s3_server() as files:
        files.mkdir("inputs")
        yield files


def test_files_in_a_bucket_are_read_like_local_ones(bucket, store, tmp_path, monkeypatch):
    data, names = small(), ("csr.h5ad", "csr.zarr", "v3", "genes.tsv.gz")
    (folder := tmp_path / "upload").mkdir()
    for name in names:
        written(data, folder, name)
    data.obs[["cell_type"]].to_csv(folder / "labels.csv")
    bucket.put(f"{folder}/", "inputs", recursive=True)
    for name in names:
        found = read(store, f"s3://inputs/{name}", "classify", labels="s3://inputs/labels.csv")
        assert (found.matrix.key, labels(found)) == (read(store, data).matrix.key, data.obs["cell_type"].tolist())
    bucket.rm(next(name for name in bucket.find("inputs/csr.zarr/X/data") if name.endswith("/0")))
    with pytest.raises(InputError, match="chunks are missing"):
        read(store, "s3://inputs/csr.zarr")
    with pytest.raises(InputError, match="does not exist"):
        read(store, "s3://inputs/absent.h5ad")
    monkeypatch.delattr(formats, "read")
    assert read(store, "s3://inputs/csr.h5ad").matrix == found.matrix
