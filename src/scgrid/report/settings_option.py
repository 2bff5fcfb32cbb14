"""The `--settings` option, which picks among a method's results."""

import json
from typing import Any

from scgrid.core.errors import InputError
from scgrid.grid.plan import Entry


def parse_settings(settings: str | dict[str, Any] | None) -> dict[str, Any]:
    try:
        return dict(json.loads(settings) if isinstance(settings, str) else settings or {})
    except (ValueError, TypeError):
        raise InputError(f"--settings takes a JSON object such as '{{\"k\": 9}}', not {settings!r}.") from None


def has_settings(entry: Entry, settings: dict[str, Any]) -> bool:
    return all(name in entry.settings and entry.settings[name] == value for name, value in settings.items())
