"""Grouping articles by trial."""

import os
from collections.abc import Iterable
from threading import Event
from typing import Any

from evimart.api.arguments import PathLike, check_memory_limit, format_keys, resolve_path
from evimart.api.results import open_results
from evimart.errors import InputError
from evimart.paths import get_results_path
lazy from evimart.results import Results
lazy from evimart.runner.client import ProgressCallback, run_task

DEFAULT_MEMORY_LIMIT = "1500MB"


def group_articles(
    paths: PathLike | Iterable[PathLike] = (),
    out: PathLike = ".",
    *,
    memory_limit: str | None = DEFAULT_MEMORY_LIMIT,
    on_progress: ProgressCallback | None = None,
    cancel: Event | None = None,
    **search_keys: Any,
) -> Results:
    """Group the articles in search exports by trial, and publish them in `out`.

    Args:
        paths: Export files, or directories of them. With none, those of the last run into `out`.
        out: The output directory.
        memory_limit: DuckDB's memory limit, such as "4GB". Past it, DuckDB spills into `out`.
        on_progress: Receives a `Progress` for each model and notice.
        cancel: An event that stops the run when it is set.
        search_keys: The keys of docs/search.md, such as `query` and `threshold`. Those that are
            not given keep their values from the last run into `out`.

    Raises:
        InputError: A file or key is invalid.
        RunError: The run failed for another reason. Earlier results are unchanged.
    """
    check_memory_limit(memory_limit)
    search = {"files": paths, **search_keys}
    for key in ("files", "add_files", "screening"):
        if (value := search.get(key)) is not None:
            search[key] = map(
                resolve_path, [value] if isinstance(value, str | os.PathLike) else value
            )
    search = format_keys(search)
    has_source = search["files"] or search.get("add_files") or search.get("query", "").strip()
    if not has_source and not get_results_path(resolve_path(out)).exists():
        raise InputError("Give the files of a search, or a PubMed query.")
    arguments = {"search": search, "memory_limit": memory_limit}
    run_task("group_articles", resolve_path(out), arguments, on_progress, cancel)
    return open_results(out)
