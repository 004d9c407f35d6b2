"""Codes such as 999 that stand for a missing value in a patient table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError
from evimart.io.names import match_columns
from evimart.io.typed import normalize_value
from evimart.responders.patients.cohort import match_names
from evimart.responders.patients.values import Values, is_number
from evimart.responders.study import Study

_REPEATED_DIGITS = [int(digit * length) for digit in "6789" for length in range(2, 10)]
_NINES = [10**length - offset for length in range(2, 10) for offset in (2, 3)]  # 98, 97, 998...
_DECIMALS = [round(10**length - 10**-digits, 2) for length in range(1, 6) for digits in (1, 2)]
_POSITIVE_CODES = np.array([9, *_REPEATED_DIGITS, *_NINES, *_DECIMALS])
_CODES = np.concatenate([_POSITIVE_CODES, -_POSITIVE_CODES, np.arange(-8, 0)])

_NEIGHBOUR_COUNT = 3  # on each side
_MIN_SPIKE_RATIO = 4
_MIN_DISTINCT_VALUES = 8  # a gap means little among fewer
_MIN_TIME_GAP = 0.1  # of the range. Events go on right up to a real end of follow-up
_MIN_OUTLIER_COUNT = 5
_MIN_OUTLIER_GAP = 3  # standard deviations

type Role = Literal["outcome", "time", "covariate"]


def resolve_missing_codes(
    table: pa.Table, path: Path, study: Study, roles: dict[str, str], covariates: list[str]
) -> pa.Table:
    """Apply the study key `missing_values`, and raise InputError on a code that it leaves open.

    A covariate's code is refused only if it is far out of range, where it distorts the models.
    `roles` maps study keys such as `outcome` to their columns.
    """
    table, declared = _apply_missing_values(table, study.missing_values)
    categorical = match_names("categorical", study.categorical, covariates)
    checked: dict[str, Role] = {roles["outcome"]: "outcome"}
    if "time" in roles:
        checked[roles["time"]] = "time"
    for name in (*checked, *covariates):
        if name in declared or name in categorical:
            continue
        if codes := find_missing_codes(table[name], checked.get(name, "covariate")):
            listed = ", ".join(f"{code:.10g}" for code in codes)
            raise InputError(
                f"{path}, column '{name}': {listed} looks like a code for a missing value. If it "
                f"is, set `missing_values: {{{name}: [{listed}]}}`. If it is a real value, set "
                f"`missing_values: {{{name}: []}}`."
            )
    return table


def list_missing_codes(study: Study, name: str) -> tuple[str, ...]:
    """Return the codes that the study key `missing_values` gives for the column `name`."""
    matched = (
        codes for pattern, codes in study.missing_values.items() if match_columns(pattern, [name])
    )
    return tuple(code for codes in matched for code in codes)


def _apply_missing_values(
    table: pa.Table, missing_values: dict[str, list[str]]
) -> tuple[pa.Table, set[str]]:
    """Set the codes of the study key `missing_values` to null.

    Returns:
        The table, and the names of the columns that the key matches.
    """
    declared = set()
    for pattern, codes in missing_values.items():
        for name in match_names("missing_values", [pattern], table.column_names):
            declared.add(name)
            column = nullify_codes(table[name], codes)
            table = table.set_column(table.column_names.index(name), name, column)
    return table, declared


def nullify_codes(column: Values, codes: Sequence[str]) -> Values:
    keys, levels = set(map(normalize_value, codes)), pc.unique(column).drop_null()
    is_code = pa.array([_to_key(level) in keys for level in levels.to_pylist()], pa.bool_())
    return pc.if_else(pc.is_in(column, levels.filter(is_code)), None, column)


def _to_key(value: object) -> str:
    return normalize_value(f"{value:.10g}" if isinstance(value, float) else value)


def find_missing_codes(column: pa.ChunkedArray, role: Role) -> list[float]:
    """Return the conventional codes in `column` that don't fit its other values.

    Args:
        column: Any column. Only a numeric one has codes.
        role: In an outcome, a code near or among the other values counts too: if it is their only
            negative value, or far more frequent than its neighbours. So does any repeated extreme
            value that lies far from the rest, such as a blood pressure of 0.
    """
    if not is_number(column):
        return []
    floats = column.drop_null().to_numpy()
    extremes = np.array([floats.min(initial=0), floats.max(initial=0)], float)
    if not (role == "outcome" or np.isin(extremes.round(4), _CODES).any()):
        return []  # a code that is out of range would be the minimum or the maximum
    floats = floats.astype(float)
    values, counts = np.unique(floats.round(4), return_counts=True)  # rounding suits float32
    is_code = np.isin(values, _CODES)
    # Small numbers that continue a scale, as in a change of -3 to 3, are not codes.
    is_code &= ~((np.abs(values) <= 9) & np.isin(values - np.sign(values), values) & (values != -1))
    others, other_counts = values[~is_code], counts[~is_code]
    if len(others) < 2:
        return []
    codes = []
    for code, count in zip(values[is_code], counts[is_code], strict=True):
        index = np.searchsorted(others, code)
        neighbours = other_counts[max(index - _NEIGHBOUR_COUNT, 0) : index + _NEIGHBOUR_COUNT]
        is_spike = (
            count > _MIN_SPIKE_RATIO * neighbours.max() and len(others) >= _MIN_DISTINCT_VALUES
        )
        gap = max(others[0] - code, code - others[-1])
        is_distant = gap > others[-1] - others[0]
        is_only_negative = code < 0 <= others[0] and len(others) >= _MIN_DISTINCT_VALUES
        is_only_negative &= code != -1 or -2 not in values
        if role == "outcome":
            is_suspect = is_distant or is_only_negative or is_spike
        elif role == "time":
            is_suspect = code < 0 or code - others[-1] > _MIN_TIME_GAP * (others[-1] - others[0])
            is_suspect &= count > 1 and len(others) >= _MIN_DISTINCT_VALUES
        else:  # the models take a few distinct values one by one
            is_suspect = is_distant and count > 1 and len(others) >= _MIN_DISTINCT_VALUES
        if is_suspect:
            codes.append(float(code))
    return codes or (_find_repeated_outliers(values, counts) if role == "outcome" else [])


def _find_repeated_outliers(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """Return the first or last of the ascending `values`, if it is repeated and far from the rest.

    A long tail also ends in gaps, but its values are not repeated. A value that most patients
    have, such as no spending, is real.
    """
    if len(values) <= _MIN_DISTINCT_VALUES:
        return []
    outliers = []
    for end, rest in (0, slice(1, None)), (-1, slice(-1)):
        deviation = np.sqrt(np.cov(values[rest], fweights=counts[rest]))
        near_count = counts[rest] @ (abs(values[rest] - values[end]) < _MIN_OUTLIER_GAP * deviation)
        if _MIN_OUTLIER_COUNT * (1 + near_count) <= counts[end] < counts[rest].sum():
            outliers.append(float(values[end]))
    return outliers
