"""Reading delimited text, with every value as a string."""

import csv
import gzip
import io
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import duckdb

from evimart.errors import InputError
from evimart.io.header import HEAD_ROWS, Header, find_header
from evimart.io.source import ReadRequest, Source, quote_path
from evimart.io.sql import quote_identifier, quote_literal
from evimart.io.text import UTF16_BOMS, is_gzip, normalize_newlines, read_text_blocks

MAX_COPIED_BYTES = 500_000_000  # a larger file is read without a copy, if it is valid UTF-8
MAX_RECORD_BYTES = 8_000_000
_HEAD_CHARACTERS = 1_000_000
_TYPICAL_COMPRESSION_RATIO = 8  # of a gzip file
_ROW_TOO_LONG = f"a row is longer than the limit of {MAX_RECORD_BYTES // 10**6} MB."

csv.field_size_limit(4 * MAX_RECORD_BYTES)  # more than a block, so that only our limit is met


def read_delimited_header(path: Path, expect: Collection[str]) -> Header:
    """Return the header that `open_delimited` chooses, even if the rows below are malformed."""
    return _detect_layout(path, _read_head(_read_line_blocks(path)), expect)[1]


def open_delimited(request: ReadRequest, path: Path) -> Source:
    head = _read_head(blocks := _read_line_blocks(path))
    delimiter, header, start = _detect_layout(path, head, request.expect)
    columns, lines_above = request.select_columns(path, header.names), head.count("\n", 0, start)

    # A header in quotes shows that the file was saved again by a program that quotes.
    is_unquoted = delimiter == "\t" and not request.has_quoted_tabs and '"' not in head[:start]
    quote = "" if is_unquoted else '"'

    def build_select(file: Path) -> str:
        return _build_select(file, lines_above, delimiter, quote, header, columns)

    if _should_read_directly(path):
        with suppress(duckdb.InvalidInputException, duckdb.IOException):
            request.connection.execute(
                f"select count(columns(*)) from ({build_select(path)})"
            ).fetchall()
            return Source(build_select(path), header.names, delimiter)
    with tempfile.TemporaryDirectory() as directory:
        clean = Path(directory) / "table.csv"
        with clean.open("wb") as file:
            # Blank lines stand for the title and the header, so that line numbers stay right.
            for block in chain(["\n" * lines_above, head[start:]], blocks):
                file.write(block.encode())
        try:
            return request.load(path, Source(build_select(clean), header.names, delimiter))
        except duckdb.InvalidInputException as error:
            raise InputError(_describe_csv_error(path, str(error))) from None


def _read_line_blocks(path: Path) -> Iterator[str]:
    """Yield blocks of whole lines. Blank lines are emptied, or DuckDB would see short rows."""
    rest = ""
    for block in chain(normalize_newlines(read_text_blocks(path)), ["\n"]):
        lines, end, rest = (rest + block).rpartition("\n")
        if len(rest) > MAX_RECORD_BYTES:
            raise InputError(f"{path}: {_ROW_TOO_LONG}")
        if end:
            yield re.sub(r"\n[ \t\x1a]+(?=\n)", "\n", f"\n{lines}\n")[1:]


def _read_head(blocks: Iterator[str]) -> str:
    head = ""
    while len(head) < _HEAD_CHARACTERS and (block := next(blocks, "")):
        head += block
    return head


def _should_read_directly(path: Path) -> bool:
    """Return whether the file is large, and may be the UTF-8 that DuckDB reads."""
    opened, expansion = (gzip.open, _TYPICAL_COMPRESSION_RATIO) if is_gzip(path) else (open, 1)
    with opened(path, "rb") as file:
        is_large = path.stat().st_size * expansion > MAX_COPIED_BYTES
        return is_large and file.read(2) not in UTF16_BOMS


def _detect_layout(path: Path, head: str, expect: Collection[str]) -> tuple[str, Header, int]:
    """Return the delimiter with the best header, that header, and the offset of the first row."""
    options, stream = [], io.StringIO(head, newline="")
    for delimiter in ",;\t|":
        stream.seek(0)
        records = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
        rows = [(row, stream.tell()) for row in islice(records, HEAD_ROWS)]
        if header := find_header([row for row, _ in rows], expect):
            options.append((delimiter, header, rows[len(header.rows_above)][1]))
    if not options or not head.strip(",;\t|\r\n "):
        raise InputError(f"{path} is empty. A table starts with a row of column names.")
    return max(
        options, key=lambda o: (o[1].match_count, o[1].consistent_row_count, len(o[1].names))
    )


def _build_select(
    file: Path, skip: int, delimiter: str, quote: str, header: Header, columns: list[str]
) -> str:
    compression = "gzip" if is_gzip(file) else "none"
    selected = set(columns)
    kept = {f"c{i}": name for i, name in enumerate(header.names) if name in selected}
    types = ", ".join(f"c{i}: 'varchar'" for i in range(len(header.names)))
    names = ", ".join(f"{cell} as {quote_identifier(name)}" for cell, name in kept.items())
    every_cell = ", ".join(f"c{i}" for i in range(len(header.names)))
    return f"""
        select {names or "null as no_column"}
        from read_csv(
            {quote_path(file)}, columns = {{{types}}}, header = false, auto_detect = false,
            skip = {skip}, delim = {quote_literal(delimiter)},
            quote = '{quote}', escape = '{quote}',
            compression = '{compression}', max_line_size = {MAX_RECORD_BYTES},
            hive_partitioning = false
        )
        where coalesce({every_cell}) is not null
    """


def _describe_csv_error(path: Path, message: str) -> str:
    """Rephrase DuckDB's `message` without the row that it quotes, which may be a patient's."""
    line = re.search(r"Line: (\d+)", message)
    where = f"{path}, line {line[1]}" if line else str(path)
    if "Expected Number of Columns" in message:
        return f"{where}: the row has more or fewer cells than the header. Fix or remove it."
    if "Maximum line size" in message:
        return f"{where}: {_ROW_TOO_LONG}"
    return f"{where}: a quotation mark is stray or never closed. Save the file again as CSV."
