"""ibis's DuckDB backend, for several threads and for DuckDB 2.

ibis 12's own can't open a table on DuckDB 2, and shares one connection between all threads.
"""

import threading
from typing import Any

import duckdb
import pyarrow as pa
from ibis.backends.duckdb import Backend
from ibis.expr.types import Expr


class ResultsBackend(Backend):
    """Give each thread its own cursor, since one DuckDB connection runs one query at a time."""

    @property
    def con(self) -> duckdb.DuckDBPyConnection:
        if not hasattr(self._thread_state, "cursor"):
            self._thread_state.cursor = self._open_cursor()
        return self._thread_state.cursor

    @con.setter
    def con(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._root_connection = connection
        self._thread_state = threading.local()

    @property
    def db_identity(self) -> str:
        """Identify the snapshot, so that ibis refuses an expression that mixes two."""
        return f"evimart_{id(self)}"

    def raw_sql(self, query: Any, **kwargs: Any) -> Any:
        """Run DESCRIBE as a relation, which still has the fetch method that ibis calls."""
        if isinstance(query, str) and query.startswith("DESCRIBE"):
            return self.con.sql(query)
        return super().raw_sql(query, **kwargs)

    def to_pyarrow_batches(
        self,
        expr: Expr,
        /,
        *,
        params: Any = None,
        limit: int | str | None = None,
        chunk_size: int = 1_000_000,
        **_: Any,
    ) -> pa.RecordBatchReader:
        """Stream `expr` from a separate cursor, so that other queries can run meanwhile."""
        query = self.compile(expr.as_table(), limit=limit, params=params)
        return self._open_cursor().sql(query).to_arrow_reader(chunk_size)

    def _open_cursor(self) -> duckdb.DuckDBPyConnection:
        return self._root_connection.cursor()
