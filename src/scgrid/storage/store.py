"""The result folder: the truth about a grid. docs/result-format.md describes it."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


class Store:
    def __init__(self, location: str | Path) -> None:
        """Open a folder that scgrid made."""
        self.folder = Folder(location)
        marker = self.read_json(MARKER)
        if not isinstance(marker, dict) or marker.get("made_by") != "scgrid":
            raise InputError(f"{self.folder} is not a scgrid result folder.")
        if marker["format"] > FORMAT:
            raise InputError(f"{self.folder} was written by a newer scgrid. Upgrade scgrid to open it.")
        self.identity: str = marker["identity"]

    @classmethod
    @contextmanager
    def claim(cls, location: str | Path) -> Iterator["Store"]:
        """Open or make the folder as its only driver. A folder made here is removed if the input is refused."""
        folder = Folder(location)
        existed = folder.exists()
        is_new = not folder.names()
        if not is_new:
            try:
                cls(location)
            except InputError as error:
                raise InputError(f"{error} It is not empty, so it was left alone: choose another --out.") from None
        with folder.locked():
            if is_new := not folder.exists(MARKER):
                marker = {"made_by": "scgrid", "format": FORMAT, "identity": uuid.uuid4().hex}
                folder.write(MARKER, json.dumps(marker).encode())
            try:
                yield cls(location)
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
        self.write_json(f"{RECORDS if record.status == 'done' else FAILURES}/{record.key}.json", vars(record))

    def done(self, key: str) -> Record | None:
        """The task's record, if it finished and all of its files are whole."""
        fields = self.read_json(f"{RECORDS}/{key}.json")
        record = Record(**fields) if fields else None
        return record if record and self.folder.holds(record.output, record.files) else None

    def outcome(self, key: str) -> Record | None:
        """How the task ended, in any run if it is done, else in the latest."""
        if record := self.done(key):
            return record
        fields = self.read_json(f"{FAILURES}/{key}.json")
        return Record(**fields) if fields else None

    def done_among(self, keys: set[str]) -> set[str]:
        recorded = {name.removesuffix(".json") for name in self.folder.names(RECORDS)}
        return {key for key in keys & recorded if self.done(key)}

    def forget_failures(self) -> None:
        self.folder.remove(FAILURES)

    def new_output(self, key: str) -> str:
        """A folder name for one attempt at a task, so that two attempts never mix their files."""
        return f"{OUTPUTS}/{key}.{uuid.uuid4().hex[:8]}"

    def output_table(self, record: Record, name: str) -> pd.DataFrame:
        return from_parquet(self.folder.read(f"{record.output}/{name}.parquet"))

    def sweep(self, keys: set[str]) -> None:
        """Remove what interrupted attempts at these tasks left behind."""
        for name in self.folder.names(OUTPUTS):
            key = name.partition(".")[0]
            if key in keys:
                fields = self.read_json(f"{RECORDS}/{key}.json") or {}
                if fields.get("output") != f"{OUTPUTS}/{name}":
                    self.folder.remove(f"{OUTPUTS}/{name}")
