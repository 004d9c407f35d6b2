"""Fetching an ibis expression as Python objects."""

from types import SimpleNamespace
from typing import Any

lazy import pandas as pd
lazy import pyarrow as pa
lazy from ibis.expr import types as ir


class Row(SimpleNamespace):
    """A table row, with its columns as attributes."""

    def get(self, column: str, default: Any = None) -> Any:
        """Return `column`, or `default` if it is null or the results predate it."""
        value = vars(self).get(column)
        return default if value is None else value

    def replace(self, **columns: Any) -> Row:
        """Return a copy with `columns` changed or added."""
        return Row(vars(self) | columns)


def convert_rows(table: pa.Table) -> list[Row]:
    return [Row(row) for row in table.to_pylist()]


def fetch_rows(table: ir.Table) -> list[Row]:
    return convert_rows(table.to_pyarrow())


def fetch_frame(table: ir.Table) -> pd.DataFrame:
    return table.to_pyarrow().to_pandas()
