"""The frame of every page: navigation, and the notice of simulated data."""

from pathlib import Path

import streamlit as st

from evimart import InputError, Results
from evimart.dashboard import html_buttons, state, ui
from evimart.results.views.formatting import SIMULATED_NOTICES
from evimart.results.views.html import STYLE

STYLE_PATH = Path(__file__).with_name("style.css")
POLL_SECONDS = 3

# Each page's script, with its title and the table that it needs, if any.
SECTIONS: dict[str, dict[str, tuple[str, str | None]]] = {
    "Who benefits more": {
        "responders/verdict.py": ("Verdict", "responders.summary"),
        "responders/cohort.py": ("Cohort", "responders.summary"),
        "responders/outcomes.py": ("Outcomes", "responders.estimates"),
        "responders/timeline.py": ("One patient", "responders.patient_timeline"),
        "responders/diagnostics.py": ("Diagnostics", "responders.summary"),
        "responders/scores.py": ("Scores", "responders.summary"),
        "responders/calculator.py": ("Calculator", "responders.summary"),
        "responders/new_study.py": ("New study", None),
    },
    "Same trial": {
        "trials/groups.py": ("Trials", "trials.articles"),
        "trials/review.py": ("Review", "trials.articles"),
        "trials/duplicates.py": ("Duplicates", "trials.duplicate_queue"),
        "trials/decisions.py": ("Decisions", "trials.articles"),
        "trials/changes.py": ("Changes", "trials.changes"),
        "trials/prisma.py": ("PRISMA", "trials.articles"),
        "trials/model.py": ("Model", "trials.articles"),
        "trials/search.py": ("Search", None),
    },
}


def build_menu(results: Results | None) -> dict[str, dict[str, str]]:
    """Return each section of the sidebar, with its pages' titles by script."""
    tables = [None, *(results.list_tables() if results else [])]
    menu = {
        section: {script: title for script, (title, table) in pages.items() if table in tables}
        for section, pages in SECTIONS.items()
    }
    if not results:
        return {"": {"start.py": "Start"}} | menu
    return menu | {"Share": {"export.py": "Export"}}


@st.fragment(run_every=POLL_SECONDS)
def rerun_on_change(shown_version: object) -> None:
    if state.get_version() != shown_version:
        st.rerun()


def show_page() -> None:
    with st.sidebar:
        ui.show_note(f"Directory: {state.get_output_directory().name}")
        rerun_on_change(state.get_version())
        html_buttons.mount_click_listener()
    results = state.get_results() if state.has_results() else None
    menu = {section: pages for section, pages in build_menu(results).items() if pages}
    scripts = {title: script for pages in menu.values() for script, title in pages.items()}
    # The first page that shows results is the default; a form is not.
    default = next(s for s in scripts.values() if s != "responders/new_study.py")
    page = st.navigation(
        {
            section: [st.Page(s, title=title, default=s == default) for s, title in pages.items()]
            for section, pages in menu.items()
        },
        expanded=True,
    )
    st.session_state["scripts"] = list(scripts.values())
    page_job = scripts[page.title].partition("/")[0]
    for job in [page_job] if page_job in SIMULATED_NOTICES else SIMULATED_NOTICES:
        if results and results.is_simulated(job):
            ui.show_notice(SIMULATED_NOTICES[job])
    page.run()


st.set_page_config(page_title="evimart", layout="wide", initial_sidebar_state=220)
st.html(f"<style>{STYLE}{STYLE_PATH.read_text('utf-8')}</style>")
try:
    show_page()
except InputError as error:
    ui.show_notice(str(error), "bad")
