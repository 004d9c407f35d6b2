"""Opening a file, or a directory of files, by its format."""

import hashlib
from pathlib import Path

import duckdb

from evimart.errors import InputError, suggest_name
from evimart.io.delimited import open_delimited
from evimart.io.names import find_column, normalize_name
from evimart.io.source import ReadRequest, Source, build_select_list, quote_path
from evimart.io.sql import quote_identifier, quote_literal
from evimart.io.statistical_files import STATISTICAL_FILE_READERS, open_statistical_file
from evimart.io.workbooks import SHEET_SUFFIXES, open_sheet

PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".psv", ".gz"),
    *PARQUET_SUFFIXES,
    *SHEET_SUFFIXES,
    *STATISTICAL_FILE_READERS,
)


def list_table_files(path: Path) -> list[Path]:
    """Return `path`, or the tables below it without the side files of Spark, Excel and macOS."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and file.suffix.lower() in TABLE_SUFFIXES
        and not any(part.startswith((".", "_", "~$")) for part in file.relative_to(path).parts)
    ]


def open_files(request: ReadRequest, path: Path) -> Source:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not (files := list_table_files(path)):
        raise InputError(f"{path} holds no table. Save it as CSV or Parquet.")
    try:
        if all(file.suffix.lower() in PARQUET_SUFFIXES for file in files):
            return _open_parquet(request, path, files)
        return _concatenate(request, {file: _open_file(request, file) for file in files})
    except PermissionError as error:
        raise InputError(f"{error.filename} can't be read: permission denied.") from None


def list_database_tables(
    connection: duckdb.DuckDBPyConnection, path: Path
) -> list[tuple[str, str]]:
    """Return the name of each table and view of a DuckDB file, and SQL that reads it."""
    alias = "file_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    file = quote_literal(path.resolve())
    try:
        connection.execute(f"attach if not exists {file} as {alias} (type duckdb, read_only)")
    except duckdb.IOException as error:
        raise InputError(f"{path} can't be opened: {str(error).splitlines()[0]}") from None
    tables = connection.execute(
        "select table_schema, table_name, table_type = 'VIEW' from information_schema.tables "
        f"where table_catalog = '{alias}' order by all"
    ).fetchall()

    def build_reference(schema: str, name: str, is_view: bool) -> str:
        if is_view:
            return f"{alias}.{quote_identifier(schema)}.{quote_identifier(name)}"
        # Unlike the attachment, this outlives the process, in a view of the build database.
        schema, name = quote_literal(schema), quote_literal(name)
        return f"read_duckdb({quote_path(path)}, schema_name = {schema}, table_name = {name})"

    return [(name, build_reference(schema, name, is_view)) for schema, name, is_view in tables]


def open_database_table(request: ReadRequest, path: Path, name: str) -> Source:
    tables = list_database_tables(request.connection, path)
    matches = [table for found, table in tables if normalize_name(found) == normalize_name(name)]
    if not matches:
        raise InputError(f"{path} has no table '{name}'. {suggest_name(name, dict(tables))}")
    if len(matches) > 1:
        raise InputError(f"{path} has a table '{name}' in several schemas. Keep one.")
    return _select_columns(request, path, matches[0])


def _open_file(request: ReadRequest, file: Path) -> Source:
    suffix = file.suffix.lower()
    if suffix in PARQUET_SUFFIXES:
        return _open_parquet(request, file, [file])
    if suffix in SHEET_SUFFIXES:
        return open_sheet(request, file)
    if suffix in STATISTICAL_FILE_READERS:
        return open_statistical_file(request, file)
    return open_delimited(request, file)


def _open_parquet(request: ReadRequest, path: Path, files: list[Path]) -> Source:
    is_partitioned = path.is_dir() and "=" in str(files[0].relative_to(path).parent)
    hive = "hive_partitioning = true, hive_types_autocast = false"
    rows = (
        f"read_parquet([{', '.join(map(quote_path, files))}], union_by_name = true, "
        f"{hive if is_partitioned else 'hive_partitioning = false'})"
    )
    try:
        return _select_columns(request, path, rows)
    except duckdb.Error as error:
        raise InputError(f"{path} can't be read as Parquet: {str(error).splitlines()[0]}") from None


def _select_columns(request: ReadRequest, path: Path, rows: str) -> Source:
    header = request.connection.sql(f"select * from {rows}").columns
    return Source(
        f"select {build_select_list(request.select_columns(path, header))} from {rows}", header
    )


def _concatenate(request: ReadRequest, parts: dict[Path, Source]) -> Source:
    """Concatenate the files of one table, with the first file's spelling of each column."""
    (first_file, first), *others = parts.items()
    if not others:
        return first
    columns = request.select_columns(first_file, first.header)
    selects = [first.select]
    for file, part in others:
        part_columns = [find_column(column, part.header) for column in columns]
        if None in part_columns or len(request.select_columns(file, part.header)) != len(columns):
            raise InputError(f"{file} and {first_file} must have the same columns.")
        selects.append(
            f"select {build_select_list(list(filter(None, part_columns)))} from ({part.select})"
        )
    return Source(" union all ".join(selects), first.header, first.delimiter)
