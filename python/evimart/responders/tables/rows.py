"""Building Arrow tables with declared columns, and the columns that several tables share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from evimart.stats.estimates import Effect, Estimate

type Row = dict[str, Any]
type Columns = Mapping[str, pa.DataType]

ARMS = ("comparator", "treated")
NOT_FOLLOWED = "In one arm nobody was followed to the horizon."

BOOLEAN, DOUBLE, INTEGER, TEXT = pa.bool_(), pa.float64(), pa.int32(), pa.string()
ESTIMATE_COLUMNS = dict.fromkeys(("estimate", "std_error", "ci_low", "ci_high", "p_value"), DOUBLE)
EFFECT_COLUMNS = ESTIMATE_COLUMNS | {"treated_mean": DOUBLE, "comparator_mean": DOUBLE}


def build_from_columns(columns: Columns, values: Mapping[str, Any]) -> pa.Table:
    """Build a table with the names and types of `columns`.

    Args:
        columns: The table's schema.
        values: A sequence, or a scalar to repeat, for some of the columns. The others are null, as
            are NaN and infinity. A name that is not in `columns` is a KeyError.
    """
    row_count = max((len(v) for v in values.values() if not _is_scalar(v)), default=0)
    arrays = {name: _build_array(value, columns[name], row_count) for name, value in values.items()}
    return pa.table(
        {
            name: arrays[name] if name in arrays else pa.nulls(row_count, data_type)
            for name, data_type in columns.items()
        }
    )


def build_from_rows(columns: Columns, rows: Iterable[Row]) -> pa.Table:
    """Build a table as `build_from_columns` does. A column that a row lacks is null there."""
    rows = list(rows)
    names = {name for row in rows for name in row}
    return build_from_columns(
        columns, {name: [_to_finite(row.get(name)) for row in rows] for name in names}
    )


def concat_tables(columns: Columns, tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([pa.schema(columns).empty_table(), *tables])


def describe_estimate(estimate: Estimate) -> Row:
    low, high = estimate.interval
    return {
        "estimate": estimate.to_natural_scale(),
        "std_error": estimate.std_error,
        "ci_low": low,
        "ci_high": high,
        "p_value": estimate.p_value,
    }


def describe_effect(effect: Effect) -> Row:
    means = {"treated_mean": effect.treated_mean, "comparator_mean": effect.comparator_mean}
    return describe_estimate(effect) | means


def list_interval_columns(name: str) -> dict[str, pa.DataType]:
    return dict.fromkeys((name, f"{name}_low", f"{name}_high"), DOUBLE)


def describe_interval(name: str, estimate: Estimate) -> Row:
    values = estimate.to_natural_scale(), *estimate.interval
    return dict(zip(list_interval_columns(name), values, strict=True))


def _build_array(values: Any, data_type: pa.DataType, row_count: int) -> pa.Array:
    if _is_scalar(values):
        return pa.repeat(pa.scalar(_to_finite(values), data_type), row_count)
    if isinstance(values, np.ndarray):
        values = pa.array(values, mask=~np.isfinite(values) if values.dtype.kind == "f" else None)
    return pa.array(values, data_type) if isinstance(values, list) else values.cast(data_type)


def _is_scalar(values: Any) -> bool:
    return values is None or np.isscalar(values)


def _to_finite(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value
