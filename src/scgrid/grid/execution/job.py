"""What an engine carries to a worker and back. Light, because every worker imports it."""

from typing import Any, Literal, NotRequired, TypedDict


class Job(TypedDict):
    key: str
    module: str
    arguments: dict[str, Any]
    inputs: list[str]
    preload: list[str]
    versions: dict[str, str]
    store: str
    import_path: list[str]
    """The driver's, so that a user's method is found."""
    timeout: float | None
    memory_mb: int | None
    """The limit, not the estimate."""
    cpus: int
    run: str
    """Names the driver's run: a worker that outlives it must not serve the next one with old code."""


class Outcome(TypedDict):
    status: str
    reason: str
    log: str
    cause: NotRequired[Literal["limit", "killed", "storage"]]
    """Where the status does not tell whether to try again: its own memory limit, someone's SIGKILL, an outage."""


def outcome(status: str, reason: str = "", log: str = "") -> Outcome:
    return {"status": status, "reason": reason, "log": log}
