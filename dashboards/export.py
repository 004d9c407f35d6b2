"""Downloading the results."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from evimart import InputError, Results
from evimart.dashboard import state, ui
from evimart.paths import ensure_work_directory
from evimart.results.export.files import plan_export
from evimart.results.export.tables import select_tables
from evimart.results.views.formatting import format_identifier

REPORT_FORMATS = {".html": "HTML", ".docx": "Word", ".zip": "Both, with SVG figures"}


type OnProgress = Callable[[int, int], object]
type Writer = Callable[[Results, Path, OnProgress], object]

# The rows written so far and in all, for each file that this tab is waiting for. Streamlit writes
# a download in another thread, which has no session state of its own.
downloads: dict[str, tuple[int, int]] = st.session_state.setdefault("downloads", {})


def show_download_button(label: str, name: str, write_file: Writer) -> None:
    """Show a button that calls `write_file` on the results as they are when it is pressed."""

    def record_progress(written_rows: int, total_rows: int) -> None:
        downloads[name] = written_rows, total_rows

    def render_file() -> bytes:
        work_directory = ensure_work_directory(state.get_output_directory())
        record_progress(0, 0)
        try:
            with tempfile.TemporaryDirectory(dir=work_directory) as directory:
                write_file(state.get_results(), Path(directory), record_progress)
                [path] = Path(directory).iterdir()
                return path.read_bytes()
        finally:
            downloads.pop(name, None)

    icon = ":material/download:"
    st.download_button(label, render_file, name, key=name, icon=icon, on_click="ignore")


@st.fragment(run_every=1)
def show_progress() -> None:
    for name, (written_rows, total_rows) in downloads.copy().items():
        counts = f": {written_rows:,} of {total_rows:,} rows" if total_rows else ""
        st.progress(
            written_rows / max(total_rows, 1), ui.escape_markdown(f"Writing {name}{counts}")
        )


def show_report_buttons(job: str, stem: str) -> None:
    def write_report(name: str, current: Results, directory: Path, _: OnProgress) -> None:
        current.write_report(directory / name, job=job)

    with st.container(horizontal=True):
        for suffix, label in REPORT_FORMATS.items():
            show_download_button(label, stem + suffix, partial(write_report, stem + suffix))


def show_export_button(label: str, file_format: str, tables: list[str]) -> None:
    def write_export(current: Results, directory: Path, on_progress: OnProgress) -> None:
        current.export(directory, format=file_format, tables=tables, on_progress=on_progress)

    try:
        [name] = plan_export(results, file_format, tables)
    except InputError as error:
        ui.show_notice(str(error))
    else:
        show_download_button(label, name, write_export)


def show_spreadsheet_buttons(job: str, default_table: str, includes_patients: bool = False) -> None:
    workbook_tables, csv_tables = (
        [t for t in select_tables(results, [], file_format, includes_patients) if t.job == job]
        for file_format in ("xlsx", "csv")
    )
    tables = {table.name: table for table in csv_tables}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show_export_button(
            "Workbook for Excel", "xlsx", [table.full_name for table in workbook_tables]
        )
        name = st.selectbox(
            "Or one table",
            list(tables),
            list(tables).index(default_table),
            format_identifier,
            key=f"{job} table",
            width=260,
            persist_state="session",
        )
        show_export_button("As CSV", "csv", [tables[name].full_name])
    ui.show_note(tables[name].description)


results = state.get_results()
ui.show_header("Export", "Take the results to a manuscript, a spreadsheet or a reference manager.")
with st.bottom:
    show_progress()

if results.has_job("responders"):
    ui.show_section(
        "Study report",
        "A manuscript's supplement: protocol, flow chart, Table 1, estimates, figures and methods. "
        "Small counts are masked.",
    )
    show_report_buttons("responders", "report")
    ui.show_section("Study tables", "Unlike the report, these are not masked.")
    has_patients = st.checkbox("Include the tables with one row per patient")
    show_spreadsheet_buttons("responders", "attrition", has_patients)

if results.has_job("trials"):
    ui.show_section("Search report", "The PRISMA 2020 flow diagram, the sources and the methods.")
    show_report_buttons("trials", "search-report")
    ui.show_section("Articles by trial", "They follow your decisions.")
    show_export_button("RIS, for EndNote, Zotero, Covidence or RevMan", "ris", ["trials.articles"])
    show_spreadsheet_buttons("trials", "articles")
