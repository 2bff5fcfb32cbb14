"""Quicker imports, for processes that are scgrid's own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def kept_for_good() -> Iterator[None]:
    """What the body makes is hidden from the garbage collector.

    It would search the libraries' objects again and again, and copy every page that a fork shares with its parent.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
