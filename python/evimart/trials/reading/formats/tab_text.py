"""The tab-delimited text of Web of Science and RefWorks.

Unlike TSV, it has no quoting, so a title may start with a quotation mark, and its rows end with a
tab that the header may lack.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.rows import RowConverter
from evimart.trials.reading.splitting import split_text

_NEWLINE = re.compile("\n")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')  # as a spreadsheet saves the file again
_CELL = re.compile(rf"\t({_QUOTED_CELL.pattern}(?=\t|\Z)|[^\t]*)")
_UNCLOSED_CELL = re.compile(r'\t"(?:[^"]|"")*+\Z')
_MAX_CELL_LINES = 100


def read_citations(path: Path) -> Iterator[Citation]:
    lines = split_text(path, _NEWLINE)
    header = next(_split_cells(text) for _, text in lines if text.strip())
    converter = RowConverter(header)
    for number, text in _join_wrapped_rows(lines, len(header)):
        if citation := converter.convert_cells(cells := _split_cells(text, len(header))):
            citation.line = number
            if len(cells) > len(header) or text.count("\t") < len(header) // 2:
                citation.problem = f"it has {len(cells)} cells, and the header has {len(header)}"
            yield citation


def _join_wrapped_rows(
    lines: Iterator[tuple[int, str]], column_count: int
) -> Iterator[tuple[int, str]]:
    """Continue a row that ends early, inside a quoted cell, on the following lines."""
    pending: list[tuple[int, str]] = []
    for line in lines:
        pending.append(line)
        text = "".join(part for _, part in pending)
        is_open = text.count("\t") < column_count - 1 and _UNCLOSED_CELL.search(text)
        if is_open and len(pending) < _MAX_CELL_LINES:
            continue
        is_one_row = not is_open and text.count("\t") <= column_count
        yield from [(pending[0][0], text)] if is_one_row else pending
        pending = []
    yield from pending


def _split_cells(text: str, column_count: int = 0) -> list[str]:
    """Split at each tab, or outside quoted cells only if that would give too many."""
    cells = (text := text.rstrip()).split("\t")
    if len(cells) > column_count:
        cells = [match[1] for match in _CELL.finditer(f"\t{text}")]
    return list(map(_unquote_cell, cells))


def _unquote_cell(cell: str) -> str:
    match = cell.startswith('"') and _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


FORMAT = ExportFormat(
    "Tab-delimited text", r"\A\s*(?:PT\tAU\t|Reference Type\t.*Title Primary)", read_citations
)
