"""Typing the columns of the user's tables, in SQL that DuckDB and Spark both run."""

from collections.abc import Mapping
from typing import Protocol

from evimart.claims.layouts import SOURCES, ColumnKind, TableSpec
from evimart.errors import InputError, suggest_name
from evimart.io.names import find_column

DATE_KINDS = ("date", "birth")
COMPARISON_SIGN = "^ *[<>=≤≥]+ *"
_SQL_TYPES = {
    "text": "string",
    "code": "string",
    "number": "double",
    "result": "double",
    "integer": "bigint",
    **dict.fromkeys(DATE_KINDS, "date"),
}


class ColumnReader(Protocol):
    """One engine's access to a user's table."""

    @property
    def name(self) -> str: ...

    @property
    def header(self) -> list[str]: ...

    @property
    def spec(self) -> TableSpec: ...

    def get_type(self, column: str) -> str:
        """Return the stored type of `column`, in lower case."""

    def build_value_sql(self, column: str, kind: ColumnKind) -> str:
        """Build SQL that reads `column` as `kind`, and is null for an unparseable value."""


def find_columns(reader: ColumnReader) -> dict[str, str]:
    """Return the user's name for each column of the spec that the table has."""
    columns, spec = {}, reader.spec
    for name in spec.columns:
        matches = (
            find_column(alias, reader.header) for alias in (name, *spec.aliases.get(name, ()))
        )
        if column := next(filter(None, matches), None):
            columns[name] = column
        elif name in spec.required:
            suggestion = suggest_name(name, reader.header)
            raise InputError(f"{reader.name} has no column '{name}'. {suggestion}")
    return columns


def is_stored_as_date(reader: ColumnReader, column: str) -> bool:
    return reader.get_type(column).startswith(("date", "timestamp"))


def build_select_lists(readers: Mapping[str, ColumnReader]) -> dict[str, list[str]]:
    """Build the typed select list of every source. A column that is absent is null.

    Args:
        readers: The tables that the extract has, by their names in `SOURCES`.
    """
    columns = {source: find_columns(reader) for source, reader in readers.items()}
    id_types = {
        reader.get_type(columns[source][name])
        for source, reader in readers.items()
        for name, kind in SOURCES[source].required.items()
        if kind == "patient"
    }
    # Ids that are integers in every table stay so, since they join and sort faster.
    has_integer_ids = id_types and id_types <= {"int", "integer", "bigint"}
    types = _SQL_TYPES | {"patient": "bigint" if has_integer_ids else "string"}
    select_lists: dict[str, list[str]] = {source: [] for source in SOURCES}
    for source, spec in SOURCES.items():
        for name, kind in spec.columns.items():
            column = columns.get(source, {}).get(name)
            value = _build_value_sql(readers[source], column, kind) if column else "null"
            select_lists[source].append(f"try_cast({value} as {types[kind]}) as {name}")
    return select_lists


def _build_value_sql(reader: ColumnReader, column: str, kind: ColumnKind) -> str:
    value = reader.build_value_sql(column, kind)
    if kind not in DATE_KINDS or is_stored_as_date(reader, column):
        return value
    text = f"cast({reader.build_value_sql(column, 'text')} as string)"
    if kind == "birth":  # de-identified extracts give only the year, for all or for the oldest
        value += f", try_cast(if(length({text}) = 4, {text} || '-07-01', null) as date)"
    # An unparseable date must differ from a blank one, which as an end date means "still open".
    return f"coalesce({value}, if({text} is null, null, date '0001-01-01'))"
