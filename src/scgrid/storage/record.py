"""How one task ended."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Status: TypeAlias = Literal["done", "skipped", "failed", "timed_out", "out_of_memory"]
FAILURES = ("failed", "timed_out", "out_of_memory")


@dataclass(frozen=True)
class Record:
    key: str
    status: Status
    reason: str = ""
    log: str = ""
    """The end of what a failed task printed, with its traceback."""
    metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    """Small tables, as columns. Per-cell values go to files."""
    notes: list[str] = field(default_factory=list)
    usage: dict[str, float] = field(default_factory=dict)
    """Seconds, CPU seconds and memory."""
    versions: dict[str, str] = field(default_factory=dict)
    output: str = ""
    """The folder of its files, relative to the result folder."""
    files: dict[str, int] = field(default_factory=dict)
    """Each file's size, checked before the record is reused."""
