"""Array types, and threaded work on blocks of rows."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from evimart.parallel import map_parallel

type Floats = NDArray[np.floating]
type Integers = NDArray[np.integer]
type Flags = NDArray[np.bool_]
type Columns = Mapping[str, Floats]

MAX_THREADS = 4  # each holds a block in memory


def map_blocks[R](function: Callable[[slice], R], row_count: int, block_size: int) -> list[R]:
    """Apply `function` to consecutive slices of `row_count` rows. There is at least one slice."""
    starts = range(0, row_count or 1, block_size)
    blocks = [slice(start, min(start + block_size, row_count)) for start in starts]
    return map_parallel(function, blocks, MAX_THREADS)


def select_rows(columns: Columns, rows: Flags | Integers) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def pack_sort_keys(first: Floats | Integers, second: Floats | Integers) -> Integers:
    """Pack two 32-bit columns into integers with the same order. Floats must not be negative."""
    return (first.view(np.int32).astype(np.int64) << 32) + second.view(np.int32)
