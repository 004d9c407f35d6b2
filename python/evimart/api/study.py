"""Running a study."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any

from evimart.api.arguments import PathLike, check_memory_limit, format_keys, resolve_path
from evimart.api.results import open_results
from evimart.errors import InputError
from evimart.paths import ensure_work_directory
from evimart.runner.client import ProgressCallback, run_task
lazy from evimart.io.data_frames import write_data_frame
lazy from evimart.results import Results


def run_study(
    source: Any = None,
    out: PathLike = ".",
    *,
    memory_limit: str | None = None,
    spark: str | None = None,
    spark_scratch: str | None = None,
    reuse_cohort: bool = False,
    on_progress: ProgressCallback | None = None,
    cancel: Event | None = None,
    **study_keys: Any,
) -> Results:
    """Estimate a treatment's effect, find who benefits more, and publish the results in `out`.

    Args:
        source: The path of a study file, or a data frame (pandas, Polars, Arrow or ibis) with a
            row for each patient. Omit it if `study_keys` has `table` or `claims`.
        out: The output directory.
        memory_limit: DuckDB's memory limit, such as "4GB". Past it, DuckDB spills into `out`.
        spark: The master URL of the Spark cluster that builds the cohort from claims.
        spark_scratch: A directory or URL that all of Spark's executors can write to.
        reuse_cohort: Whether to analyse the last cohort without checking the claims for changes.
        on_progress: Receives a `Progress` for each model and notice.
        cancel: An event that stops the run when it is set.
        study_keys: The keys of docs/study.md. They override those of a study file, and then their
            paths are relative to that file.

    Raises:
        InputError: A file, column or key is invalid.
        RunError: The run failed for another reason. Earlier results are unchanged.
    """
    check_memory_limit(memory_limit)
    if spark_scratch and spark is None:
        raise InputError("--spark-scratch requires --spark.")
    output_directory = resolve_path(out)
    is_file = isinstance(source, str | os.PathLike)
    arguments = {
        "study_file": str(resolve_path(source)) if is_file else None,
        "study_keys": format_keys(study_keys),
        "data_frame_file": None,
        "memory_limit": memory_limit,
        "spark": spark,
        "spark_scratch": spark_scratch and str(spark_scratch),
        "reuse_cohort": reuse_cohort,
    }
    with ExitStack() as stack:
        if source is not None and not is_file:
            if "table" in study_keys or "claims" in study_keys:
                raise InputError("Give a data frame, `table` or `claims`, not several.")
            work_directory = ensure_work_directory(output_directory)
            directory = stack.enter_context(tempfile.TemporaryDirectory(dir=work_directory))
            write_data_frame(source, path := Path(directory) / "data_frame.parquet")
            arguments["data_frame_file"] = str(path)
        run_task("run_study", output_directory, arguments, on_progress, cancel)
    return open_results(output_directory)
