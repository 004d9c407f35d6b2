"""The first page of a directory with no results."""

import streamlit as st

from evimart.dashboard import state, ui

ui.show_header(
    "No results yet",
    "Run a study or a search, and its results will appear here.",
    f"Files and results are kept in {state.get_output_directory()}.",
)
ui.show_section("Who benefits more", "Upload a patient table, or choose a claims directory.")
st.page_link("responders/new_study.py", label="Start a study", icon=":material/upload:")

ui.show_section("Which articles report the same trial", "Upload the exports of your search.")
st.page_link("trials/search.py", label="Start a search", icon=":material/upload:")
