"""Running independent tasks in threads. NumPy, SciPy and Arrow release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits


def map_parallel[T, R](
    function: Callable[[T], R], items: Iterable[T], max_threads: int, buffer_size: int | None = None
) -> list[R]:
    """Apply `function` to each item, and return the results in order.

    Each task runs with one BLAS and OpenMP thread, so the thread count can't change a result.

    Args:
        function: The task.
        items: Its arguments, consumed in the calling thread.
        max_threads: An upper bound on the thread count, chosen for the memory that each task
            holds. With 1, the tasks run in the calling thread, under its limits.
        buffer_size: The most items that are consumed ahead of their results. By default, all are.
    """
    thread_count = min(max_threads, os.process_cpu_count() or 1)
    if thread_count == 1:
        return [function(item) for item in items]
    # OpenMP's limit is thread-local, so each worker sets its own.
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(thread_count, initializer=threadpool_limits, initargs=(1,)) as pool,
    ):
        return list(pool.map(function, items, buffersize=buffer_size))
