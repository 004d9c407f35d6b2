"""Finding a study, and correcting its reports."""

import streamlit as st

from evimart.dashboard import state, ui
from evimart.dashboard.decisions import show_feedback
from evimart.dashboard.study_dialogs import show_open_dialog
from evimart.dashboard.study_list import show_study_list
from evimart.dashboard.study_panel import OPENS_REVIEW, show_study
from evimart.results.views.search import describe_search

if st.session_state.pop(OPENS_REVIEW, False):
    st.switch_page("trials/review.py")

results = state.get_results()
ui.show_header(
    "Trials",
    describe_search(results),
    "Click a study to see and correct it. The Review page asks about the uncertain links.",
)
show_feedback()
left, right = st.columns([5, 6], gap="medium")
with left:
    study = show_study_list(results)
if study:
    with right:
        show_study(results, study)
show_open_dialog()
