"""Opening results.duckdb."""

from pathlib import Path

import duckdb

from evimart.errors import InputError
from evimart.io.database import connect_in_memory
from evimart.io.sql import quote_literal
from evimart.paths import get_results_path

FORMAT_VERSION = 1


def attach_results(
    connection: duckdb.DuckDBPyConnection, output_directory: Path, alias: str
) -> None:
    """Attach the results of `output_directory` read-only, if their format version is supported."""
    path = get_results_path(output_directory)
    if not path.exists():
        raise InputError(
            f"There are no results in {output_directory}. "
            "Run `evimart responders` or `evimart trials` first."
        )
    try:
        connection.execute(f"attach {quote_literal(path)} as {alias} (type duckdb, read_only)")
        [(version,)] = connection.execute(f"select version from {alias}.main.format").fetchall()
    except (duckdb.IOException, duckdb.CatalogException) as error:
        raise InputError(
            f"{path} can't be opened as evimart results. Close any program that has it open "
            f"for writing, or move it away.\n{str(error).splitlines()[0]}"
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a newer evimart. Upgrade evimart.")


def connect_results(output_directory: Path) -> duckdb.DuckDBPyConnection:
    """Return a read-only connection to a snapshot of the results, which later runs don't change."""
    # duckdb.connect(path) would return the replaced file while any connection to it is open.
    connection = connect_in_memory()
    attach_results(connection, output_directory, "results")
    connection.execute("use results")
    return connection
