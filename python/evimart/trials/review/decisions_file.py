"""decisions.csv, which a reviewer may also edit in a spreadsheet."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from evimart.errors import InputError
from evimart.io.atomic import replace_atomically
from evimart.io.database import connect_in_memory
from evimart.io.formulas import escape_formulas, unescape_formulas
from evimart.io.names import normalize_name
from evimart.io.sql import quote_identifier
from evimart.paths import ensure_work_directory
lazy from evimart.io.conventions import Conventions
lazy from evimart.io.delimited import read_delimited_header
lazy from evimart.io.tables import open_table

FORMAT_VERSION = 2  # 1 had only same and different, and no label or reports
REQUIRED_COLUMNS = ("article_id_a", "article_id_b", "decision")
COLUMNS = (
    *(*REQUIRED_COLUMNS, "note", "title_a", "title_b"),
    *("decided_at", "other_ids_a", "other_ids_b", "format", "label", "reports"),
)

type Row = dict[str, str]

# The content that was last read or written, and its rows. Every action reads the file twice.
_last_parsed: dict[bytes, list[Row]] = {}


def get_decisions_path(output_directory: Path) -> Path:
    return output_directory / "decisions.csv"


def read_rows(output_directory: Path) -> list[Row]:
    """Read each row, with every one of `COLUMNS` and any that the reviewer has added."""
    path = get_decisions_path(output_directory)
    if not path.exists() or not (content := path.read_bytes()).strip(BOM_UTF8 + b" \r\n"):
        return []
    rows = _last_parsed.get(content) or _cache_rows(content, _parse_rows(path))
    return [row.copy() for row in rows]


def _cache_rows(content: bytes, rows: list[Row]) -> list[Row]:
    _last_parsed.clear()
    _last_parsed[content] = rows
    return rows


def _build_rows(names: Sequence[str], columns: Sequence[pa.ChunkedArray | pa.Array]) -> list[Row]:
    """Build rows from the file's cells."""
    cells = (pc.replace_substring_regex(column, r"\r\n?", "\n") for column in columns)
    values = [unescape_formulas(pc.utf8_trim_whitespace(column)).to_pylist() for column in cells]
    empty_row = dict.fromkeys(COLUMNS, "")
    return [empty_row | dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]


def _check_rows_above_header(path: Path) -> None:
    header = read_delimited_header(path, COLUMNS)
    required = set(map(normalize_name, REQUIRED_COLUMNS[::2]))  # every decision fills these
    indices = [i for i, name in enumerate(header.names) if normalize_name(name) in required]
    for row in header.rows_above if len(indices) == len(required) else ():
        if all(index < len(row) and row[index].strip() for index in indices):
            raise InputError(
                f"{path} has decisions above its header, as after sorting all rows. "
                "Move the header to the top."
            )


def _parse_rows(path: Path) -> list[Row]:
    _check_rows_above_header(path)
    with connect_in_memory() as connection:
        table = open_table(connection, path, Conventions(), expect=COLUMNS)
        for name in REQUIRED_COLUMNS:
            table.require_column(name)
        canonical_names = {table.find_column(name): name for name in COLUMNS}
        names = [canonical_names.get(column, column) for column in table.columns]
        cells = ", ".join(f"coalesce({quote_identifier(column)}, '')" for column in table.columns)
        columns = connection.sql(f"select {cells} from {table.source}").to_arrow_table().columns
    # Joining two reviewers' files repeats the header. An empty row keeps the later rows' numbers.
    rows = [
        dict.fromkeys(row, "") if all(row[name] == name for name in REQUIRED_COLUMNS) else row
        for row in _build_rows(names, columns)
    ]
    matches = (re.fullmatch(r"(\d{1,4})(?:[.,]0+)?", row["format"]) for row in rows)
    if (version := max((int(m[1]) for m in matches if m), default=0)) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}; this evimart reads {FORMAT_VERSION}. Upgrade evimart."
        )
    return rows


@contextmanager
def edit_rows(output_directory: Path) -> Iterator[list[Row]]:
    """Yield the rows to change in place, under a lock, then replace the file atomically."""
    with FileLock(ensure_work_directory(output_directory) / "decisions.lock"):
        rows = read_rows(output_directory)
        yield rows
        _write_rows(output_directory, rows)


def _write_rows(output_directory: Path, rows: Sequence[Row]) -> None:
    path = get_decisions_path(output_directory)
    names = tuple(dict.fromkeys(chain(COLUMNS, *rows)))
    columns = [
        escape_formulas(pa.array([name, *(row.get(name, "") for row in rows)])) for name in names
    ]
    cells = zip(*(column.to_pylist() for column in columns), strict=True)
    csv.writer(text := io.StringIO()).writerows(cells)
    # The byte-order mark tells Excel the encoding.
    content = text.getvalue().encode("utf-8-sig")
    staging_directory = ensure_work_directory(output_directory)
    try:
        with replace_atomically(path, staging_directory=staging_directory) as temporary_path:
            temporary_path.write_bytes(content)
    except PermissionError:
        raise InputError(f"{path} can't be saved. Close it in other programs.") from None
    _cache_rows(content, _build_rows(names, [column[1:] for column in columns]))
