"""Replacing a job's tables in results.duckdb atomically."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock

from evimart.io.atomic import replace_atomically
from evimart.io.results_file import FORMAT_VERSION, attach_results
from evimart.io.sql import quote_identifier, quote_literal
from evimart.paths import ensure_work_directory, get_results_path
from evimart.runner.archive import archive_results, find_changed_jobs

_STORAGE_VERSION = "v1.2.0"  # users' own DuckDB clients are often older than ours
_DRAFT, _PREVIOUS = "evimart_draft", "evimart_previous"


@dataclass(frozen=True)
class PublishedTable:
    """A relation of the build database, to be published as `job.name` with its descriptions."""

    relation: str
    job: str
    name: str
    description: str
    columns: dict[str, str]


def publish_tables(
    connection: duckdb.DuckDBPyConnection, output_directory: Path, tables: Sequence[PublishedTable]
) -> Path:
    """Write a new results file in which `tables` replace their jobs' schemas, and return its path.

    Results that it replaces with different ones are archived first.
    """
    path, work_directory = (
        get_results_path(output_directory),
        ensure_work_directory(output_directory),
    )
    jobs = sorted({table.job for table in tables})
    (staging_directory := work_directory / "scratch").mkdir(exist_ok=True)
    with (
        FileLock(work_directory / "publish.lock"),
        _write_score_file(connection, output_directory, tables) as is_score_replaced,
        replace_atomically(path, is_private=True, staging_directory=staging_directory) as draft,
    ):
        connection.execute(
            f"attach {quote_literal(draft)} as {_DRAFT} (storage_version '{_STORAGE_VERSION}')"
        )
        if has_previous := path.exists():
            attach_results(connection, output_directory, _PREVIOUS)
            _copy_other_schemas(connection, jobs)
        _write_tables(connection, jobs, tables)
        changed_jobs = []
        if has_previous:
            changed_jobs = find_changed_jobs(connection, _PREVIOUS, _DRAFT, jobs)
            connection.execute(f"detach {_PREVIOUS}")
        connection.execute(f"checkpoint {_DRAFT}; detach {_DRAFT}")
        if changed_jobs := sorted({*changed_jobs, *["responders"] * is_score_replaced}):
            archive_results(output_directory, changed_jobs)
        # DuckDB would replay a write-ahead log of the old file onto the new one.
        Path(f"{path}.wal").unlink(missing_ok=True)
    return path


@contextmanager
def _write_score_file(
    connection: duckdb.DuckDBPyConnection, output_directory: Path, tables: Sequence[PublishedTable]
) -> Iterator[bool]:
    """Yield whether a different score.json is in the way, then write that of `tables`, if any."""
    relations = [t.relation for t in tables if (t.job, t.name) == ("responders", "score_file")]
    rows = [row for name in relations for row in connection.sql(f"from {name}").fetchall()]
    path, content = output_directory / "score.json", f"{rows[0][0]}\n".encode() if rows else None
    yield bool(relations) and path.is_file() and path.read_bytes() != content
    if content:
        with replace_atomically(path) as draft:
            draft.write_bytes(content)


def _copy_other_schemas(connection: duckdb.DuckDBPyConnection, jobs: Sequence[str]) -> None:
    """Copy the other job's tables, and those that the user added outside the schemas `jobs`."""
    connection.execute(f"copy from database {_PREVIOUS} to {_DRAFT} (schema)")
    for job in jobs:
        connection.execute(f"drop schema if exists {_DRAFT}.{job} cascade")
    tables = connection.execute(
        "select schema_name, table_name from duckdb_tables() where database_name = ?", [_DRAFT]
    ).fetchall()
    for schema, name in tables:
        table = f"{quote_identifier(schema)}.{quote_identifier(name)}"
        connection.execute(f"insert into {_DRAFT}.{table} select * from {_PREVIOUS}.{table}")


def _write_tables(
    connection: duckdb.DuckDBPyConnection, jobs: Sequence[str], tables: Sequence[PublishedTable]
) -> None:
    format_table = PublishedTable(
        f"(select {FORMAT_VERSION} as version)",
        "main",
        "format",
        "One row: the format of this file.",
        {"version": "Rises when older readers would misread the file."},
    )
    statements = [f"create schema {_DRAFT}.{job}" for job in jobs]
    for table in (format_table, *tables):
        name = f"{_DRAFT}.{table.job}.{quote_identifier(table.name)}"
        statements.append(f"create or replace table {name} as select * from {table.relation}")
        comments = {f"table {name}": table.description} | {
            f"column {name}.{quote_identifier(column)}": description
            for column, description in table.columns.items()
        }
        statements += [
            f"comment on {target} is {quote_literal(description.strip())}"
            for target, description in comments.items()
        ]
    connection.execute(";".join(["begin", *statements, "commit"]))
