"""The result folder: the truth about a grid. docs/result-format.md describes it."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from scgrid.core.errors import InputError
from scgrid.storage.folder import Folder
from scgrid.storage.record import Record
from scgrid.storage.tables import from_parquet, table_digest, to_parquet

FORMAT = 1
MARKER = "scgrid.json"
RECORDS, FAILURES, OUTPUTS, TABLES = "store/records", "store/failures", "store/outputs", "store/tables"
MOST_REMEMBERED = 20_000
PARALLEL_READS = 16


class Store:
    def __init__(self, location: str | Path | Folder) -> None:
        """Open a folder that scgrid made."""
        self.folder = location if isinstance(location, Folder) else Folder(location)
        marker = self.read_json(MARKER)
        if not isinstance(marker, dict) or marker.get("made_by") != "scgrid":
            raise InputError(f"{self.folder} is not a scgrid result folder.")
        if marker["format"] > FORMAT:
            raise InputError(f"{self.folder} was written by a newer scgrid. Upgrade scgrid to open it.")
        self.identity: str = marker["identity"]
        self._remembered: dict[str, Record] = {}
        """Done records of an object store, where each read takes two requests."""

    @classmethod
    @contextmanager
    def claim(cls, location: str | Path) -> Iterator["Store"]:
        """Open or make the folder as its only driver. A folder made here is removed if the input is refused."""
        folder = Folder(location)
        existed = folder.exists()
        is_new = not folder.names()
        if not is_new:
            try:
                cls(folder)
            except InputError as error:
                raise InputError(f"{error} It is not empty, so it was left alone: choose another --out.") from None
        with folder.locked():
            if is_new := not folder.exists(MARKER):
                marker = {"made_by": "scgrid", "format": FORMAT, "identity": uuid.uuid4().hex}
                folder.write(MARKER, json.dumps(marker).encode())
            try:
                yield cls(folder)  # the same object, which knows of the lock and that the store has answered
            except InputError:
                if is_new and not folder.exists(RECORDS):
                    for name in ("store", MARKER) if existed else ("",):
                        folder.remove(name)
                raise

    def read_json(self, name: str) -> Any:
        """None if the file is missing or damaged."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            return json.loads(self.folder.read(name))
        return None

    def write_json(self, name: str, value: Any) -> None:
        self.folder.write(name, json.dumps(value, separators=(",", ":"), allow_nan=False).encode())

    def put_table(self, table: pd.DataFrame) -> str:
        """Keep a table under the key of its content."""
        key = table_digest(table)
        name = f"{TABLES}/{key}.parquet"
        if not (self.folder.exists(name) and self.folder.read(name).endswith(b"PAR1")):
            self.folder.write(name, to_parquet(table))
        return key

    def table(self, key: str) -> pd.DataFrame:
        return from_parquet(self.folder.read(f"{TABLES}/{key}.parquet"))

    def save(self, record: Record) -> None:
        """The first attempt to finish stands: a worker that was given up for lost may still come to an end."""
        if record.status != "done":
            self.write_json(f"{FAILURES}/{record.key}.json", vars(record))
        elif not self.done(record.key):
            self.write_json(f"{RECORDS}/{record.key}.json", vars(record))

    def done(self, key: str) -> Record | None:
        """The task's record, if it finished and all of its files are whole."""
        if key in self._remembered:
            return self._remembered[key]
        fields = self.read_json(f"{RECORDS}/{key}.json")
        record = Record(**fields) if fields else None
        if not (record and self.folder.holds(record.output, record.files)):
            return None
        if self.folder.path is None and len(self._remembered) < MOST_REMEMBERED:
            self._remembered[key] = record
        return record

    def outcome(self, key: str) -> Record | None:
        """How the task ended, in any run if it is done, else in the latest."""
        if record := self.done(key):
            return record
        fields = self.read_json(f"{FAILURES}/{key}.json")
        return Record(**fields) if fields else None

    def done_among(self, keys: set[str]) -> set[str]:
        recorded = keys & self._recorded()
        if self.folder.path:
            return set(filter(self.done, recorded))
        threads = ThreadPoolExecutor(PARALLEL_READS)
        try:
            return set(threads.map(lambda key: key if self.done(key) else "", recorded)) - {""}
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def prefetch(self, keys: Iterable[str]) -> None:
        """Read these records from an object store side by side, ahead of their use."""
        if self.folder.path is None:
            self.done_among(set(islice(keys, MOST_REMEMBERED)))

    def _recorded(self) -> set[str]:
        return {name.removesuffix(".json") for name in self.folder.names(RECORDS)}

    def forget_failures(self) -> None:
        self.folder.remove(FAILURES)

    def new_output(self, key: str) -> str:
        """A folder name for one attempt at a task, so that two attempts never mix their files."""
        return f"{OUTPUTS}/{key}.{uuid.uuid4().hex[:8]}"

    def output_table(self, record: Record, name: str) -> pd.DataFrame:
        return from_parquet(self.folder.read(f"{record.output}/{name}.parquet"))

    def matrix_address(self, output: str, name: str) -> str:
        """Of a matrix in a task's output folder."""
        return self.folder.address(f"{output}/{name}.zarr")

    def sweep(self, keys: set[str]) -> None:
        """Remove what interrupted attempts at these tasks left behind."""
        attempts = defaultdict(list)
        for name in self.folder.names(OUTPUTS):
            if (key := name.partition(".")[0]) in keys:
                attempts[key].append(f"{OUTPUTS}/{name}")
        recorded = self._recorded()
        for key, outputs in attempts.items():
            if len(outputs) > 1 or key not in recorded:
                kept = (self.read_json(f"{RECORDS}/{key}.json") or {}).get("output")
                for output in set(outputs) - {kept}:
                    self.folder.remove(output)
