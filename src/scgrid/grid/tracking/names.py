"""Users' text as MLflow keys."""

import re

from scgrid.core.hashing import digest

LONGEST_KEY = 200


def safe_key(text: str) -> str:
    """A readable key that MLflow accepts. Changed text ends in a hash, so that two names never merge."""
    readable = re.sub(r"[^\w\- ]", "_", text.replace("+", "pos"))[:LONGEST_KEY]
    return text if readable == text else f"{readable} {digest(text)[:6]}"
