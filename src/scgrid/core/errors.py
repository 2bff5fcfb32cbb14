"""The errors that users see, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input or usage. The message names the cause and the remedy; the command line exits with 2."""


class Skip(Exception):
    """Raised by a method or task that cannot work on this data. The message is the recorded reason."""


def listing(names: Iterable[object], limit: int = 8) -> str:
    """The first few names, quoted, and how many more there are."""
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def unknown(kind: str, name: object, known: Iterable[object]) -> str:
    """A message for an unknown name, with the near matches, or else the choices."""
    by_folded = {str(choice).casefold(): choice for choice in known}
    near = [by_folded[match] for match in get_close_matches(str(name).casefold(), by_folded)]
    if near:
        return f"Unknown {kind} {name!r}. Did you mean {listing(near)}?"
    return f"Unknown {kind} {name!r}. The choices are: {listing(by_folded.values(), 40) or 'none'}."
