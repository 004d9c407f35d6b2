"""Protecting published results from the run that replaces them."""

import shutil
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import duckdb

from evimart.errors import InputError
from evimart.io.results_file import connect_results
from evimart.io.sql import quote_identifier
from evimart.paths import ensure_private_directory, get_archive_directory, get_results_path

# What other commands write from a job's tables, by default, in the output directory.
_DERIVED_FILES = {
    "responders": (
        "score.json",
        "report.html",
        "export/responders.*",
        "export/simulated-responders.*",
    ),
    "trials": ("search-report.html", "export/trials.*", "export/simulated-trials.*"),
}


def check_replacement_allowed(output_directory: Path, job: str) -> None:
    """Raise InputError if `job` has real results, which simulated ones must not replace."""
    path = get_results_path(output_directory)
    if not path.exists():
        return
    with connect_results(output_directory) as connection:
        try:
            run_info = connection.sql(f"select kind, name, value from {job}.run_info").fetchall()
        except duckdb.CatalogException:
            return
    if ("setting", "simulated", "true") not in run_info:
        raise InputError(
            f"{path} holds {job} results from real data, and this run's data is simulated. "
            "Choose another directory with --out, or with dbt's var `out`."
        )


def find_changed_jobs(
    connection: duckdb.DuckDBPyConnection, old_database: str, new_database: str, jobs: Sequence[str]
) -> list[str]:
    """Return those of `jobs` that have tables in `old_database` and differ in `new_database`."""

    def is_changed(job: str) -> bool:
        databases = old_database, new_database
        old_names, new_names = (_list_tables(connection, database, job) for database in databases)
        if old_names != new_names:
            return bool(old_names)
        for name in old_names:
            old, new = (_compute_checksum(connection, f"{db}.{job}", name) for db in databases)
            if old != new:
                return True
        return False

    return list(filter(is_changed, jobs))


def _list_tables(connection: duckdb.DuckDBPyConnection, database: str, job: str) -> list[str]:
    """List the tables of `job`. `run_info` is first, since it is small and shows most changes."""
    names = connection.execute(
        "select table_name from duckdb_tables() where database_name = ? and schema_name = ? "
        "order by table_name <> 'run_info', table_name",
        [database, job],
    ).fetchall()
    return [name for (name,) in names]


def _compute_checksum(connection: duckdb.DuckDBPyConnection, schema: str, name: str) -> list:
    """Return an order-independent checksum of a table, ignoring the time of the run."""
    rows = connection.sql(f"from {schema}.{quote_identifier(name)}")
    rows = rows.filter("name <> 'ran_at'") if name == "run_info" else rows
    return rows.aggregate("sum(hash(*columns(*)))").fetchall()


def archive_results(output_directory: Path, jobs: Sequence[str]) -> None:
    """Copy the results file to a new archive directory, and move the files derived from `jobs`."""
    archive_directory = ensure_private_directory(get_archive_directory(output_directory))
    destination = archive_directory / f"{datetime.now():%Y-%m-%dT%H%M%S.%f}"
    destination.mkdir()
    path = get_results_path(output_directory)
    try:
        for file in (path, Path(f"{path}.wal"), output_directory / "decisions.csv"):
            if file.exists():
                shutil.copy2(file, destination)
    except OSError:
        shutil.rmtree(destination)
        raise
    patterns = [pattern for job in jobs for pattern in _DERIVED_FILES[job]]
    if "trials" in jobs and not _has_study(output_directory):
        patterns.append("report.html")  # with no study, this is the search's report
    for pattern in patterns:
        for file in list(output_directory.glob(pattern)):
            target = destination / file.relative_to(output_directory)
            target.parent.mkdir(exist_ok=True)
            file.move(target)
    print(f"The results that this run replaces are kept in {destination}", file=sys.stderr)


def _has_study(output_directory: Path) -> bool:
    with connect_results(output_directory) as connection:
        return ("responders",) in connection.sql(
            "select schema_name from duckdb_schemas()"
        ).fetchall()
