"""Deciding whether two reports are duplicates of one article."""

from functools import partial

import streamlit as st

from evimart import Review, group_articles
from evimart.dashboard import runs, state, ui
from evimart.dashboard.decisions import save_decision, show_feedback
from evimart.dashboard.pair_queue import get_next_entry, get_pair, skip_pair
from evimart.results.queries import search
from evimart.results.views.articles import render_comparison
from evimart.results.views.formatting import pluralize
from evimart.results.views.search import describe_search

QUEUE = "duplicate_queue"
CHOICES = {
    "Duplicates": (Review.merge_duplicates, "y", "merges"),
    "Not duplicates": (Review.separate_duplicates, "n", "keeps apart"),
}

results = state.get_results()
decisions = search.fetch_decisions(results)
decisions = decisions[decisions.decision.isin(["duplicate", "not_duplicate"])]
decided = set(map(frozenset, zip(decisions.article_id_a, decisions.article_id_b, strict=True)))
pending_count = int((decisions.status == "awaits the next run").sum())
open_count = sum(
    frozenset(get_pair(entry)) not in decided for entry in results.get_rows(f"trials.{QUEUE}")
)
lead = f"{pluralize(open_count, 'possible duplicate')} left."
if pending_count:
    lead += f" {pluralize(pending_count, 'decision')} will apply at the next update."
ui.show_header(
    "Duplicates",
    lead,
    "Duplicates are records of one article. To separate merged ones, open a report's records on "
    "the Trials page.",
)
show_feedback()
run = runs.show_run("search")
if runs.has_succeeded(run) and not pending_count:
    ui.show_notice(describe_search(results), "good")
if pending_count and not runs.is_running(run) and st.button("Update the search now"):
    runs.start_run("search", partial(group_articles, out=state.get_output_directory()))

if entry := get_next_entry(results, QUEUE, decided):
    pair = get_pair(entry)
    with st.container(horizontal=True):
        for label, (action, shortcut, verb) in CHOICES.items():
            st.button(
                label,
                key=f"{label} {pair}",
                type="primary",
                shortcut=shortcut,
                on_click=save_decision,
                args=(action, *pair),
                kwargs={"message": f"The next update {verb} the two records."},
            )
        st.button("Skip", key=f"skip {pair}", shortcut="k", on_click=skip_pair, args=(QUEUE, pair))
    ui.show_note(entry.reason or "")
    article_a, article_b = (search.find_article(results, article_id) for article_id in pair)
    if article_a and article_b:
        st.html(render_comparison(article_a, article_b))
