"""Row-wise access to Arrow tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def iterate_rows(table: pa.Table, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in columns), strict=True)


def build_table(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    """Build a table from tuples whose values are in the order of `schema`."""
    return pa.table(list(zip(*rows, strict=True)) or [()] * len(schema), schema)


def select_rows(table: pa.Table, column: str, values: Iterable[object]) -> pa.Table:
    """Keep the rows whose `column` is one of `values`."""
    return table.filter(_is_in(table[column], values))


def drop_rows(table: pa.Table, column: str, values: Iterable[object]) -> pa.Table:
    """Drop the rows whose `column` is one of `values`."""
    return table.filter(pc.invert(_is_in(table[column], values)))


def _is_in(column: pa.ChunkedArray, values: Iterable[object]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(list(values), column.type))
