"""Reading spreadsheets."""

import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy from python_calamine import CalamineError, CalamineWorkbook

from evimart.errors import InputError, suggest_name
from evimart.io.header import HEAD_ROWS, find_header
from evimart.io.names import find_column
from evimart.io.source import ReadRequest, Source
from evimart.io.spellings import MISSING_MARKERS

MAX_UNZIPPED_BYTES = 2_000_000_000
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def open_sheet(request: ReadRequest, path: Path) -> Source:
    sheets = read_sheets(path, request.conventions.sheet)
    headers = {
        name: header
        for name, rows in sheets.items()
        if (
            header := find_header(
                [list(map(_format_cell, r)) for r in rows[:HEAD_ROWS]], request.expect
            )
        )
    }
    if not headers:
        raise InputError(f"{path} is empty. A table starts with a row of column names.")
    max_matches = max(header.match_count for header in headers.values())
    best = [name for name, header in headers.items() if header.match_count == max_matches]
    if len(best) > 1 and (max_matches or not request.expect):
        raise InputError(f"{path} has a table in each of the sheets {best}. Name one in `sheet`.")
    header = headers[best[0]]
    rows = [
        row for row in sheets[best[0]][len(header.rows_above) + 1 :] if row.count("") < len(row)
    ]
    indices = {
        name: header.names.index(name) for name in request.select_columns(path, header.names)
    }
    cells = {name: _convert_column([row[i] for row in rows]) for name, i in indices.items()}
    return request.load_columns(path, cells, header.names)


def read_sheets(path: Path, sheet_name: str | None) -> dict[str, list[list[Any]]]:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if sheet_name:
                if not (name := find_column(sheet_name, names)):
                    raise InputError(
                        f"{path} has no sheet '{sheet_name}'. {suggest_name(sheet_name, names)}"
                    )
                names = [name]
            return {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in names
            }
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError) as error:
        raise InputError(f"{path} can't be read as a spreadsheet: {error}.") from None


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise InputError(f"{path} unpacks to more than 2 GB. Save it as CSV.")


def _convert_column(cells: list[Any]) -> pa.Array:
    """Convert cells to text, but keep fractions as numbers: "1.234" could parse as 1,234."""
    if any(isinstance(cell, float) and not cell.is_integer() for cell in cells):
        others = {str(cell).strip().lower() for cell in cells if type(cell) not in (int, float)}
        if others.issubset(MISSING_MARKERS):
            return pa.array([c if type(c) in (int, float) else None for c in cells], pa.float64())
    return pa.array([_format_cell(cell) or None for cell in cells], pa.string())


def _format_cell(cell: object) -> str:
    """Format a cell as text. A spreadsheet stores the id 17 as 17.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
