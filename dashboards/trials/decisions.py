"""Searching and undoing decisions."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.dashboard.decisions import show_feedback, undo_decisions
from evimart.dashboard.html_buttons import ButtonGroup
from evimart.results.queries.search import fetch_decisions
from evimart.results.queries.study_finder import filter_by_text
from evimart.results.views.formatting import pluralize
from evimart.results.views.html import MACROS

DECISIONS_PER_PAGE = 15
LABELS = {
    "same": "Same trial",
    "different": "Different trials",
    "not_in_study": "Taken out",
    "move": "Moved",
    "primary": "Primary report",
    "name": "Renamed",
    "confirm": "Confirmed",
    "duplicate": "Duplicates",
    "not_duplicate": "Not duplicates",
}
SEARCHED_COLUMNS = [
    *("action", "status", "note", "label", "decided_at"),
    *("title_a", "title_b", "article_id_a", "article_id_b"),
]

decisions = fetch_decisions(state.get_results())
decisions["action"] = decisions.decision.replace(LABELS)
ui.show_header(
    "Decisions",
    f"{pluralize(len(decisions), 'decision')}, the latest first.",
    "They are kept in decisions.csv, and every update applies them.",
)
show_feedback()
query = st.text_input(
    "Find a decision",
    placeholder="Title, note, label, id or date",
    key="decision query",
    persist_state="session",
)
matches = filter_by_text(decisions, SEARCHED_COLUMNS, query)
rows = ui.choose_page(len(matches), DECISIONS_PER_PAGE, f"decisions {query}")
buttons, parts = ButtonGroup("decisions"), []
for row in matches.iloc[rows].astype("string").fillna("").itertuples():
    title = row.title_a or row.article_id_a
    details = [row.title_b or row.article_id_b, row.label and f"Label: {row.label}"]
    details += [row.note and f"Note: {row.note}", row.status * (row.status != "applied")]
    message = f"{row.action}, for '{title}'."
    cells = [
        MACROS.render_entry(row.action, row.decided_at[:10]),
        MACROS.render_entry(title, " · ".join(filter(None, details))),
        buttons.render_button("Undo", row.decision_id, undo_decisions, [row.decision_id], message),
    ]
    parts.append(MACROS.render_row(cells))
if parts:
    buttons.show_html(*parts)
elif len(decisions):
    ui.show_note("No decision matches.")
