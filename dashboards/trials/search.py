"""Starting or updating a search: uploading and removing exports, or querying PubMed."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from evimart import group_articles
from evimart.dashboard import runs, state, ui
from evimart.dashboard.uploads import save_upload
from evimart.results.views.formatting import pluralize
from evimart.results.views.search import describe_incremental_update, describe_search

ONLY_TRIALS_PROBABILITY = 0.5

output_directory = state.get_output_directory()
results = state.get_results() if state.has_results() else None
has_search = bool(results and results.has_job("trials") and not results.is_simulated("trials"))
settings = results.get_settings("trials") if results and has_search else {}
incremental_note = describe_incremental_update(results) if results and has_search else ""


def list_current_files() -> dict[Path, str]:
    """Return the files of the current search, with their labels. An archive counts as one."""
    record_counts = Counter[Path]()
    for source in results.get_rows("trials.sources") if results and has_search else []:
        path = (output_directory / source.file).resolve()
        if source.why_skipped is None:
            record_counts[next(filter(Path.is_file, path.parents), path)] += source.records
    return {
        path: f"{'PubMed query' if is_download(path) else path.name} ({pluralize(count, 'record')})"
        for path, count in sorted(record_counts.items())
    }


def is_download(path: Path) -> bool:
    return ".evimart" in path.parts


def ask_kept_files(labels: dict[Path, str]) -> list[Path]:
    return [
        path
        for path, label in labels.items()
        if st.checkbox(ui.escape_markdown(label), True, key=f"keep {path}")
    ]


def build_source_keys(kept: list[Path], added: list[Path], query: str) -> dict[str, Any]:
    """Build the arguments of `group_articles` that say what to read."""
    if has_search and not query and kept == list(list_current_files()):
        return {"add_files": added}  # the search keeps its directories and its query
    if not query and settings.get("query") and any(map(is_download, kept)):
        # Of several downloads, the last is that of the current query.
        download = max(filter(is_download, kept), key=lambda path: path.stat().st_mtime)
        kept, query = [path for path in kept if path != download], str(settings["query"])
    return {"paths": list(dict.fromkeys([*kept, *added])), "query": query}


def show_form() -> None:
    with st.form("search"):
        uploads = st.file_uploader(
            "Add exports: RIS, MEDLINE (nbib), XML, BibTeX, CSV, zip and others",
            accept_multiple_files=True,
        )
        current_files = list_current_files()
        ui.show_note("Untick a file to remove it from the search." if current_files else "")
        kept = ask_kept_files(current_files)
        left, right = st.columns([2, 1])
        query = left.text_input("Add a PubMed query", placeholder="levetiracetam AND epilepsy")
        email = right.text_input("Your e-mail, which PubMed asks for (optional)")
        screening_uploads = st.file_uploader(
            "Add screening decisions, from Covidence, Rayyan, ASReview or a spreadsheet (optional)",
            accept_multiple_files=True,
        )
        screening_paths = map(Path, json.loads(settings.get("screening") or "[]"))
        screening = ask_kept_files({path: path.name for path in screening_paths})
        threshold = float(settings.get("min_trial_probability") or 0)
        is_trials_only = st.checkbox(
            "Set aside articles that probably report no trial", threshold > 0
        )
        ui.show_note(incremental_note)
        is_full_run = incremental_note and st.checkbox("Do a full run, as for publication")
        if not st.form_submit_button("Group by trial", type="primary"):
            return
    if not (uploads or kept or query.strip()):
        ui.show_notice("Choose at least one file, or type a query.", "bad")
        return
    new_paths: list[Path] = []

    def save_uploads(files: list[Any]) -> list[Path]:
        saved = [save_upload(output_directory, file.name, file.getvalue()) for file in files]
        new_paths.extend(path for path, is_new in saved if is_new)
        return [path for path, _ in saved]

    def remove_new_uploads() -> None:
        for path in new_paths:
            path.unlink(missing_ok=True)

    job = partial(
        group_articles,
        out=output_directory,
        email=email.strip(),
        incremental=False if is_full_run else None,
        screening=list(dict.fromkeys(screening + save_uploads(screening_uploads))),
        min_trial_probability=(threshold or ONLY_TRIALS_PROBABILITY) if is_trials_only else 0,
        **build_source_keys(kept, save_uploads(uploads), query.strip()),
    )
    runs.start_run("search", job, remove_new_uploads)


ui.show_header(
    "Search",
    "Upload your exports, or type a query, to group the articles by trial.",
    "Files stay on this machine; only a query goes to PubMed. Your decisions are kept and applied.",
)
run = runs.show_run("search")
if runs.has_succeeded(run) and results and has_search:
    ui.show_notice(describe_search(results), "good")
    if "trials/groups.py" in st.session_state["scripts"]:  # from the next rerun, if not yet
        st.page_link("trials/groups.py", label="See the trials", icon=":material/list:")
if not runs.is_running(run):
    show_form()
