"""Canonical JSON and the content keys made from it."""

import json
from typing import Any

import xxhash


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(*parts: Any) -> str:
    """A 128-bit key of bytes and JSON values."""
    state = xxhash.xxh3_128()
    for part in parts:
        data = part if isinstance(part, bytes) else canonical(part).encode()
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()
