"""A report as one self-contained HTML file."""

from base64 import b64encode
from collections.abc import Sequence

from markupsafe import Markup

from evimart.results.report.document import Document
from evimart.results.views.blocks import Block, Columns, Figure, drop_empty
from evimart.results.views.html import MACROS, STYLE, TEMPLATES, render_block


def render_html(document: Document) -> bytes:
    body = _render_blocks(document, document.blocks)
    page = TEMPLATES.get_template("report.html")
    return page.render(style=STYLE, title=document.title, body=body).encode()


def _render_blocks(document: Document, blocks: Sequence[Block]) -> Markup:
    parts = []
    for block in drop_empty(blocks):
        if isinstance(block, Figure):
            # As an image, an SVG runs no script and its ids can't clash with another's.
            data = b64encode(document.svg_by_name[block.name].encode()).decode()
            source = f"data:image/svg+xml;base64,{data}"
            parts.append(MACROS.render_figure(source, block.description))
        elif isinstance(block, Columns):
            columns = [_render_blocks(document, column) for column in block.columns]
            parts.append(MACROS.render_columns(columns))
        else:
            parts.append(render_block(block))
    return Markup("\n").join(parts)
