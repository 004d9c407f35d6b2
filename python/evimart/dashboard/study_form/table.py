"""The inputs of a study of a patient table."""

from pathlib import Path
from typing import Any, get_args

import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from evimart import InputError
from evimart.claims.data_checks import TableCheck
from evimart.dashboard import ui
from evimart.dashboard.study_form.fields import Fields
from evimart.dashboard.study_form.files import format_path
from evimart.dashboard.uploads import save_upload
from evimart.io.conventions import Conventions
from evimart.io.settings import check_settings
from evimart.io.tables import read_table
from evimart.results.snapshot import FileVersion, get_file_version

_MAX_LEVELS, _PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 5, 40
_MAX_OUTCOME_LEVELS = 20
_TABLE_PATH = "table path"
_ROLES = ("id", "treatment", "outcome", "time")


def ask_table_study(directory: Path, saved: dict[str, Any]) -> dict[str, Any] | None:
    """Show the inputs, and return the study's keys once the required ones are chosen."""
    path = _ask_table_path(directory, saved)
    if not path:
        return None
    is_saved_table = path == (directory / str(saved.get("table", ""))).resolve()
    fields = Fields(saved if is_saved_table else {}, str(path))
    fields.keys["table"] = format_path(path, directory)
    with st.expander("If the file is ambiguous"):
        _ask_conventions(fields)
    conventions = {key: fields.keys[key] or "" for key in Conventions.model_fields}
    try:
        table = _read_text_table(path, get_file_version(path), conventions)
    except InputError as error:
        ui.show_notice(str(error), "bad")
        return None
    ui.show_note(f"{path.name}: {table.num_rows:,} rows, {table.num_columns:,} columns.")
    ui.show_grid(table.slice(0, _PREVIEW_ROWS).to_pandas().iloc[:, :_PREVIEW_COLUMNS])

    ui.show_section("Treatment")
    _ask_treatment(fields, table)
    ui.show_section("Outcome")
    _ask_outcome(fields, table)
    ui.show_section("Covariates", "Choose only what was known before treatment began.")
    _ask_covariates(fields, table)
    required = ("treatment", "treated", "outcome", "success")
    return fields.keys if all(fields.keys.get(key) for key in required) else None


def _ask_table_path(directory: Path, saved: dict[str, Any]) -> Path | None:
    def store_upload() -> None:
        if upload := st.session_state["table upload"]:
            path, _ = save_upload(directory, upload.name, upload.getvalue())
            st.session_state[_TABLE_PATH] = format_path(path, directory)

    left, right = st.columns(2)
    left.file_uploader(
        "Upload a table with one row per patient: CSV, Excel, Parquet, SAS, Stata or SPSS",
        key="table upload",
        on_change=store_upload,
    )
    st.session_state.setdefault(_TABLE_PATH, str(saved.get("table", "")))
    text = right.text_input("Or its path on this machine", key=_TABLE_PATH, persist_state="session")
    if not text.strip():
        return None
    path = (directory / Path(text.strip().strip('"')).expanduser()).resolve()
    if not path.exists():
        ui.show_notice(f"{path} does not exist.", "bad")
        return None
    return path


@st.cache_resource(max_entries=1, show_spinner="Reading the table")
def _read_text_table(path: Path, version: FileVersion, conventions: dict[str, str]) -> pa.Table:
    return read_table(path, check_settings(Conventions, conventions, path.name), text=["*"])


def _list_levels(table: pa.Table, column: str | None) -> list[str]:
    """List the most frequent values of `column`, in sorted order."""
    if not column:
        return []
    counts = pc.value_counts(table[column].cast(pa.string()).drop_null())
    frequent = counts.sort("descending", by="counts").field("values")[:_MAX_LEVELS]
    return sorted(frequent.to_pylist())


def _ask_conventions(fields: Fields) -> None:
    with st.container(horizontal=True):
        fields.ask_text("sheet", "Sheet")
        fields.ask_choice("decimal_mark", "Decimal mark", ["point", "comma"])
        fields.ask_choice("date_order", "Date order", ["mdy", "dmy"])
        fields.ask_text("latest_year", "Latest year, for two-digit years")


def _ask_treatment(fields: Fields, table: pa.Table) -> None:
    with st.container(horizontal=True):
        column = fields.ask_choice("treatment", "Treatment column", table.column_names)
        levels = _list_levels(table, column)
        treated = fields.ask_choice("treated", "Value of the treated arm", levels)
        others = [level for level in levels if level != treated]
        default = others[0] if treated and len(others) == 1 else None
        fields.ask_choice("comparator", "Value of the comparator arm", others, default)
    with st.container(horizontal=True):
        fields.ask_text("treated_label", "Name of the treated arm (optional)", "Such as Surgery")
        fields.ask_text(
            "comparator_label", "Name of the comparator arm (optional)", "Such as Placebo"
        )
        hint = "Only for a randomised trial, such as 0.5."
        fields.ask_text(
            "treatment_probability", "Probability of the treatment (optional)", hint=hint
        )


def _ask_outcome(fields: Fields, table: pa.Table) -> None:
    with st.container(horizontal=True):
        column = fields.ask_choice("outcome", "Outcome column", table.column_names)
        levels = _list_levels(table, column)
        fields.ask_choice(
            "success",
            "Good outcome",
            levels
            if len(levels) <= 2
            else ["higher", "lower", *(levels if len(levels) <= _MAX_OUTCOME_LEVELS else [])],
            hint="The good value of a binary outcome, or the better direction of a numeric one.",
        )
        hint = "The time to the event, or else to the end of follow-up."
        time = fields.ask_choice("time", "Time column (optional)", table.column_names, hint=hint)
    with st.container(horizontal=True):
        fields.ask_text("outcome_label", "The good outcome in words (optional)")
        if 2 < len(levels) <= _MAX_OUTCOME_LEVELS:
            fields.ask_choice("death", "Value that marks death (optional)", levels)
        if time:
            fields.ask_choice("time_unit", "Unit of time", ["days", "weeks", "months", "years"])
            fields.ask_text("horizon", "Horizon, in that unit", "What both arms support")


def _ask_covariates(fields: Fields, table: pa.Table) -> None:
    hint = "With it, the split into training and test sets doesn't depend on the order of rows."
    fields.ask_choice("id", "Patient id column (optional)", table.column_names, hint=hint)
    assigned = {fields.keys.get(role) for role in _ROLES}
    candidates = [name for name in table.column_names if name not in assigned]
    if covariates := fields.ask_columns("covariates", "Adjust for", candidates):
        fields.ask_columns("categorical", "Numbers that are codes of categories", covariates)
        fields.keys["categorical"] = fields.keys["categorical"] or None
    else:
        ui.show_notice("With no covariates, the comparison is crude.")
    fields.ask_subgroups(candidates)
    fields.ask_skipped_checks(get_args(TableCheck))
