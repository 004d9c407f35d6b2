"""The last cohort of an output directory: its tables as Parquet, and their fingerprint."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import duckdb

from evimart.claims.extract import ExtractSettings
from evimart.errors import InputError
from evimart.io.atomic import PRIVATE_MODE
from evimart.io.formats import list_table_files
from evimart.io.source import quote_path
from evimart.io.sql import quote_identifier, quote_literal
from evimart.nodes.provenance import compute_digest
from evimart.paths import ensure_work_directory
from evimart.runner.cohort_fingerprint import compute_fingerprint
lazy from evimart.runner import build_database

_RECORD_NAME = "record.json"


class CohortCache:
    """The cached cohort for `extract`. The caller holds the lock on `output_directory`."""

    def __init__(self, extract: ExtractSettings, output_directory: Path) -> None:
        self.extract, self.fingerprint = extract, compute_fingerprint(extract)
        self.directory = ensure_work_directory(output_directory) / "cohort"

    def get_engine(self) -> str | None:
        """Return the engine that built the cohort, or None if it is stale or incomplete."""
        try:
            record = json.loads((self.directory / _RECORD_NAME).read_bytes())
        except FileNotFoundError, ValueError:
            return None
        return record["engine"] if record == self._build_record(record["engine"]) else None

    @contextmanager
    def replace(self, engine: str) -> Iterator[Path]:
        """Yield an empty directory for the tables. The record that validates them comes last."""
        shutil.rmtree(self.directory, ignore_errors=True)
        self.directory.mkdir()
        yield self.directory
        for file in list_table_files(self.directory):
            file.chmod(PRIVATE_MODE)
        if compute_fingerprint(self.extract) != self.fingerprint:
            raise InputError(
                f"{self.extract.claims} or the design changed while it was being read. Run again."
            )
        (self.directory / _RECORD_NAME).write_text(json.dumps(self._build_record(engine)))

    @staticmethod
    def write_tables(tables: Sequence[str], directory: Path) -> None:
        """Copy `tables` from the build database to `directory`, and free the claims' memory."""
        with build_database.Plugin.connection.cursor() as cursor:
            for table in tables:
                (directory / table).mkdir()
                file = quote_literal(directory / table / "rows.parquet")
                cursor.execute(f"copy (from claims.{quote_identifier(table)}) to {file}")
            built_tables = cursor.sql(
                "select schema_name, table_name from duckdb_tables() "
                "where database_name = current_database()"
            ).fetchall()
            for schema, table in built_tables:
                cursor.execute(f"drop table {quote_identifier(schema)}.{quote_identifier(table)}")

    def restore(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Create a view of each cached table where the claims models would have built it."""
        if not self.get_engine():
            raise InputError(
                f"{self.directory} holds no cohort for these claims and this design as they are "
                "now. Run `evimart responders`, without --reuse-cohort, to build one."
            )
        connection.execute("drop schema if exists claims cascade; create schema claims")
        for table in filter(Path.is_dir, self.directory.iterdir()):
            files = ", ".join(map(quote_path, list_table_files(table)))
            connection.execute(
                f"create view claims.{quote_identifier(table.name)} as "
                f"select * from read_parquet([{files}], hive_partitioning = false)"
            )

    def _build_record(self, engine: str) -> dict[str, object]:
        digests = {
            str(file.relative_to(self.directory)): compute_digest(file)
            for file in list_table_files(self.directory)
        }
        return {"engine": engine, **asdict(self.fingerprint), "tables": digests}
