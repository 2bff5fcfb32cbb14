"""numba kernels whose compile time is never charged to a method."""

from collections.abc import Callable
from typing import Any

import numba

_pending: list[tuple[Any, str]] = []


def kernel(*signatures: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit` with a disk cache. The fork server compiles `signatures` before a task starts."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(cache=True, **options)(function)
        _pending.extend((compiled, signature) for signature in signatures)
        return compiled

    return decorate


def compile_kernels() -> None:
    """Compile, or load from the cache, the kernels of every module imported so far."""
    while _pending:
        compiled, signature = _pending.pop()
        compiled.compile(numba.core.sigutils.normalize_signature(signature)[0])
