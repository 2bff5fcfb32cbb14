"""Short names for entries."""

from collections import defaultdict

from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry


def entry_labels(entries: list[Entry]) -> list[str]:
    """Each method's name, with the settings in which its entries on one data set differ."""
    values: dict[tuple[str, str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    siblings: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        siblings[entry.experiment, entry.dataset, entry.method].append(entry)
    for family, members in siblings.items():
        for name in {name for member in members for name in member.settings}:
            values[family][name] = {canonical(member.settings.get(name)) for member in members}
    labels = []
    for entry in entries:
        seen = values[entry.experiment, entry.dataset, entry.method]
        varying = ", ".join(f"{name}={value}" for name, value in entry.settings.items() if len(seen[name]) > 1)
        labels.append(f"{entry.method} ({varying})" if varying else entry.method)
    return labels
