"""pandas tables to and from Parquet bytes."""

import pandas as pd
import pyarrow as pa
import pyarrow.pandas_compat  # imported here so that no task pays for it
import pyarrow.parquet as pq

from scgrid.core.hashing import digest


def to_parquet(table: pd.DataFrame) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pandas(table, preserve_index=False, nthreads=1), sink)
    return bytes(sink.getvalue())


def from_parquet(data: bytes) -> pd.DataFrame:
    return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).to_pandas(use_threads=False)


def table_digest(table: pd.DataFrame) -> str:
    """A key of the column names and the values, whatever the index and the unused categories."""
    return digest(list(table.columns), pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
