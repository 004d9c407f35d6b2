"""The published tables of one run, as ibis tables."""

import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

lazy import pyarrow as pa
lazy from ibis.expr import types as ir

from evimart.errors import InputError, suggest_name
from evimart.io.results_file import connect_results
from evimart.io.sql import quote_identifier
from evimart.results.rows import Row, convert_rows
lazy from evimart.results.backend import ResultsBackend
lazy from evimart.trials.review.decisions_file import get_decisions_path
lazy from evimart.trials.review.reviewed import DEFERRED_TABLES, ReviewedSearch

type FileVersion = tuple[int, int, int] | None

JOBS = ("responders", "trials")
# The tables of a search are views that follow decisions.csv.
_CATALOGS = {"responders": "results", "trials": "memory"}


def get_file_version(path: Path) -> FileVersion:
    """Return a value that changes whenever `path` does, or None if it doesn't exist."""
    try:
        status = path.stat()
    except FileNotFoundError, NotADirectoryError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class _ReviewedState(NamedTuple):
    """The version of decisions.csv that the `trials` tables follow, and results cached from it."""

    version: FileVersion
    cache: dict[Hashable, Any]


class Snapshot:
    """The tables that `output_directory` held at construction. Safe to use from any thread."""

    def __init__(self, output_directory: str | os.PathLike[str] = ".") -> None:
        self.output_directory = Path(output_directory).expanduser().resolve()
        self._connection = connect_results(self.output_directory)
        self._lock = threading.RLock()
        self._cache: dict[Hashable, Any] = {}
        self._reviewed: _ReviewedState | None = None
        self._descriptions = {
            f"{schema}.{table}": description
            for schema, table, description in self._query_catalog(
                "select schema_name, table_name, coalesce(comment, '') from duckdb_tables() "
                "where database_name = 'results' order by all"
            )
            if schema in JOBS
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the results file. Its tables can't be queried afterwards."""
        self._connection.close()

    def list_tables(self) -> list[str]:
        """List the published tables, such as `responders.cohort`."""
        return list(self._descriptions)

    def has_table(self, name: str) -> bool:
        return name in self._descriptions

    def has_job(self, job: str) -> bool:
        """Return whether `job`, `responders` or `trials`, has published here."""
        return self.has_table(f"{job}.run_info")

    def get_table(self, name: str) -> ir.Table:
        """Return a published table. Those of `trials` follow decisions.csv as it is now.

        Args:
            name: Such as `responders.cohort`. The schema may be omitted if only one has the table.
        """
        job, _, table = self._resolve_name(name).partition(".")
        if job == "trials":
            self._refresh_decisions(DEFERRED_TABLES)
        return self.memoize(None, ("table", job, table), lambda: self._open_table(job, table))

    def get_rows(self, name: str) -> list[Row]:
        """Return every row of a small table, or none if these results lack the table."""
        return list(self._select_rows(name, "*"))

    def count_rows(self, name: str) -> int:
        """Count the rows of a table, or return 0 if these results lack it."""
        return sum(row.row_count for row in self._select_rows(name, "count(*) as row_count"))

    def describe_table(self, name: str) -> tuple[str, dict[str, str]]:
        """Return the description of a table, and that of each of its columns."""
        name = self._resolve_name(name)
        query = (
            "select schema_name || '.' || table_name, column_name, coalesce(comment, '') "
            "from duckdb_columns() where database_name = 'results' order by column_index"
        )
        columns = self.memoize(None, query, lambda: self._query_catalog(query))
        return self._descriptions[name], {c: text for table, c, text in columns if table == name}

    def get_settings(self, job: str) -> dict[str, str | None]:
        """Return the settings that `job` ran with, as text."""
        query = f"select name, value from results.{job}.run_info where kind = 'setting'"
        if not self.has_job(job):
            return {}
        return dict(self.memoize(None, query, lambda: self._query_catalog(query)))

    def is_simulated(self, job: str) -> bool:
        return self.get_settings(job).get("simulated") == "true"

    def memoize[T](self, job: str | None, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result of `compute`, which is cached under `key`.

        Args:
            job: With `trials`, the result is discarded when decisions.csv changes.
        """
        cache = self._refresh_decisions() if job == "trials" else self._cache
        # Computed outside the lock, so that a slow key doesn't block the others.
        return cache[key] if key in cache else cache.setdefault(key, compute())

    def query_search(
        self, query: str, *parameters: object, deferred: Collection[str] = (), **tables: pa.Table
    ) -> pa.Table:
        """Run SQL on the `trials` tables. A reviewer's actions can't afford ibis's compilation.

        Args:
            deferred: Those of `DEFERRED_TABLES` that `query` reads.
            tables: Arrow tables that `query` reads, by name.
        """
        self._refresh_decisions(deferred)
        with self._connection.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            return cursor.sql(query, params=parameters or None).to_arrow_table()

    def prepare_table(self, name: str) -> str:
        """Make the table `name`, with its schema, follow decisions.csv. Return its name in SQL."""
        job, _, table = name.partition(".")
        if job == "trials":
            self._refresh_decisions([table])
        return f"{_CATALOGS[job]}.{job}.{quote_identifier(table)}"

    def stream_query(self, query: str, batch_rows: int = 100_000) -> pa.RecordBatchReader:
        """Run SQL on tables from `prepare_table`. Other queries can run while it is read."""
        return self._connection.cursor().sql(query).to_arrow_reader(batch_rows)

    @contextmanager
    def lock_search(self) -> Iterator[ReviewedSearch]:
        """Yield the search as it follows decisions.csv, for one thread at a time."""
        with self._lock:
            self._refresh_decisions()
            yield self._search

    @cached_property
    def _search(self) -> ReviewedSearch:
        return ReviewedSearch(self._connection.cursor(), self.output_directory)

    def _refresh_decisions(self, deferred: Collection[str] = ()) -> dict[Hashable, Any]:
        """Update the `trials` tables if decisions.csv has changed, and return their cache."""
        path, reviewed = get_decisions_path(self.output_directory), self._reviewed
        needs_update = not DEFERRED_TABLES.keys().isdisjoint(deferred)
        if reviewed and reviewed.version == get_file_version(path) and not needs_update:
            return reviewed.cache  # without waiting for another thread's deferred update
        with self._lock:
            version = get_file_version(path)
            try:
                if self._reviewed is None or self._reviewed.version != version:
                    self._reviewed = None
                    self._search.apply_decisions()
                    self._reviewed = _ReviewedState(version, {})
                self._search.update_tables(deferred)
            except BaseException:
                self._reviewed = None  # so that the next call starts again
                raise
            return self._reviewed.cache

    def _select_rows(self, name: str, columns: str) -> list[Row]:
        """Read a table without ibis, which takes longer to open it than DuckDB to read it."""

        def fetch() -> list[Row]:
            query = f"select {columns} from {self.prepare_table(name)}"
            return convert_rows(self.stream_query(query).read_all())

        job = name.partition(".")[0]
        return self.memoize(job, (name, columns), fetch) if self.has_table(name) else []

    def _open_table(self, job: str, table: str) -> ir.Table:
        backend = self.memoize(
            None, "backend", lambda: ResultsBackend.from_connection(self._connection)
        )
        return backend.table(table, database=(_CATALOGS[job], job))

    def _resolve_name(self, name: str) -> str:
        matches = self.match_tables(name)
        if len(matches) > 1:
            raise InputError(f"'{name}' is ambiguous. Choose from: {', '.join(matches)}.")
        return matches[0]

    def match_tables(self, name: str) -> list[str]:
        """List the tables called `name`, with or without a schema. No match is an InputError."""
        known = self.list_tables()
        matches = [full for full in known if name.casefold() in (full, full.partition(".")[2])]
        if not matches:
            options = known if "." in name else [full.partition(".")[2] for full in known]
            raise InputError(f"The results have no table '{name}'. {suggest_name(name, options)}")
        return matches

    def _query_catalog(self, query: str) -> list[Any]:
        """Read metadata without ibis, whose import would dominate a short command."""
        with self._connection.cursor() as cursor:
            return cursor.execute(query).fetchall()
