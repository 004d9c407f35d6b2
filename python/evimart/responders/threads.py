"""How many threads a study's independent fits use."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

_MAX_THREADS = 2  # each holds a copy of its rows, so memory grows with the thread count
_MIN_PARALLEL_ROWS = 5_000  # below this, contention for the GIL makes threads slower


def choose_thread_count(row_count: int) -> int:
    """Return `max_threads` for `map_parallel`, for tasks that each read `row_count` rows."""
    return _MAX_THREADS if row_count >= _MIN_PARALLEL_ROWS else 1


@contextmanager
def limit_native_threads() -> Iterator[None]:
    """Run BLAS with one thread, so that the CPU count can't change the order of a sum."""
    with threadpool_limits(1):
        yield
