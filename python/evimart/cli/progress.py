"""Showing the progress of a run."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from evimart.runner.client import ProgressCallback
from evimart.runner.protocol import Progress

_LOG_INTERVAL_SECONDS = 2


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a bar on a terminal, and otherwise prints a line at intervals."""
    last_logged_at = time.monotonic()

    def update(progress: Progress) -> None:
        nonlocal last_logged_at
        if not progress.model_count:
            bar.write(progress.message, file=sys.stderr)
        elif not bar.disable:
            bar.n, bar.total = progress.model_index, progress.model_count
            bar.set_description_str(progress.message)
        elif time.monotonic() - last_logged_at >= _LOG_INTERVAL_SECONDS:
            step = f"[{progress.model_index}/{progress.model_count}] {progress.message}"
            print(step, file=sys.stderr, flush=True)
            last_logged_at = time.monotonic()

    bar_format = "{bar:24} {n}/{total} {elapsed} {desc}"
    with tqdm(total=1, bar_format=bar_format, leave=False, disable=None) as bar:
        yield update
