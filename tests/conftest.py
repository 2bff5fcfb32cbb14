import os

# Before NumPy loads: two test processes share two cores.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")

from pathlib import Path  # noqa: E402

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` and `reference/`."""
    if "SCGRID_TEST_DATA" not in os.environ:
        pytest.skip("SCGRID_TEST_DATA is unset")
    return Path(os.environ["SCGRID_TEST_DATA"])


@pytest.fixture(scope="session")
def small_file(tmp_path_factory):
    """`planted()` as an h5ad file. Do not change it."""
    from tests.support import planted

    path = tmp_path_factory.mktemp("data") / "small.h5ad"
    planted().write_h5ad(path)
    return path


@pytest.fixture
def store(tmp_path):
    from scgrid.storage.store import Store

    with Store.claim(tmp_path / "store") as claimed:
        yield claimed
