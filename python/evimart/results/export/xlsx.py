"""Streaming Arrow batches to an xlsx file (ECMA-376).

Cells are rendered a column at a time: XlsxWriter and openpyxl make a call for each cell, and take
over a minute for 100,000 articles. Text is an inline string, which is never evaluated.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from itertools import chain
from stat import S_IFREG
from typing import Any, BinaryIO, NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib
from stream_zip import ZIP_32, stream_zip

type _Part = pa.Array | str  # of a cell: one for each row, or one for all

MAX_CELL_CHARACTERS = 32_767  # Excel's limit
_THREAD_COUNT, _CHUNK_BYTES = 2, 2**20
_UNIX_EPOCH_SERIAL = 25_569
_ENTITIES = {"&": "&amp;", "<": "&lt;", "]]>": "]]&gt;"}
_INVALID_CHARACTERS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"  # in XML
_EMPTY_CELL = "<c/>"
_BOLD_STYLE, _DATE_STYLE = ' s="1"', ' s="2"'

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>'
    '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
    '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf fontId="1" applyFont="1"/>'
    '<xf numFmtId="164" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_SHEET_START = (
    f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>'
    '</sheetViews><sheetFormatPr defaultColWidth="22" defaultRowHeight="15"/><sheetData>'
)


class Sheet(NamedTuple):
    name: str
    column_names: Sequence[str]
    batches: Iterable[pa.RecordBatch]


def write_xlsx(file: BinaryIO, sheets: Sequence[Sheet]) -> None:
    """Write `sheets` in order, each with a bold, frozen header row."""
    parts = {f"worksheets/sheet{index}.xml": "worksheet" for index in range(1, len(sheets) + 1)}
    contents: dict[str, Iterable[bytes]] = {
        name: [f'<?xml version="1.0" encoding="UTF-8"?>{content}'.encode()]
        for name, content in _render_package(sheets, parts | {"styles.xml": "styles"}).items()
    }
    contents |= {f"xl/{p}": _render_sheet(sheet) for p, sheet in zip(parts, sheets, strict=True)}
    now, mode = datetime.now(), S_IFREG | 0o600
    members = ((name, now, mode, ZIP_32, chunks) for name, chunks in contents.items())
    # zipfile can use only zlib, which alone would take most of the export's time.
    compressor: Callable[[], Any] = partial(
        isal_zlib.compressobj, level=1, wbits=-isal_zlib.MAX_WBITS
    )
    file.writelines(stream_zip(members, _CHUNK_BYTES, compressor, extended_timestamps=False))


def _render_sheet(sheet: Sheet) -> Iterator[bytes]:
    header = _concatenate(*_render_text(pa.array(sheet.column_names), _BOLD_STYLE))
    yield f"{_SHEET_START}<row>{''.join(header.to_pylist())}</row>".encode()
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        yield from pool.map(_render_rows, sheet.batches, buffersize=_THREAD_COUNT)
    yield b"</sheetData></worksheet>"


def _render_rows(batch: pa.RecordBatch) -> bytes:
    """Concatenate the parts of all cells in one call, which copies their text only once."""
    parts: list[_Part] = []
    for part in chain(["<row>"], *map(_render_column, batch.columns), ["</row>"]):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    # The empty array gives the row count, should all other parts be constants.
    return _join_bytes(_concatenate(pa.repeat("", len(batch)), *parts))


def _join_bytes(values: pa.StringArray) -> bytes:
    """Return the concatenation of `values`, which Arrow stores in one buffer."""
    _, offsets, data = values.buffers()
    bounds = memoryview(offsets).cast("i")
    return data[bounds[values.offset] : bounds[values.offset + len(values)]].to_pybytes()


def _render_package(sheets: Sequence[Sheet], parts: dict[str, str]) -> dict[str, str]:
    """Render every file but the sheets. `parts` maps each path under xl/ to its type."""
    overrides = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_MEDIA_TYPE}.{kind}+xml"/>'
        for part, kind in ({"workbook.xml": "sheet.main"} | parts).items()
    )
    entries = "".join(
        f'<sheet name={quoteattr(sheet.name[:31])} sheetId="{index}" r:id="rId{index}"/>'
        for index, sheet in enumerate(sheets, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _render_relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _render_relationships(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONSHIPS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{entries}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _render_relationships(parts: dict[str, str]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{index}" Type="{_RELATIONSHIPS}/{kind}" Target="{part}"/>'
        for index, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def _render_column(values: pa.Array) -> list[_Part]:
    """Return the parts whose concatenation is a `<c>` element for each value."""
    if values.null_count == len(values):
        return [_EMPTY_CELL]
    if pa.types.is_boolean(values.type):
        return _enclose_values('<c t="b"><v>', pc.if_else(values, "1", "0"), "</v></c>")
    if pa.types.is_date32(values.type):
        return _render_numbers(pc.add(values.cast(pa.int32()), _UNIX_EPOCH_SERIAL), _DATE_STYLE)
    if pa.types.is_floating(values.type):
        is_finite, numbers = pc.is_finite(values), _concatenate(*_render_numbers(values))
        return [pc.if_else(is_finite.fill_null(True), numbers, '<c t="e"><v>#NUM!</v></c>')]
    if pa.types.is_integer(values.type) or pa.types.is_decimal(values.type):
        return _render_numbers(values)
    return _render_text(values.cast(pa.string()))


def _render_numbers(values: pa.Array, style: str = "") -> list[_Part]:
    return _enclose_values(f"<c{style}><v>", values.cast(pa.string()), "</v></c>")


def _render_text(values: pa.StringArray, style: str = "") -> list[_Part]:
    if (pc.max(pc.binary_length(values)).as_py() or 0) > MAX_CELL_CHARACTERS:
        truncated = pc.utf8_slice_codeunits(values, 0, MAX_CELL_CHARACTERS - 6)
        is_too_long = pc.greater(pc.utf8_length(values), MAX_CELL_CHARACTERS)
        values = pc.if_else(is_too_long, _concatenate(truncated, " [cut]"), values)
    start = f'<c{style} t="inlineStr"><is><t xml:space="preserve">'
    return _enclose_values(start, _escape_text(values), "</t></is></c>")


def _enclose_values(start: str, values: pa.StringArray, end: str) -> list[_Part]:
    """Put each value between `start` and `end`, and an empty cell in place of a null."""
    if not values.null_count:
        return [start, values, end]
    is_valid = values.is_valid()
    return [pc.if_else(is_valid, start, _EMPTY_CELL), values, pc.if_else(is_valid, end, "")]


def _escape_text(values: pa.StringArray) -> pa.StringArray:
    """Escape `values` for XML. Most need no replacement, which a scan of their bytes shows."""
    content = _join_bytes(values)
    for text, entity in _ENTITIES.items():
        if text.encode() in content:
            values = pc.replace_substring(values, text, entity)
    if b"_x" in content:  # Excel reads `_x0041_` as a character code
        values = pc.replace_substring_regex(values, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    codes = np.frombuffer(content, np.uint8)
    has_controls = codes.min(initial=0x20) < 0x20 and codes[codes < 0x20].tobytes().strip(b"\t\n\r")
    if has_controls or "\ufffe".encode() in content or "\uffff".encode() in content:
        values = pc.replace_substring_regex(values, _INVALID_CHARACTERS, " ")
    return values


def _concatenate(*parts: _Part) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "", null_handling="replace")
