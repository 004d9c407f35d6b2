"""One study of a search: its reports, links and closest articles, and the actions on them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from evimart import Results, Review
from evimart.dashboard import study_dialogs as dialogs
from evimart.dashboard import ui
from evimart.dashboard.decisions import SELECTED_ARTICLE, SELECTED_PAIR, save_decision
from evimart.dashboard.html_buttons import ButtonGroup
from evimart.results.queries import search
from evimart.results.rows import Row
from evimart.results.views.articles import (
    describe_pair,
    describe_study,
    format_title,
    render_citation,
)
from evimart.results.views.formatting import format_probability, pluralize
from evimart.results.views.html import MACROS

# The session keys of a comparison, which opens the Review page and then returns.
OPENS_REVIEW, RETURNS_TO_TRIALS = "opens review", "returns to trials"
_REPORTS_PER_PAGE, _MAX_LINKED_REPORTS = 8, 50


def show_study(results: Results, study: Row) -> None:
    facts = [describe_study(study), *study.registry_numbers]
    facts += ["Confirmed"] if study.is_confirmed else []
    facts += ["No main results paper found"] if study.has_main_results is False else []
    if study.is_platform_trial:
        facts.append("Platform trial: its reports may give different comparisons")
    ui.show_notice(" · ".join(facts), "good")
    with st.container(horizontal=True):
        join = "Join two studies", dialogs.show_join_dialog, results, study
        st.button("Join another study", on_click=dialogs.open_dialog, args=join)
        rename = "Rename the study", dialogs.show_rename_dialog, study
        st.button("Rename", on_click=dialogs.open_dialog, args=rename)
        if not study.is_confirmed:
            st.button(
                "Confirm",
                key=f"confirm {study.study_id}",
                help="The model then never moves these reports.",
                on_click=save_decision,
                args=(Review.confirm_study, study.study_id),
                kwargs={"message": f"Confirmed {describe_study(study)}."} | _get_position(),
            )
    views = {
        "Reports": lambda: _show_reports(results, study),
        "Why they are linked": lambda: _show_links(results, study),
        "Closest articles": lambda: _show_closest(results, study),
    }
    ui.show_tabs(views, "study view")


def _get_position() -> dict[str, Any]:
    return {"position": {SELECTED_ARTICLE: st.session_state.get(SELECTED_ARTICLE)}}


def _show_reports(results: Results, study: Row) -> None:
    rows = ui.choose_page(study.reports, _REPORTS_PER_PAGE, f"reports {study.study_id}")
    articles = search.fetch_reports(results, study, _REPORTS_PER_PAGE, rows.start)
    changes, buttons, parts = search.fetch_changes(results), ButtonGroup("study"), []
    for number, article in enumerate(articles, rows.start + 1):
        is_primary = article.article_id == study.primary_article_id
        badges = [f"Report {number}", *(["Primary"] if is_primary and study.reports > 1 else [])]
        if len(changes):
            kinds = changes.change[changes.article_id == article.article_id]
            badges += [kind.removesuffix("_report").capitalize() for kind in kinds]
        others = [a.article_id for a in articles if a is not article]
        sibling_id = next(iter(others), None) if is_primary else study.primary_article_id
        actions = [
            buttons.render_button(label, article.article_id, handler)
            for label, handler in _list_report_actions(results, study, article, sibling_id).items()
        ]
        parts += [render_citation(article, badges), MACROS.render_actions(actions)]
    buttons.show_html(*parts)


def _list_report_actions(
    results: Results, study: Row, article: Row, sibling_id: str | None
) -> dict[str, Callable[[], object]]:
    """Return the handlers by label. `sibling_id` is another report of the study, if any."""
    article_id, title = article.article_id, format_title(article)

    def remove_report() -> None:
        st.session_state[SELECTED_ARTICLE] = sibling_id
        save_decision(
            Review.remove_report,
            article_id,
            message=f"Took '{title}' out of {study.label}.",
            article_ids=[str(sibling_id), article_id],
            **_get_position(),
        )

    def set_primary() -> None:
        message = f"'{title}' is now the primary report of {study.label}."
        save_decision(Review.set_primary_report, article_id, message=message, **_get_position())

    move = "Move a report", dialogs.show_move_dialog, results, study, article, sibling_id
    records = "Records", dialogs.show_records_dialog, results, article
    actions = {
        "Take out": remove_report if sibling_id else None,
        "Move": partial(dialogs.open_dialog, *move),
        "Make primary": set_primary if article_id != study.primary_article_id else None,
        pluralize(article.records, "record"): partial(dialogs.open_dialog, *records),
    }
    return {label: handler for label, handler in actions.items() if handler}


def _show_links(results: Results, study: Row) -> None:
    articles = search.fetch_reports(results, study, _MAX_LINKED_REPORTS)
    numbers = {article.article_id: number for number, article in enumerate(articles, 1)}
    entries = {}
    for link in search.fetch_links(results, study):
        pair = link.article_id_a, link.article_id_b
        if all(article_id in numbers for article_id in pair):
            first, second = sorted(numbers[article_id] for article_id in pair)
            heading = f"Reports {first} and {second}: {link.basis}"
            heading += f" ({format_probability(link.probability)})" * (link.basis == "model")
            entries[pair] = MACROS.render_entry(heading, link.reason or "")
    _show_pairs(entries, "This report is linked to no other.")
    if study.reports > len(articles):
        ui.show_note(f"Only the links among the first {len(articles)} reports are listed.")


def _show_closest(results: Results, study: Row) -> None:
    articles = search.fetch_reports(results, study, _MAX_LINKED_REPORTS)
    titles = {a.article_id: f"{n}. {format_title(a)}" for n, a in enumerate(articles, 1)}
    article_id = st.selectbox("Closest to", titles, format_func=titles.__getitem__)
    entries = {}
    for other in search.fetch_closest_articles(results, article_id):
        location = "In this study" if other.cluster_id == study.cluster_id else "In another study"
        entries[article_id, other.neighbour_id] = MACROS.render_entry(
            other.title or "No title", f"{location}. {describe_pair(other)}"
        )
    _show_pairs(entries, "No other article is close to it.")


def _show_pairs(entries: dict[tuple[str, str], Markup], empty_note: str) -> None:
    """Show each pair's entry, with a button that opens the pair on the Review page."""

    def open_review(pair: tuple[str, str]) -> None:
        st.session_state.update({SELECTED_PAIR: pair, OPENS_REVIEW: True, RETURNS_TO_TRIALS: True})

    buttons = ButtonGroup("study")
    rows = [
        MACROS.render_row([entry, buttons.render_button("Compare", pair, open_review, pair)])
        for pair, entry in entries.items()
    ]
    if rows:
        buttons.show_html(*rows)
    else:
        ui.show_note(empty_note)
