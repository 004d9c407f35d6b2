"""The dialogs of the Trials page: joining, moving, renaming, and a report's records."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st
from markupsafe import Markup

from evimart import Results, Review
from evimart.dashboard import ui
from evimart.dashboard.decisions import SELECTED_ARTICLE, save_decision
from evimart.results.queries import search
from evimart.results.queries.study_finder import find_studies
from evimart.results.rows import Row
from evimart.results.views.articles import describe_study, format_source, format_title
from evimart.results.views.blocks import Text
from evimart.results.views.html import MACROS, render_block
from evimart.trials.review.actions import MAX_LABEL_LENGTH

_DIALOG = "dialog"
_MAX_CANDIDATES, _MAX_PREVIEW_REPORTS = 50, 8


def open_dialog(title: str, show: Callable[..., None], *arguments: Any) -> None:
    st.session_state[_DIALOG] = title, partial(show, *arguments)


def close_dialog() -> None:
    st.session_state.pop(_DIALOG, None)


def show_open_dialog() -> None:
    if dialog := st.session_state.get(_DIALOG):
        title, show = dialog
        st.dialog(title, width="large", on_dismiss=close_dialog)(lambda: show())()


def _submit_decision(action: Callable[..., Any], *arguments: Any, **options: Any) -> None:
    position = {SELECTED_ARTICLE: st.session_state.get(SELECTED_ARTICLE)}
    save_decision(action, *arguments, position=position, **options)
    close_dialog()
    st.rerun()


def show_study_previews(results: Results, studies: Iterable[Row]) -> None:
    """Show one or two studies side by side, each with its first reports."""
    st.html(MACROS.render_columns([_render_preview(results, study) for study in studies]))


def _render_preview(results: Results, study: Row) -> Markup:
    heading = Text(" · ".join([describe_study(study), *study.registry_numbers]), "good")
    articles = search.fetch_reports(results, study, _MAX_PREVIEW_REPORTS)
    parts = [render_block(heading)] + [
        MACROS.render_entry(format_title(a), " · ".join([*a.authors[:1], format_source(a)]))
        for a in articles
    ]
    if study.reports > len(articles):
        parts.append(render_block(Text(f"And {study.reports - len(articles):,} more.")))
    return Markup().join(parts)


def _choose_other_study(results: Results, study: Row) -> Row | None:
    """Show a search for another study, and then both studies."""
    query = st.text_input("Find the other study", placeholder="Label, title, author or number")
    if not query.strip():
        return None
    matches = find_studies(results, query, _MAX_CANDIDATES)
    candidates = {row.study_id: row for row in matches if row.study_id != study.study_id}
    if not candidates:
        ui.show_note("No other study matches.")
        return None
    labels = {id_: f"{describe_study(row)}: {row.title}" for id_, row in candidates.items()}
    other = candidates[st.selectbox("Study", labels, format_func=labels.__getitem__)]
    show_study_previews(results, [study, other])
    return other


def show_join_dialog(results: Results, study: Row) -> None:
    other = _choose_other_study(results, study)
    if other and st.button("Join these studies", type="primary"):
        ids = study.primary_article_id, other.primary_article_id
        message = f"Joined {study.label} and {other.label}."
        _submit_decision(Review.join_studies, *ids, message=message, article_ids=ids)


def show_move_dialog(results: Results, study: Row, article: Row, sibling_id: str | None) -> None:
    """Move `article`. The page then stays on the study of `sibling_id`, if there is one."""
    st.html(MACROS.render_entry(format_title(article), format_source(article)))
    other = _choose_other_study(results, study)
    if other and st.button("Move the report there", type="primary"):
        st.session_state[SELECTED_ARTICLE] = sibling_id or article.article_id
        _submit_decision(
            Review.move_report,
            article.article_id,
            other.study_id,
            message=f"Moved '{format_title(article)}' from {study.label} to {other.label}.",
            article_ids=list(filter(None, [sibling_id, article.article_id])),
        )


def show_rename_dialog(study: Row) -> None:
    with st.form("rename", border=False):
        label = st.text_input("Label", study.label, max_chars=MAX_LABEL_LENGTH)
        if st.form_submit_button("Save the label", type="primary"):
            message = f"Renamed {study.label} to {label}."
            _submit_decision(Review.rename_study, study.study_id, label, message=message)


def show_records_dialog(results: Results, article: Row) -> None:
    ui.show_note("These records were merged as duplicates. A change applies at the next update.")
    records = search.fetch_records(results, article.article_id)
    for record in records:
        left, right = st.columns([5, 1], vertical_alignment="center")
        details = [
            f"{PureWindowsPath(record.file).name}, record {record.position:,}",
            *record.get("authors", [])[:1],
            format_source(record),
            record.pmid and f"PMID {record.pmid}",
            record.doi,
            record.matched_by and f"Matched by {record.matched_by}",
        ]
        left.html(
            MACROS.render_entry(record.title or "No title", " · ".join(filter(None, details)))
        )
        key = record.get("record_key")
        others = [other.get("record_key") for other in records if other.get("record_key") != key]
        if others and right.button("Not a duplicate", key=f"separate {record.record_id}"):
            message = (
                f"The next update separates the record '{format_title(record)}' from its report."
            )
            _submit_decision(_separate_record, key, dict.fromkeys(others), message=message)


def _separate_record(review: Review, key: str, other_keys: Iterable[str]) -> list[str]:
    """Separate a record from each of the others, or one of those could leave in its place."""
    return [review.separate_duplicates(key, other) for other in other_keys]
