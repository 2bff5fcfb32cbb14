"""Choosing among a folder's results by `--method`, `--experiment`, `--dataset` and `--settings`."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from scgrid.core.errors import InputError, unknown
from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry

MOST_CHOICES = 30


def named(entries: list[Entry], **names: str | None) -> list[Entry]:
    """Those with this `method`, `experiment` and `dataset`. A name that none has is refused."""
    for field, name in names.items():
        known = dict.fromkeys(getattr(entry, field) for entry in entries)
        if name is not None and name not in known:
            raise InputError(unknown(field, name, known))
        entries = [entry for entry in entries if name in (None, getattr(entry, field))]
    return entries


def has_settings(entry: Entry, settings: dict[str, Any]) -> bool:
    return all(name in entry.settings and entry.settings[name] == value for name, value in settings.items())


def choose_entry(entries: list[Entry], settings: dict[str, Any], **names: str | None) -> Entry:
    """The one entry with these names whose settings include those given."""
    entries = named(entries, **names)
    matches = [entry for entry in entries if has_settings(entry, settings)]
    if len(matches) == 1:
        return matches[0]
    choices = ((entry.experiment, entry.dataset, canonical(entry.settings)) for entry in matches or entries)
    raise _ambiguous(f"{len(matches)} results match.", choices)


def require_one_case(entries: list[Entry], problem: str) -> None:
    if len(cases := dict.fromkeys(entry.case_key for entry in entries)) > 1:
        raise _ambiguous(problem, cases)


def _ambiguous(problem: str, choices: Iterable[tuple[str, str, str]]) -> InputError:
    """Lists the flags for each experiment, data set and settings."""
    lines = [
        f"  --experiment {experiment} --dataset {dataset}" + f" --settings '{settings}'" * (settings != "{}")
        for experiment, dataset, settings in islice(choices, MOST_CHOICES)
    ]
    return InputError("\n".join([f"{problem} Choose one of:", *lines]))
