"""The directory's results, opened once for each version of the file."""

import threading
from contextlib import suppress
from pathlib import Path

import streamlit as st

from evimart import InputError, Results, open_results
from evimart.paths import get_results_path
from evimart.results.snapshot import FileVersion, get_file_version
from evimart.trials.review.decisions_file import get_decisions_path
lazy from evimart.results.queries.search import get_citations
lazy from evimart.results.queries.study_finder import get_text_index


def get_output_directory() -> Path:
    return Path(st.secrets["evimart"]["output_directory"])


def get_version() -> tuple[FileVersion, FileVersion]:
    """Return a value that changes when a run publishes or a decision is saved."""
    directory = get_output_directory()
    return get_file_version(get_results_path(directory)), get_file_version(
        get_decisions_path(directory)
    )


def has_results() -> bool:
    return get_results_path(get_output_directory()).exists()


def get_results() -> Results:
    """Return the current results. A page that is running keeps the snapshot that it began with."""
    return open_cached_results(get_output_directory())


def open_cached_results(output_directory: Path) -> Results:
    return _open_results(output_directory, get_file_version(get_results_path(output_directory)))


@st.cache_resource(max_entries=1, show_spinner=False)
def _open_results(output_directory: Path, version: FileVersion) -> Results:
    results = open_results(output_directory)
    if results.has_job("trials"):
        threading.Thread(target=_prepare_search, args=[results]).start()
    return results


def _prepare_search(results: Results) -> None:
    """Load what the pages of a search need, in the order in which they need it."""
    with suppress(InputError):  # that page will show it
        get_citations(results)
        with results.lock_search() as search:
            load_index = search.load_index
        load_index()  # without the lock, which would block the pages
        with results.lock_search() as search:
            search.prepare_regrouping()
        results.count_rows("trials.review_queue")
        get_text_index(results)
