"""The rules by which counts may be shown. A small count is one from 1 to 10."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

MIN_COUNT = 11
ROUNDING_UNIT = 10


def has_small_count(counts: ArrayLike) -> bool:
    """Return whether any of `counts`, which may be differences of counts, is small."""
    sizes = np.abs(np.asarray(counts))
    return bool(((sizes > 0) & (sizes < MIN_COUNT)).any())


def find_releasable(nested: Sequence[ArrayLike], known: Iterable[ArrayLike] = ()) -> list[bool]:
    """Return which counts may be shown: none is small, or a small count away from another.

    Args:
        nested: Counts, or vectors of counts, of nested groups. Earlier ones have priority.
        known: Counts that the reader already has.
    """
    released = [0, *known]
    flags = []
    for counts in nested:
        flags.append(
            not any(has_small_count(np.asarray(counts) - np.asarray(other)) for other in released)
        )
        released += [counts] * flags[-1]
    return flags


def round_counts(counts: ArrayLike) -> np.ndarray:
    """Round to the nearest ten, for counts whose differences can't all be checked."""
    return np.floor(np.asarray(counts).round(3) / ROUNDING_UNIT + 0.5) * ROUNDING_UNIT


def is_small_when_rounded(counts: ArrayLike) -> np.ndarray:
    """Return which of `counts` are small, or would appear so after rounding."""
    return (np.asarray(counts).round() > 0) & (round_counts(counts) < MIN_COUNT)
