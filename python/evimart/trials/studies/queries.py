"""The queries in sql/, whose results depend on the groups."""

from importlib.resources import files

import duckdb

type Source = str | duckdb.DuckDBPyRelation


def build_query(name: str, **sources: Source) -> str:
    """Return the query sql/`name`.sql, with each table that it reads bound to a source.

    Args:
        name: The file's stem.
        sources: For each table name in the file, a relation or a select statement.
    """
    query = files("evimart.trials.studies").joinpath("sql", f"{name}.sql").read_text("utf-8")
    bindings = ", ".join(
        f"{table} as not materialized ({source if isinstance(source, str) else source.sql_query()})"
        for table, source in sources.items()
    )
    return f"with {bindings} from (\n{query}\n)"
