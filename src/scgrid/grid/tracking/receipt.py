"""The note in the store that MLflow has all of the latest plan, which spares a finished grid importing it."""

from scgrid.core.hashing import digest
from scgrid.core.redaction import redact_urls
from scgrid.grid.plan import PLAN
from scgrid.grid.tracking.client import DATABASE
from scgrid.storage.store import Store

RECEIPT = "store/mirrored.json"


def _receipt(store: Store, uri: str | None) -> str:
    return digest(redact_urls(uri or ""), store.folder.read(PLAN))


def is_current(store: Store, uri: str | None) -> bool:
    return (bool(uri) or store.folder.exists(DATABASE)) and store.read_json(RECEIPT) == _receipt(store, uri)


def mark_current(store: Store, uri: str | None) -> None:
    store.write_json(RECEIPT, _receipt(store, uri))
