"""Rendering in Streamlit. Users' text never reaches its Markdown unescaped."""

import re
from collections.abc import Callable, Iterable, Mapping
from math import ceil
from typing import Any

import streamlit as st
lazy import pandas as pd

from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Columns, Figure, Heading, Table, Text, drop_empty
from evimart.results.views.html import render_block
lazy from evimart.results.charts.style import Chart, build_spec

_ROW_HEIGHT, _HEADER_HEIGHT = 35, 38


def show_header(title: str, lead: str, note: str = "") -> None:
    st.title(title, anchor=False)
    st.html(render_block(Text(lead, "lead")) + render_block(Text(note)))


def show_section(title: str, note: str = "") -> None:
    show_blocks([Heading(title), Text(note)])


def show_note(text: str) -> None:
    show_blocks([Text(text)])


def show_notice(text: str, tone: str = "warn") -> None:
    show_blocks([Text(text, tone)])


def show_table(rows: list[dict[str, str]], text_columns: int = 1) -> None:
    show_blocks([Table(rows, text_columns)])


def show_blocks(blocks: Iterable[Block]) -> None:
    for block in drop_empty(list(blocks)):
        match block:
            case Heading(text):
                st.header(escape_markdown(text), anchor=False)
            case Figure(chart=chart):
                show_chart(chart)
            case Columns(columns):
                for container, column in zip(st.columns(2, gap="large"), columns, strict=False):
                    with container:
                        show_blocks(column)
            case _:
                st.html(render_block(block))


def show_chart(chart: Chart) -> None:
    spec = build_spec(chart)
    st.vega_lite_chart(spec=spec, theme=None, width="content" if "width" in spec else "stretch")


def show_grid(frame: pd.DataFrame, max_rows: int = 14, **options: Any) -> Any:
    """Show a table that scrolls and sorts. `options` go to `st.dataframe`."""
    height = min(len(frame), max_rows) * _ROW_HEIGHT + _HEADER_HEIGHT
    return st.dataframe(frame, hide_index=True, height=height, placeholder="", **options)


def show_tabs(views: Mapping[str, Callable[[], object]], key: str) -> None:
    """Show the chosen one of `views`. Unlike `st.tabs`, the choice outlives the page."""
    choice = choose_option("View", list(views), key)
    views[choice]()


def choose_option(label: str, options: list[str], key: str) -> str:
    """Show a segmented control whose value is kept for the session."""
    return st.segmented_control(
        label,
        options,
        default=options[0],
        format_func=escape_markdown,
        key=key,
        required=True,
        label_visibility="collapsed",
        persist_state="session",
    )


def choose_page(row_count: int, page_size: int, key: str) -> slice:
    """Show the page numbers of a list that needs them, and return the chosen page's rows."""
    page_count, page = ceil(row_count / page_size), 1
    if page_count > 1:
        page = min(st.pagination(page_count, key=key, persist_state="session"), page_count)
    return slice((page - 1) * page_size, page * page_size)


def stop_unless_fitted(title: str, summary: Row) -> None:
    if not summary.is_fitted:
        show_header(title, summary.why_not_fitted, "The Cohort page shows the attrition.")
        st.stop()


def escape_markdown(text: str) -> str:
    """Escape a widget's label. The word joiner stops links and emoji, which ignore backslashes."""
    punctuation = r"(?!\b-\b)([!-/:-@\[-`{-~])"  # but a hyphen inside a word
    return re.sub(punctuation, "\\\\\\1\N{WORD JOINER}", " ".join(text.split()))
