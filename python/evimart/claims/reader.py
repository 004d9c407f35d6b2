"""DuckDB's access to one of the user's tables."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import duckdb

from evimart.claims.columns import COMPARISON_SIGN, DATE_KINDS, find_columns, is_stored_as_date
from evimart.claims.extract import ExtractSettings
from evimart.claims.layouts import SOURCES, ColumnKind, TableSpec
from evimart.io.sql import quote_identifier
from evimart.io.tables import Table, open_table


@dataclass(frozen=True)
class DuckDBReader:
    table: Table
    spec: TableSpec

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def header(self) -> list[str]:
        return self.table.header

    @cached_property
    def has_text_dates(self) -> bool:
        """Whether the table is parsed once and stored: the models scan claims several times."""
        return any(
            self.spec.columns[name] in DATE_KINDS and not is_stored_as_date(self, column)
            for name, column in find_columns(self).items()
        )

    def get_type(self, column: str) -> str:
        return self.table.types[column].lower()

    def build_value_sql(self, column: str, kind: ColumnKind) -> str:
        if kind in DATE_KINDS:
            return self.table.build_date_sql(column)
        if self._can_read_unchanged(column, kind):
            return quote_identifier(column)
        if kind in ("number", "result"):
            return self.table.build_number_sql(column)
        return self.table.build_text_sql(column)

    def _can_read_unchanged(self, column: str, kind: ColumnKind) -> bool:
        stored_type = self.get_type(column)
        if stored_type != "varchar":
            return stored_type in ("smallint", "integer", "bigint")
        if kind not in ("text", "patient") or self.has_text_dates or not self.spec.row_kinds:
            return kind == "code"
        # One check of the distinct values saves trimming the column on every scan. As a filter
        # and not an aggregate, the check would run on all rows.
        quoted = quote_identifier(column)
        [(needs_trimming,)] = self.table.connection.execute(
            f"select bool_or({self.table.build_text_sql(column)} is distinct from {quoted}) "
            f"from (select distinct {quoted} from {self.table.source})"
        ).fetchall()
        return not needs_trimming


def open_source(
    connection: duckdb.DuckDBPyConnection,
    extract: ExtractSettings,
    source: str,
    path: Path,
    features: Container[str],
) -> DuckDBReader:
    """Open the table at `path` as `SOURCES[source]`, with the columns that `features` need."""
    spec = SOURCES[source].restrict(features)
    aliases = [alias for names in spec.aliases.values() for alias in names]
    table = open_table(
        connection,
        path,
        extract,
        expect=[*spec.required, *aliases],
        name=source.removeprefix(f"{extract.layout}_"),
        keep=[*spec.columns, *aliases],
        has_quoted_tabs=not spec.is_vocabulary,
    )
    for name, column in find_columns(DuckDBReader(table, spec)).items():
        if spec.columns[name] == "result" and table.types[column] == "VARCHAR":
            quoted = quote_identifier(column)
            number = f"regexp_replace({quoted}, '{COMPARISON_SIGN}', '') as {quoted}"
            table = replace(table, source=f"(select * replace ({number}) from {table.source})")
    return DuckDBReader(table, spec)
