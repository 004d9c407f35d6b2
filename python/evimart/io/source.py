"""The common interface of the file formats: a read request in, a select statement out."""

import glob
import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import pyarrow as pa

from evimart.errors import InputError
from evimart.io.conventions import Conventions
from evimart.io.names import select_columns
from evimart.io.sql import quote_identifier, quote_literal

MAX_COLUMNS = 20_000


@dataclass(frozen=True)
class Source:
    select: str
    header: list[str]  # every name in the file, kept or not
    delimiter: str | None = None
    rows: pa.Table | None = None  # what the select gives, if that is in memory already


@dataclass(frozen=True)
class ReadRequest:
    """The connection, conventions and columns with which a file is read."""

    connection: duckdb.DuckDBPyConnection
    conventions: Conventions
    expect: Collection[str]
    keep: Collection[str] | None
    is_persistent: bool = True  # whether the database's other connections must see the rows
    has_quoted_tabs: bool = True  # whether a quotation mark in a tab-separated file quotes a cell

    def select_columns(self, path: Path, header: Sequence[str]) -> list[str]:
        """Return the columns of `header` to read."""
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{path} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
        columns = select_columns(header, self.keep)
        counts = Counter(column.lower() for column in columns)
        if repeated := next((name for name in columns if counts[name.lower()] > 1), None):
            raise InputError(f"{path} has two columns named '{repeated}'. Rename or remove one.")
        return columns

    def load(self, path: Path, source: Source) -> Source:
        """Store the rows of a select that won't outlive this call, and select from the copy."""
        key = hashlib.sha256(f"{path}{self.keep}".encode(errors="replace")).hexdigest()[:16]
        if self.is_persistent:
            self.connection.execute(f"create or replace table main.file_{key} as {source.select}")
            return replace(source, select=f"select * from main.file_{key}")
        # Far faster on a wide table.
        rows = fetch_rows(self.connection, source.select)
        self.connection.register(f"file_{key}", rows)
        return replace(source, select=f"select * from file_{key}", rows=rows)

    def load_columns(self, path: Path, cells: dict[str, pa.Array], header: list[str]) -> Source:
        self.connection.register("cells", pa.table(cells or {"no_column": pa.nulls(0)}))
        try:
            return self.load(path, Source("select * from cells", header))
        finally:
            self.connection.unregister("cells")


def fetch_rows(connection: duckdb.DuckDBPyConnection, select: str) -> pa.Table:
    """Fetch in small batches, or DuckDB would allocate a million rows for every column."""
    return connection.sql(select).to_arrow_table(8_192)


def build_select_list(columns: Sequence[str]) -> str:
    return ", ".join(map(quote_identifier, columns)) or "null as no_column"


def quote_path(path: Path) -> str:
    """Quote `path` as a SQL string, escaping the characters that DuckDB treats as wildcards."""
    return quote_literal(glob.escape(str(path.resolve())))
