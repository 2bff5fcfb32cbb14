"""How a grid is run. None of this changes a result."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from scgrid.core.settings import Settings


class RunOptions(Settings):
    engine: Literal["ray", "dask", "serial"] = "ray"
    address: str | None = None
    """A running cluster; without it the engine starts on this machine."""
    timeout: PositiveFloat | None = None
    """Seconds for one task."""
    cpus: PositiveInt = 1
    """Cores for one task."""
    memory_mb: PositiveInt | None = None
    """The limit for one task."""
    patience: PositiveFloat = 600
    """Seconds to wait for a node that fits, while no task is running."""
    tracking_uri: str | None = None
    """An MLflow tracking URI; without it, `mlflow.db` in the result folder."""
