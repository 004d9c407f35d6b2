"""Applying and validating a fitted score on other patients."""

import os
import tempfile
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from evimart.api.arguments import PathLike, format_keys, resolve_path
from evimart.api.study import run_study
from evimart.errors import InputError
from evimart.runner.client import ProgressCallback, log_progress, run_task
from evimart.runner.protocol import Progress
lazy from evimart.io.conventions import Conventions
lazy from evimart.io.data_frames import write_data_frame
lazy from evimart.io.settings import check_settings, load_settings
lazy from evimart.responders.portable import application
lazy from evimart.responders.portable.score_file import load_score_file
lazy from evimart.responders.study import Study
lazy from evimart.results import Results

_STUDY_SUFFIXES = (".yml", ".yaml")


def score_patients(
    score: PathLike,
    source: Any,
    *,
    method: str | None = None,
    id: str | None = None,
    on_progress: ProgressCallback | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Apply a fitted score to new patients, and return a row for each, in the source's order.

    A patient who cannot be scored has a null `score`, and `unscored_reason` names the column.

    Args:
        score: The path of a score.json.
        source: A data frame or the path of a table, with a row for each patient; or the path of a
            study file, whose table or whose cohort from claims is scored.
        method: The score to apply. The default is the recommended one.
        id: The column of patient ids. The default is patient_id or id, or else the row number.
        on_progress: Receives a `Progress` for each model, while a cohort is built from claims.
        keys: For a table: `date_order`, `decimal_mark`, `latest_year` and `sheet`. For a study
            file: keys that override its own.

    Raises:
        InputError: A file or key is invalid, or the source lacks a column that the score needs.
    """
    return compute_scores(score, source, method, id, on_progress, keys).to_pandas()


def compute_scores(
    score: PathLike,
    source: Any,
    method: str | None,
    id: str | None,
    on_progress: ProgressCallback | None,
    keys: dict[str, Any],
) -> pa.Table:
    """Do what `score_patients` does, and return Arrow."""
    file, keys = load_score_file(score := resolve_path(score)), format_keys(keys)
    fit = file.get_score(method)
    for notice in application.list_cautions(file, fit):
        (on_progress or log_progress)(Progress(notice))
    with tempfile.TemporaryDirectory(prefix="evimart-") as directory:
        is_file = isinstance(source, str | os.PathLike)
        path = resolve_path(source) if is_file else Path(directory, "data_frame.parquet")
        if not is_file:
            write_data_frame(source, path)
        if path.suffix.lower() not in _STUDY_SUFFIXES:
            conventions = check_settings(Conventions, keys, "the options")
        elif (study := load_settings(Study, path, keys)).table:
            conventions, path, id = study, study.table, id or study.id
        else:
            destination = Path(directory, "scores.parquet")
            arguments = {
                "study_file": str(path),
                "study_keys": keys | {"score": str(score)},
                "method": fit.method,
                "destination": str(destination),
            }
            run_task("score_claims", Path(directory), arguments, on_progress)
            return pq.read_table(destination)
        try:
            patients = application.read_patient_columns(
                path, conventions, file.list_columns(fit), id
            )
        except InputError as error:
            message = str(error) if is_file else str(error).replace(str(path), "the data frame")
            raise InputError(message) from None
    return application.score_rows(file, fit, *patients)


def validate_score(
    score: PathLike, source: Any = None, out: PathLike = ".", **keys: Any
) -> Results:
    """Test frozen scores on another database, all of it as the test set, and publish in `out`.

    Args:
        score: The path of a score.json.
        source: The path of that database's study file, or a data frame.
        out: The output directory.
        keys: The other arguments of `run_study`.
    """
    return run_study(source, out, score=resolve_path(score), **keys)
