"""A report as a Word document, with editable tables."""

import io
from collections.abc import Sequence
from typing import Any

import docx
import vl_convert
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt

from evimart.results.report.document import Document, remove_control_characters
from evimart.results.views.blocks import (
    Block,
    Cards,
    Columns,
    Figure,
    Heading,
    Table,
    Text,
    drop_empty,
)

_TEXT_WIDTH, _MAX_FIGURE_HEIGHT = Inches(6.9), Inches(8.5)
_PNG_SCALE = 2


def render_word(document: Document) -> bytes:
    word = docx.Document()
    title = remove_control_characters(document.title)
    word.core_properties.title, word.core_properties.author = title[:255], "evimart"
    word.core_properties.comments = ""
    [section] = word.sections
    section.left_margin = section.right_margin = Inches(0.8)
    word.styles["Normal"].font.name, word.styles["Normal"].font.size = "Calibri", Pt(10)
    word.add_heading(title, 0)
    _add_blocks(word, document, document.blocks, _TEXT_WIDTH)
    word.save(file := io.BytesIO())
    return file.getvalue()


def _add_blocks(word: Any, document: Document, blocks: Sequence[Block], width: int) -> None:
    for block in drop_empty(blocks):
        match block:
            case Heading(text):
                word.add_heading(remove_control_characters(text), 1)
            case Text(text, style):
                run = word.add_paragraph().add_run(remove_control_characters(text))
                run.bold, run.italic = style in ("lead", "warn", "bad"), style == "note"
            case Table():
                _add_table(word, block)
            case Cards(cards):
                for card in cards:
                    parts = [f"{card.label}: {card.value}", card.detail.rstrip("."), *card.bullets]
                    text = ". ".join(filter(None, parts)) + "."
                    word.add_paragraph(remove_control_characters(text), style="List Bullet")
            case Figure(name, description):
                _add_figure(word, document.svg_by_name[name], width)
                word.add_paragraph(f"{description}.", style="Caption")
            case Columns(columns):
                for column in columns:
                    _add_blocks(word, document, column, width * 3 // 5)


def _add_figure(word: Any, svg: str, width: int) -> None:
    png = io.BytesIO(vl_convert.svg_to_png(svg, scale=_PNG_SCALE))
    picture = word.add_picture(png, width=width)
    if picture.height > _MAX_FIGURE_HEIGHT:
        picture.width = width * _MAX_FIGURE_HEIGHT // picture.height
        picture.height = _MAX_FIGURE_HEIGHT
    word.paragraphs[-1].paragraph_format.keep_with_next = True


def _add_table(word: Any, block: Table) -> None:
    lines = [list(block.rows[0]), *(list(row.values()) for row in block.rows)]
    # Column widths follow the longest cell, within bounds that keep every column legible.
    lengths = [min(max(10, *map(len, column[1:])), 45) for column in zip(*lines, strict=True)]
    table = word.add_table(0, len(lengths), style="Light List")
    table.autofit = False
    for column, length in zip(table.columns, lengths, strict=True):
        column.width = _TEXT_WIDTH * length // sum(lengths)
    for row_index, line in enumerate(lines):
        for index, (cell, text) in enumerate(zip(table.add_row().cells, line, strict=True)):
            [paragraph] = cell.paragraphs
            run = paragraph.add_run(remove_control_characters(text))
            run.font.size, run.bold = Pt(8), row_index == 0
            if index >= block.text_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    word.add_paragraph()
