"""The base of the logs that a method is given."""

from collections.abc import Iterable

from scgrid.core.types import Scale
from scgrid.methods.normalisation import Normalisation


def gives_log2(target: Normalisation, stored: Iterable[Scale]) -> bool:
    """`log_normalised` leaves stored logs as they are, so their base is the data's."""
    return target.startswith("log2") or (target == "log_normalised" and set(stored) == {"log2"})
