"""Arrow columns as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError

type Values = pa.Array | pa.ChunkedArray

MAX_MAGNITUDE = 1e18  # its square still fits single precision
_NUMBER = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"


def is_number(values: Values) -> bool:
    return pa.types.is_integer(values.type) or pa.types.is_floating(values.type)


def to_floats(values: Values, name: str) -> np.ndarray:
    """Convert `values` to doubles, with NaN for null. Errors name the column `name`."""
    floats = values.to_numpy(zero_copy_only=False).astype(float)
    if (np.abs(floats) > MAX_MAGNITUDE).any():
        raise InputError(
            f"The column '{name}' holds a number that is infinite or beyond {MAX_MAGNITUDE:.0e}. "
            "Leave such cells empty."
        )
    return floats


def find_stray_text(values: Values) -> str | None:
    """Return the first non-numeric value and its row, if `values` are mostly distinct numbers."""
    text = values.cast(pa.string())
    levels = pc.unique(text.drop_null())
    words = levels.filter(pc.invert(pc.match_substring_regex(levels, _NUMBER)))
    if not len(words) or len(levels) - len(words) <= max(10, 2 * len(words)):
        return None
    return f"'{words[0]}' in data row {pc.index(text, words[0]).as_py() + 1}"


def downcast_values(values: np.ndarray) -> np.ndarray:
    """Return `values` in the smallest type that holds them exactly."""
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in (np.uint8, np.float32):
            if np.array_equal(downcast := values.astype(dtype), values):
                return downcast
    return values


def is_zero_or_one(values: np.ndarray) -> bool:
    """Return whether every value that is not NaN is 0 or 1."""
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
