"""A scratch DuckDB database."""

import duckdb


def connect_in_memory() -> duckdb.DuckDBPyConnection:
    """Open a database that downloads no extension, and spills no patient row to disk."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
