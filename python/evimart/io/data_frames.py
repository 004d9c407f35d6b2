"""Saving a caller's data frame, so that the one table reader reads it as it would a file."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from evimart.errors import InputError
from evimart.io.atomic import PRIVATE_MODE


def write_data_frame(frame: Any, path: Path) -> None:
    """Write `frame`, any object with the Arrow stream interface, to `path` as Parquet."""
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(f"source: give a path or a data frame, not {type(frame).__name__}.")
    table = _convert_pandas(frame) if isinstance(frame, pd.DataFrame) else pa.table(frame)
    names = [name.casefold() for name in table.column_names]
    if duplicate := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"The data frame has two columns named '{duplicate}'. Rename one.")
    path.touch(PRIVATE_MODE)
    pq.write_table(table, path)


def _convert_pandas(frame: pd.DataFrame) -> pa.Table:
    index_names = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(index_names) if index_names else frame
    # Arrow rejects mixed types in one column, and its message would quote a patient's value.
    columns = [
        pa.array(column.astype("string") if _has_python_objects(column) else column)
        for _, column in frame.items()
    ]
    return pa.table(columns, names=list(map(str, frame.columns)))


def _has_python_objects(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):  # such as the intervals of pd.cut
        return not pd.api.types.is_numeric_dtype(column.cat.categories)
    return pd.api.types.is_object_dtype(column)
