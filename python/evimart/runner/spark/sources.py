"""The sources of the claims models as Spark views."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
from pyspark.sql import DataFrame, SparkSession, types

from evimart.claims.columns import (
    COMPARISON_SIGN,
    DATE_KINDS,
    build_select_lists,
    is_stored_as_date,
)
from evimart.claims.extract import CATALOG, ExtractSettings
from evimart.claims.ignored_data import check_ignored_columns
from evimart.claims.inputs import SCHEMA, list_features, prepare_inputs
from evimart.claims.layouts import LAYOUTS, MAPS, ColumnKind, TableSpec
from evimart.claims.locate import choose_tables, locate_tables
from evimart.errors import InputError
from evimart.io.formats import PARQUET_SUFFIXES, list_table_files
from evimart.io.spellings import MISSING_MARKERS
from evimart.runner.spark.filesystem import HadoopPath, read_parquet, to_local_path
from evimart.runner.spark.session import SPARK_ERRORS, summarize_error

# For each kind of column, the text that Spark parses as DuckDB does, and how to store other text.
_DATE_PATTERN = r"^(\d{4}-\d\d-\d\d([ T].*)?|\d{8})$"
_FORMATS = {
    "number": (r"^[-+]?(\d+|\d*\.(\d{1,2}|\d{4,}|000))$", "numbers"),
    "integer": (r"^[-+]?\d+$", "whole numbers"),
    "date": (_DATE_PATTERN, "dates, or as YYYY-MM-DD"),
    "birth": (_DATE_PATTERN + r"|^\d{4}$", "dates, or as YYYY-MM-DD"),
}


def check_formats(extract: ExtractSettings) -> None:
    """Raise InputError for a file that is not Parquet, before Spark starts."""
    if isinstance(extract.claims, Path):
        with duckdb.connect() as connection:
            tables = locate_tables(
                connection, extract.claims, extract.layout, list_features(extract)
            )
        for file in (file for path in tables.values() for file in list_table_files(path)):
            if file.suffix.lower() not in PARQUET_SUFFIXES:
                raise InputError(
                    f"--spark reads Parquet or catalog tables, and {file} is neither. Convert it, "
                    "or run without --spark."
                )


def register_sources(spark: SparkSession, extract: ExtractSettings) -> None:
    """Create a view for every table of every layout, empty unless the extract has it."""
    features, specs = list_features(extract), LAYOUTS[extract.layout]
    tables = _open_tables(spark, extract, features)
    readers = {
        f"{extract.layout}_{name}": _SparkReader(name, rows, specs[name].restrict(features))
        for name, rows in tables.items()
    }
    for reader in readers.values():
        check_ignored_columns(reader, features)
    no_rows = spark.range(1).where("false")
    views = {
        source: (readers[source].rows if source in readers else no_rows).selectExpr(*select_list)
        for source, select_list in build_select_lists(readers).items()
        if source not in MAPS
    }
    # The design and the maps are small, so DuckDB reads them.
    with duckdb.connect() as connection:
        prepare_inputs(connection, extract.model_copy(update={"claims": None}))
        connection.execute(
            f"update {SCHEMA}.origins set is_present = input_table in ?", [list(tables)]
        )
        for (name,) in connection.sql(f"show tables from {SCHEMA}").fetchall():
            if name not in views:
                rows = connection.sql(f"from {SCHEMA}.{name}").to_arrow_table()
                views[name] = spark.createDataFrame(rows)
    for name, view in views.items():
        view.createOrReplaceGlobalTempView(name)


def _open_tables(
    spark: SparkSession, extract: ExtractSettings, features: set[str]
) -> dict[str, DataFrame]:
    claims = extract.claims
    try:
        if isinstance(claims, str) and claims.startswith(CATALOG):
            schema = claims.removeprefix(CATALOG).strip()
            listed = spark.sql("show tables in identifier(?)", [schema]).collect()
            names = [row.tableName for row in listed if not row.isTemporary]
            tables = choose_tables(
                [(n, f"{schema}.`{n}`") for n in names], claims, extract.layout, features
            )
            return {name: spark.table(table) for name, table in tables.items()}
        if isinstance(claims, Path):
            with duckdb.connect() as connection:
                paths = locate_tables(connection, claims, extract.layout, features)
            return {
                name: _read_table(spark, to_local_path(spark, path)) for name, path in paths.items()
            }
        entries = [
            (entry.name.split(".")[0], entry) for entry in HadoopPath(spark, claims).list_children()
        ]
        locations = choose_tables(entries, claims, extract.layout, features)
        return {name: _read_table(spark, path) for name, path in locations.items()}
    except SPARK_ERRORS as error:
        raise InputError(f"Spark can't read {claims}: {summarize_error(error)}") from None


def _read_table(spark: SparkSession, path: HadoopPath) -> DataFrame:
    # Spark silently skips rows in plain subdirectories unless asked, and rows beside partitions.
    kinds = {"=" in child.name for child in path.list_children()} if path.is_dir() else set()
    if len(kinds) > 1:
        raise InputError(f"{path} holds partitions and other files or directories. Keep one kind.")
    return read_parquet(spark, path, mergeSchema=True, recursiveFileLookup=kinds != {True})


@dataclass(frozen=True)
class _SparkReader:
    name: str
    rows: DataFrame
    spec: TableSpec

    @property
    def header(self) -> list[str]:
        return self.rows.columns

    def get_type(self, column: str) -> str:
        return self.rows.schema[column].dataType.simpleString()

    def build_value_sql(self, column: str, kind: ColumnKind) -> str:
        if kind in DATE_KINDS and is_stored_as_date(self, column):
            return f"`{column}`"
        text = self._build_text_sql(column)
        if kind == "result":
            kind, text = "number", f"regexp_replace({text}, '{COMPARISON_SIGN}', '')"
        if kind not in _FORMATS:
            return text
        is_numeric = isinstance(self.rows.schema[column].dataType, types.NumericType)
        if is_numeric and kind not in DATE_KINDS:
            return f"if(abs(`{column}`) < double('inf'), `{column}`, null)"
        pattern, remedy = _FORMATS[kind]
        if not self.rows.where(f"{text} rlike '[0-9]' and {text} not rlike r'{pattern}'").isEmpty():
            raise InputError(
                f"{self.name}, column '{column}' is in a format that --spark doesn't read. "
                f"Store it as {remedy}."
            )
        if kind not in DATE_KINDS:
            return f"if({text} rlike '[0-9]', {text}, null)"
        dashed = rf"regexp_replace({text}, r'^(\d{{4}})(\d\d)(\d\d)$', '$1-$2-$3')"
        return f"if(length({text}) > 4, try_cast(substr({dashed}, 1, 10) as date), null)"

    def _build_text_sql(self, column: str) -> str:
        quoted, stored_type = f"`{column}`", self.rows.schema[column].dataType
        if isinstance(stored_type, types.IntegralType):
            return quoted
        text = f"cast({quoted} as string)"
        if isinstance(stored_type, types.FractionalType):  # SAS and pandas store the id 17 as 17.0
            whole = f"try_cast({quoted} as decimal(38, 0))"
            return f"if(isnan({quoted}), null, if({whole} = {quoted}, string({whole}), {text}))"
        trimmed = rf"btrim({text}, ' \t\r\n\u00a0\u202f')"
        markers = ", ".join(f"r'{marker}'" for marker in MISSING_MARKERS)
        return f"if(length({trimmed}) > 6 or lower({trimmed}) not in ({markers}), {trimmed}, null)"
