"""What the last update added, removed or moved."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.results.queries.search import fetch_changes
from evimart.results.queries.study_finder import filter_by_text
from evimart.results.views.blocks import Card, Cards

LABELS = {
    "new_report": "New reports",
    "new_study": "New studies",
    "moved_report": "Moved reports",
    "merge": "Merges",
    "split": "Splits",
    "removed_report": "Removed reports",
    "removed_study": "Removed studies",
}
HEADINGS = {"label": "Study", "previous_label": "Previous study", "title": "Title"}

changes = fetch_changes(state.get_results())
if changes.empty:
    ui.show_header("Changes", "The last run changed nothing, or was the first.")
    st.stop()

ui.show_header(
    "Changes",
    "What the last update did, against the run before it.",
    "The Trials page can list only the studies that changed.",
)
counts = changes.change.value_counts()
kinds = {label: kind for kind, label in LABELS.items() if kind in counts}
ui.show_blocks([Cards([Card(label, f"{counts[kind]:,}") for label, kind in kinds.items()])])
kind = kinds[ui.choose_option("Change", list(kinds), "change kind")]
query = st.text_input("Find a change", key="change query", persist_state="session")
shown = filter_by_text(changes[changes.change == kind], list(HEADINGS), query)
table = shown[list(HEADINGS)].dropna(axis=1, how="all").rename(columns=HEADINGS)
ui.show_grid(table, column_config={"Study": {"width": 170}, "Previous study": {"width": 170}})
