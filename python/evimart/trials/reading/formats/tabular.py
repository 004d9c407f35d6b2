"""Tables with one row per record: CSV, TSV, spreadsheets and Parquet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from evimart.errors import InputError
from evimart.io.conventions import Conventions
from evimart.io.database import connect_in_memory
from evimart.io.delimited import read_delimited_header
from evimart.io.header import HEAD_ROWS, Header, find_header
from evimart.io.names import normalize_name
from evimart.io.tables import open_table
from evimart.io.workbooks import SHEET_SUFFIXES, read_sheets
from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.columns import COLUMN_NAMES, is_export_header
from evimart.trials.reading.rows import RowConverter, is_record_or_header
from evimart.trials.screening.columns import is_decision_column

BINARY_SUFFIXES = (*SHEET_SUFFIXES, ".parquet")
_CELL_BOUNDARY = re.compile(r'[;\t|",](?! Primary)')  # RefWorks has "Authors, Primary"


def has_export_header(head: str) -> bool:
    """Test whether a line of `head` is the header of an export, whatever its delimiter."""
    return any(is_export_header(_CELL_BOUNDARY.split(line)) for line in head.splitlines())


def read_heads(path: Path) -> dict[str | None, str]:
    """Return the first rows of each sheet of a workbook, or a Parquet file's header, as text."""
    if path.suffix.lower() in SHEET_SUFFIXES:
        return {
            name: _join_rows(rows[:HEAD_ROWS]) for name, rows in read_sheets(path, None).items()
        }
    with connect_in_memory() as connection:
        return {None: "\t".join(open_table(connection, path, Conventions()).header)}


def _join_rows(rows: Sequence[Sequence[object]]) -> str:
    return "\n".join("\t".join(" ".join(str(cell).split()) for cell in row) for row in rows)


def read_citations(path: Path) -> Iterator[Citation]:
    """Yield the rows of a text table, or of every sheet that has an export's header."""
    if path.suffix.lower() not in BINARY_SUFFIXES:
        yield from _read_table(path, read_delimited_header(path, COLUMN_NAMES))
        return
    for sheet, text in read_heads(path).items():
        header = find_header([line.split("\t") for line in text.split("\n")], COLUMN_NAMES)
        if header and has_export_header(text):
            yield from _read_table(path, header, sheet)


def _read_table(path: Path, header: Header, sheet: str | None = None) -> Iterator[Citation]:
    # A table with another delimiter has one cell in each row.
    has_other_table = any(len(row) == 1 and has_export_header(row[0]) for row in header.rows_above)
    if has_other_table or any(is_record_or_header(header.names, row) for row in header.rows_above):
        raise InputError(
            f"{path} has records above its header, as after sorting all rows or joining two "
            "tables. Move the header to the top, and give each table as a file of its own."
        )
    # Other columns show what a row is, as by the label `Total`. Their names may be repeated.
    keep = [*COLUMN_NAMES, *_list_unique_names(header.names)]
    keep += filter(is_decision_column, header.names)
    with connect_in_memory() as connection:
        table = open_table(connection, path, Conventions(sheet=sheet), COLUMN_NAMES, keep=keep)
        if not is_export_header(table.columns):
            raise InputError(f"{path} needs a Title column, and Authors, Abstract, PMID or DOI.")
        cells = (f"coalesce({table.build_text_sql(column)}, '')" for column in table.columns)
        result = connection.execute(f"select {', '.join(cells)} from {table.source}")
        converter = RowConverter(table.columns)
        while rows := result.fetchmany(10_000):
            yield from filter(None, map(converter.convert_cells, rows))


def _list_unique_names(header: Sequence[str]) -> list[str]:
    counts = Counter(map(normalize_name, header))
    return [name for name in header if counts[normalize_name(name)] == 1]


FORMAT = ExportFormat("Table", signature="", read=read_citations)
