"""The list of a search's studies, with its search box and filter."""

from collections.abc import Sequence

import streamlit as st

from evimart import Results
from evimart.dashboard import ui
from evimart.dashboard.decisions import SELECTED_ARTICLE
from evimart.dashboard.html_buttons import ButtonGroup
from evimart.results.queries.search import find_study
from evimart.results.queries.study_finder import count_studies, find_studies, list_filters
from evimart.results.rows import Row
from evimart.results.views.articles import render_study_list

_STUDIES_PER_PAGE, _LIST_HEIGHT = 50, 620


def show_study_list(results: Results) -> Row | None:
    """List the matching studies, and return the selected one, by default the first."""
    query, filter_name = _ask_query(results)
    if not (study_count := count_studies(results, query, filter_name)):
        ui.show_note("No study matches.")
        return _find_selected_study(results, [])
    container = st.container()
    rows = ui.choose_page(study_count, _STUDIES_PER_PAGE, f"studies {filter_name} {query}")
    studies = find_studies(results, query, _STUDIES_PER_PAGE, rows.start, filter_name)
    selected = _find_selected_study(results, studies)
    buttons = ButtonGroup("studies")
    actions = [
        buttons.add_action(f"study {study.study_id}", _select_article, study.primary_article_id)
        for study in studies
    ]
    # A new key scrolls the list back to its top.
    key = f"study_list_{hash((query, filter_name, rows.start))}"
    with container.container(height=_LIST_HEIGHT, border=False, key=key):
        buttons.show_html(render_study_list(studies, actions, selected))
    ui.show_note(f"Studies listed: {study_count:,}.")
    return selected


def _ask_query(results: Results) -> tuple[str, str]:
    """Return the search text and the name of the filter."""
    search_column, filter_column = st.columns([3, 2])
    query = search_column.text_input(
        "Find a trial",
        placeholder="Label, title, author, acronym, PMID, DOI...",
        label_visibility="collapsed",
        key="study query",
        on_change=_select_article,
        persist_state="session",
    )
    filter_name = filter_column.selectbox(
        "Show",
        list_filters(results),
        label_visibility="collapsed",
        key="study filter",
        on_change=_select_article,
        persist_state="session",
    )
    return query, filter_name


def _select_article(article_id: str | None = None) -> None:
    st.session_state[SELECTED_ARTICLE] = article_id


def _find_selected_study(results: Results, studies: Sequence[Row]) -> Row | None:
    article_id = st.session_state.get(SELECTED_ARTICLE)
    if article_id and (study := find_study(results, article_id)):
        return study
    if not studies:
        return None
    _select_article(studies[0].primary_article_id)
    return studies[0]
