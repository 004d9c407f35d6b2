"""Combinations of covariate values that no patient has, for which a score would extrapolate."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.responders.patients.covariates import Covariate, decode_column
from evimart.responders.patients.definitions import DAYS_PER_YEAR, ColumnDefinition
from evimart.responders.tables.rows import DOUBLE, TEXT, Row

MIN_EXPECTED_PATIENTS = 10
_QUANTILES = np.r_[0.005, 0.01, 0.025, np.linspace(0.05, 0.95, 19), 0.975, 0.99, 0.995]

ABSENT_COLUMNS = {
    **{f"{name}_{side}": TEXT for side in "ab" for name in ("variable", "level")},
    **{f"{name}_{side}": DOUBLE for side in "ab" for name in ("low", "high")},
    "expected_patients": DOUBLE,
}


def list_absent_combinations(
    covariates: Sequence[Covariate], columns: Sequence[ColumnDefinition]
) -> list[Row]:
    """List the pairs of conditions on `columns` that nobody meets, though independence expects 10.

    A condition is a level, a flag's value, or a number's tail. Of nested pairs, all are listed.
    """
    conditions = [_Conditions(column, decode_column(covariates, column.name)) for column in columns]
    rows = []
    for a, b in combinations(conditions, 2):
        counts = np.bitwise_count(a.bits[:, None] & b.bits).sum(axis=2, dtype=np.int64)
        expected = np.outer(counts[1:, 0], counts[0, 1:]) / max(counts[0, 0], 1)
        is_absent = (counts[1:, 1:] == 0) & (expected >= MIN_EXPECTED_PATIENTS)
        for i, j in np.argwhere(is_absent).tolist():
            row = {"expected_patients": expected[i, j]}
            rows.append(row | a.describe_condition(i, "a") | b.describe_condition(j, "b"))
    return rows


class _Conditions:
    """A column's conditions. `bits` has a bit set for the known values, then one for each."""

    def __init__(self, column: ColumnDefinition, values: pa.Array) -> None:
        self._name = column.name
        pairs = list(_list_conditions(column, values))
        self._bounds = [bounds for bounds, _ in pairs]
        masks = [values.is_valid().to_numpy(zero_copy_only=False), *(mask for _, mask in pairs)]
        padded = np.pad(masks, ((0, 0), (0, -len(values) % 64)))
        self.bits = np.packbits(padded, axis=1).view(np.uint64)

    def describe_condition(self, index: int, side: str) -> Row:
        condition = {"variable": self._name} | self._bounds[index]
        return {f"{name}_{side}": value for name, value in condition.items()}


def _list_conditions(
    column: ColumnDefinition, values: pa.Array
) -> Iterator[tuple[Row, np.ndarray]]:
    """Yield each condition's bounds, with a mask of the patients who meet it."""
    if column.levels:
        levels = pa.array(column.levels).cast(values.type)
        indices = pc.index_in(values, levels).fill_null(-1).to_numpy()
        for index in np.flatnonzero(np.bincount(indices + 1)[1:] >= MIN_EXPECTED_PATIENTS):
            yield {"level": column.levels[index]}, indices == index
        return
    if column.kind == "date":
        numbers = 1970 + values.cast(pa.int32()).to_numpy(zero_copy_only=False) / DAYS_PER_YEAR
    else:
        numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if not len(known := numbers[~np.isnan(numbers)]):
        return
    for limit in np.unique(np.quantile(known, _QUANTILES, method="nearest")):
        if limit < known.max():
            yield {"high": limit}, numbers <= limit
        if limit > known.min():
            yield {"low": limit}, numbers >= limit
