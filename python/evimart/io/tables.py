"""The one reader of users' tables."""

from collections.abc import Collection
from pathlib import Path

import duckdb
import pyarrow as pa

from evimart.errors import InputError
from evimart.io.conventions import Conventions
from evimart.io.database import connect_in_memory
from evimart.io.formats import open_database_table, open_files
from evimart.io.names import find_column, match_columns, select_columns
from evimart.io.source import ReadRequest, Source, fetch_rows
from evimart.io.table import Table
from evimart.io.typed import infer_typed_column, read_text_column

__all__ = ["Table", "find_column", "open_table", "read_table"]

DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db")
MAX_ROWS, MAX_CELLS = 20_000_000, 2_000_000_000  # of a table that is read whole


def open_table(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    conventions: Conventions,
    expect: Collection[str] = (),
    name: str | None = None,
    keep: Collection[str] | None = None,
    has_quoted_tabs: bool = True,
) -> Table:
    """Open a file, a directory of files, or the table `name` of a DuckDB file, for SQL.

    `expect` lists names that help to find the header row. With `keep`, a list of names or
    wildcard patterns, no other column is read. Parquet, DuckDB and very large CSV files stay
    where they are; other formats are loaded into the connection's database. Without
    `has_quoted_tabs`, a quotation mark in a tab-separated file is an ordinary character.
    """
    request = ReadRequest(connection, conventions, expect, keep, has_quoted_tabs=has_quoted_tabs)
    return _open_source(request, path, name)[0]


def _open_source(request: ReadRequest, path: Path, name: str | None = None) -> tuple[Table, Source]:
    if path.is_file() and path.suffix.lower() in DATABASE_SUFFIXES:
        source = open_database_table(request, path, name or path.stem)
        title = f"{path}, table {name or path.stem}"
    else:
        source, title = open_files(request, path), str(path)
    header = [column for column in source.header if column]
    rows = f"({source.select})"
    table = Table(request.connection, title, rows, header, request.conventions, source.delimiter)
    return table, source


def read_table(
    path: Path,
    conventions: Conventions,
    expect: Collection[str] = (),
    text: Collection[str] = (),
    keep: Collection[str] | None = None,
    optional: Collection[str] = (),
) -> pa.Table:
    """Read a whole table, each column as numbers, dates or text. Those in `text` stay text.

    `text`, `keep` and `optional` take names or wildcard patterns. Each of `keep` must match a
    column. Further columns that match `optional` are read too, as text.
    """
    patterns = None if keep is None else [*keep, *optional]
    with connect_in_memory() as connection:
        request = ReadRequest(
            connection, conventions, expect or keep or (), patterns, is_persistent=False
        )
        table, source = _open_source(request, path)
        columns = table.columns
        for pattern in keep or ():
            if not match_columns(pattern, columns):
                table.require_column(pattern)
        rows = _fetch_all_rows(table) if source.rows is None else source.rows
        _check_size(table, len(rows))
        texts = {column for pattern in text for column in match_columns(pattern, columns)}
        texts |= set(columns) - set(select_columns(columns, keep))
        return pa.table(
            {
                c: (read_text_column if c in texts else infer_typed_column)(table, c, rows[c])
                for c in columns
            }
        )


def _fetch_all_rows(table: Table) -> pa.Table:
    [(count,)] = table.connection.execute(f"select count(*) from {table.source}").fetchall()
    _check_size(table, count)
    return fetch_rows(table.connection, f"select * from {table.source}")


def _check_size(table: Table, rows: int) -> None:
    if rows > MAX_ROWS or rows * len(table.columns) > MAX_CELLS:
        raise InputError(
            f"{table.name} has {rows:,} rows of {len(table.columns):,} columns; the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Use fewer columns, or a sample of rows."
        )
