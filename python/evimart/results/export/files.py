"""Planning an export's files, and saving a file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from evimart.errors import InputError, suggest_name
from evimart.io.atomic import replace_atomically
from evimart.results.export.ris import write_ris
from evimart.results.export.spreadsheets import check_row_limit, write_csv, write_workbook
from evimart.results.export.tables import ExportTable, select_tables
from evimart.results.snapshot import Snapshot

FORMATS = ("xlsx", "csv", "ris")


class PlannedFile(NamedTuple):
    write: Callable[[BinaryIO], object]
    has_patient_rows: bool = False


def plan_export(
    results: Snapshot,
    file_format: str,
    names: Sequence[str] = (),
    includes_patients: bool = False,
    on_progress: Callable[[int, int], object] | None = None,
) -> dict[str, PlannedFile]:
    """Return an export's files by name. Invalid requests fail here, before anything is written."""
    if file_format not in FORMATS:
        raise InputError(f"Unknown format '{file_format}'. {suggest_name(file_format, FORMATS)}")
    tables = select_tables(results, names, file_format, includes_patients)
    if file_format == "ris":
        if not any(table.job == "trials" for table in tables):
            raise InputError("RIS holds the articles of a search. Run `evimart trials` first.")
        tables = [ExportTable(results, "trials.articles")]
    if on_progress:
        _track_progress(tables, on_progress)
    files: dict[str, PlannedFile] = {}
    for job in dict.fromkeys(table.job for table in tables):
        stem = f"simulated-{job}" if results.is_simulated(job) else job
        job_tables = [table for table in tables if table.job == job]
        if file_format == "csv":
            for table in job_tables:
                file = PlannedFile(partial(write_csv, table), table.has_patient_rows)
                files[f"{stem}.{table.name}.csv"] = file
        elif file_format == "xlsx":
            check_row_limit(job_tables)
            is_private = any(table.has_patient_rows for table in job_tables)
            files[f"{stem}.xlsx"] = PlannedFile(partial(write_workbook, job_tables), is_private)
        else:
            files[f"{stem}.ris"] = PlannedFile(partial(write_ris, results, tables[0].on_rows))
    return files


def _track_progress(tables: list[ExportTable], on_progress: Callable[[int, int], object]) -> None:
    total_rows, written_rows = sum(table.row_count for table in tables), 0

    def add_rows(row_count: int) -> None:
        nonlocal written_rows
        written_rows += row_count
        on_progress(written_rows, total_rows)

    for table in tables:
        table.on_rows = add_rows


def save_file(path: Path, file: PlannedFile) -> None:
    """Write `file` to `path`. A failure leaves any earlier file of this name intact."""
    try:
        with (
            replace_atomically(path, is_private=file.has_patient_rows) as temporary_path,
            temporary_path.open("wb") as stream,
        ):
            file.write(stream)
    except OSError as error:
        raise InputError(
            f"{path} can't be written ({error.strerror}). "
            "Close it in other programs, or choose another destination."
        ) from None
    if file.has_patient_rows and path.suffix == ".xlsx":
        # The workbook that it replaced may have had no patient rows, and so a public mode.
        path.chmod(path.stat().st_mode & 0o700)
