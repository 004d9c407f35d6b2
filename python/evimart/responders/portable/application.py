"""Scoring new patients from their own columns, with the same SQL that a study publishes."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from evimart.claims.covariate_tables import compute_covariate_digest
from evimart.errors import InputError, suggest_name
from evimart.io.conventions import Conventions
from evimart.io.database import connect_in_memory
from evimart.io.names import find_column
from evimart.io.source import fetch_rows
from evimart.io.sql import quote_identifier
from evimart.io.tables import open_table
from evimart.io.typed import infer_typed_column, read_text_column
from evimart.responders.patients.definitions import ColumnDefinition
from evimart.responders.patients.missing_codes import list_missing_codes, nullify_codes
from evimart.responders.portable.fitted_score import FittedScore
from evimart.responders.portable.score_file import ScoreFile
from evimart.responders.study import Study

_ID_NAMES = ("patient_id", "id")


def compute_covariates(
    file: ScoreFile, scores: Sequence[FittedScore], columns: dict[str, pa.Array], row_count: int
) -> np.ndarray:
    """Return the matrix of `file.covariates`, with NaN where a value cannot be scored.

    Args:
        file: The definitions of the covariates.
        scores: Only the covariates of these are computed. The others are 0.
        columns: The values of each column that `scores` read, by name.
        row_count: The number of patients.
    """
    x = np.zeros((row_count, len(file.covariates)), order="F")
    if not (indices := sorted({index for fit in scores for index in fit.columns})):
        return x
    # DuckDB ignores case in names, so the row index gets one that no column can have.
    row_name = max(columns, key=len) + " row"
    select = ", ".join(f"cast({file.covariates[j].build_sql()} as double)" for j in indices)
    with connect_in_memory() as connection:
        connection.register("patients", pa.table(columns | {row_name: np.arange(row_count)}))
        query = f"select {select} from patients order by {quote_identifier(row_name)}"
        values = connection.sql(query).to_arrow_table()
    for index, column in zip(indices, values.columns, strict=True):
        x[:, index] = column.to_numpy(zero_copy_only=False)
    return x


def find_unscorable(
    file: ScoreFile, scores: Sequence[FittedScore], x: np.ndarray
) -> dict[ColumnDefinition, np.ndarray]:
    """Return, for each column that has any, a mask of the rows where it cannot be scored."""
    masks = {
        file.covariates[index].column: np.isnan(x[:, index])
        for index in sorted({index for fit in scores for index in fit.columns})
    }
    return {column: mask for column, mask in masks.items() if mask.any()}


def explain_unscorable(column: ColumnDefinition) -> str:
    """Say which values of `column` cannot be scored, without quoting any patient's."""
    expected = {"flag": "yes or no", "number": "a number", "date": "a date"}.get(column.kind)
    if column.bounds:
        expected = "a number from {:g} to {:g}, in the study's unit".format(*column.bounds)
    elif not expected:
        levels = ", ".join(column.levels[:8]) + (", ..." if len(column.levels) > 8 else "")
        expected = f"a level that the score knows ({levels})"
    return f"'{column.name}' is {'' if column.has_missing else 'missing or '}not {expected}"


def score_rows(
    file: ScoreFile, fit: FittedScore, ids: pa.Array, columns: dict[str, pa.Array]
) -> pa.Table:
    """Return a row for each patient. Where the score is null, `unscored_reason` says why."""
    x = compute_covariates(file, [fit], columns, len(ids))
    reasons = np.full(len(ids), "", object)
    for column, mask in find_unscorable(file, [fit], x).items():
        reasons[mask] += f"; {explain_unscorable(column)}"
    is_scored = reasons == ""
    outputs = fit.predict_outputs(np.nan_to_num(x))
    return pa.table(
        {"patient_id": ids, "method": pa.repeat(fit.method, len(ids))}
        | {name: pa.array(values, mask=~is_scored) for name, values in outputs.items()}
        | {"unscored_reason": pa.array([text[2:] or None for text in reasons], pa.string())}
    )


def list_cautions(file: ScoreFile, fit: FittedScore) -> list[str]:
    """List what a user must know before relying on `fit`."""
    cautions = {
        "The score was fitted on simulated patients.": file.study.is_simulated,
        f"The {fit.method} score was not validated in its own study.": not fit.is_validated,
    }
    return [caution for caution, applies in cautions.items() if applies]


def read_patient_columns(
    path: Path, conventions: Conventions, definitions: Sequence[ColumnDefinition], id: str | None
) -> tuple[pa.Array, dict[str, pa.Array]]:
    """Read the patient ids and the columns `definitions` with the study's own table reader.

    Args:
        path: A patient table.
        conventions: What the table's own values leave open. A study also gives `missing_values`.
        definitions: The columns to read.
        id: The column of ids. The default is patient_id or id, or else the row number from 1.
    """
    names = [definition.name for definition in definitions]
    with connect_in_memory() as connection:
        # All columns are opened, since any of them can show the file's decimal mark or date order.
        table = open_table(connection, path, conventions, expect=names)
        check_columns(str(path), [*names, *filter(None, [id])], table.columns)
        id = id or next((name for name in _ID_NAMES if find_column(name, table.columns)), None)

        def read_column(name: str, is_text: bool) -> pa.Array:
            name = table.require_column(name)
            query = f"select {quote_identifier(name)} from {table.source}"
            values = fetch_rows(connection, query)[0]
            values = (read_text_column if is_text else infer_typed_column)(table, name, values)
            codes = list_missing_codes(conventions, name) if isinstance(conventions, Study) else ()
            return nullify_codes(values, codes) if codes else values

        # Categories stay text: a file with only some levels would be read as flags or numbers.
        columns = {d.name: read_column(d.name, d.kind == "category") for d in definitions}
        if id:
            return read_column(id, is_text=True).cast(pa.string()), columns
        [(row_count,)] = connection.sql(f"select count(*) from {table.source}").fetchall()
    return pa.array(np.arange(1, row_count + 1)).cast(pa.string()), columns


def check_design(file: ScoreFile, study: Study) -> None:
    """Raise InputError if `study` builds covariates from claims otherwise than the scores' did."""
    digest = file.study.covariate_digest
    if digest and study.claims and digest != compute_covariate_digest(study):
        raise InputError(
            f"{study.score} was fitted on covariates that the design '{study.design}' defines "
            "differently. Use the original design's lookback, covariates and code lists."
        )


def check_columns(source: str, names: Sequence[str], available: Collection[str]) -> None:
    """Raise InputError unless each of `names` matches one of the columns `available`."""
    if absent := [name for name in names if not find_column(name, list(available))]:
        raise InputError(
            f"{source} lacks '{"', '".join(absent)}', which the score needs. "
            f"{suggest_name(absent[0], available)}"
        )
