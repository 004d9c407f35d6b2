"""Deciding whether two articles report one trial."""

import streamlit as st

from evimart import Review
from evimart.dashboard import state, ui
from evimart.dashboard.decisions import SELECTED_PAIR, save_decision, show_feedback
from evimart.dashboard.pair_queue import Pair, get_next_entry, get_pair, skip_pair
from evimart.dashboard.study_dialogs import show_study_previews
from evimart.dashboard.study_panel import RETURNS_TO_TRIALS
from evimart.results.queries import search
from evimart.results.rows import Row
from evimart.results.views.articles import describe_pair, render_comparison
from evimart.results.views.formatting import pluralize

QUEUE = "review_queue"
LABELS = {"same": "Same trial", "different": "Different trials", "duplicate": "Duplicates"}
ACTIONS = {
    "same": Review.join_studies,
    "different": Review.separate_reports,
    "duplicate": Review.merge_duplicates,
}
MESSAGES = {
    "same": "Saved as the same trial.",
    "different": "Saved as different trials.",
    "duplicate": "Saved as duplicates, which the next update merges.",
}


def decide_pair(pair: Pair, decision: str) -> None:
    is_duplicate = decision == "duplicate"
    save_decision(
        ACTIONS[decision],
        *(*pair, st.session_state.get(f"note {pair}", "")),
        message=MESSAGES[decision],
        article_ids=() if is_duplicate else pair,
        position={SELECTED_PAIR: pair},
        # Duplicates stay in the queue until the next update, so they go to its end.
        on_success=lambda: (
            postpone_pair(pair) if is_duplicate else st.session_state.pop(SELECTED_PAIR, None)
        ),
    )


def postpone_pair(pair: Pair) -> None:
    st.session_state.pop(SELECTED_PAIR, None)
    skip_pair(QUEUE, pair)


def show_buttons(pair: Pair) -> None:
    # The keys name the pair, so that a double click can't decide the next one unseen.
    with st.container(horizontal=True, vertical_alignment="center"):
        for decision, label in LABELS.items():
            is_main = decision != "duplicate"
            st.button(
                label,
                key=f"{decision} {pair}",
                type="primary" if is_main else "secondary",
                shortcut=decision[0] if is_main else None,
                on_click=decide_pair,
                args=(pair, decision),
            )
        st.button("Skip", key=f"skip {pair}", shortcut="k", on_click=postpone_pair, args=(pair,))
        st.text_input(
            "Note", key=f"note {pair}", placeholder="Note (optional)", label_visibility="collapsed"
        )


def show_pair(pair: Pair, a: Row, b: Row, pair_score: Row | None) -> None:
    show_buttons(pair)
    matches = filter(None, (search.find_study(results, article_id) for article_id in pair))
    studies = list({study.study_id: study for study in matches}.values())
    is_grouped = len(studies) == 1
    facts = ["Now in one study." if is_grouped else "Now in different studies."]
    ui.show_note(" ".join(facts + ([describe_pair(pair_score)] if pair_score else [])))
    st.html(render_comparison(a, b))
    ui.show_section("Their study" if is_grouped else "The studies that Same trial would join")
    show_study_previews(results, studies)


if st.session_state.get(RETURNS_TO_TRIALS) and SELECTED_PAIR not in st.session_state:
    del st.session_state[RETURNS_TO_TRIALS]
    st.switch_page("trials/groups.py")

results = state.get_results()
ui.show_header(
    "Review",
    f"{pluralize(results.count_rows(f'trials.{QUEUE}'), 'uncertain pair')} left; "
    f"{pluralize(results.count_rows('trials.decisions'), 'decision')} made.",
    "The most useful questions come first. What the two articles share is highlighted.",
)
show_feedback()
if pair := st.session_state.get(SELECTED_PAIR):
    entry = search.find_pair(results, pair)
elif entry := get_next_entry(results, QUEUE, set()):
    pair = get_pair(entry)
if pair:
    article_a, article_b = (search.find_article(results, article_id) for article_id in pair)
    if not (article_a and article_b):  # a new search has replaced them
        del st.session_state[SELECTED_PAIR]
        st.rerun()
    show_pair(pair, article_a, article_b, entry)
