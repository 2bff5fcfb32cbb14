"""Short names for entries."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry


def entry_labels(entries: list[Entry]) -> list[str]:
    """Each method's name, with the settings in which its entries on one data set differ."""
    return varying_labels([((e.experiment, e.dataset, e.method), e.method, e.settings) for e in entries])


def varying_labels(items: list[tuple[Hashable, str, dict[str, Any]]]) -> list[str]:
    """For each (family, name, settings): the name, with the settings that differ within its family."""
    families: dict[Hashable, list[dict[str, Any]]] = defaultdict(list)
    for family, _, settings in items:
        families[family].append(settings)
    varying = {
        family: {key for key in set().union(*members) if len({canonical(one.get(key)) for one in members}) > 1}
        for family, members in families.items()
    }
    labels = []
    for family, name, settings in items:
        shown = ", ".join(f"{key}={value}" for key, value in sorted(settings.items()) if key in varying[family])
        labels.append(f"{name} ({shown})" if shown else name)
    return labels
