"""Writing a study file, checking it and running it."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from evimart import InputError, check_study, preview_cohort, run_study
from evimart.dashboard import runs, state, ui
from evimart.dashboard.study_form import files
from evimart.dashboard.study_form.claims import ask_claims_study, show_cohort_preview
from evimart.dashboard.study_form.fields import Fields
from evimart.dashboard.study_form.table import ask_table_study
from evimart.dashboard.study_form.yaml_edits import format_yaml
from evimart.io.settings import parse_settings
from evimart.paths import ensure_work_directory
from evimart.stats.options import Adjustment, DeathStrategy, Estimand, MeasureName

SOURCES = {"table": "A patient table", "claims": "Claims"}
# The form has an input for each of these only while it applies.
CONDITIONAL_KEYS = ("death", "time_unit", "horizon", "categorical")
# Each key has its label, its values, and what a blank means.
ANALYSIS_CHOICES = {
    "adjustment": ("Adjustment", Adjustment, "robust"),
    "estimand": ("Target population", Estimand, "Default"),
    "effect": ("Effect measure", MeasureName, "Default"),
    "death_strategy": ("Death", DeathStrategy, "composite"),
}

output_directory = state.get_output_directory()
study_path = output_directory / files.STUDY_FILE
saved = files.read_saved_keys(output_directory)


def ask_other_keys(keys: dict[str, Any], source: str) -> str:
    """Show the analysis inputs, and return the text of the whole study file."""
    is_saved_source = source in saved and (
        (output_directory / str(saved[source])).resolve()
        == (output_directory / keys[source]).resolve()
    )
    fields = Fields(saved if is_saved_source else {}, f"analysis {keys[source]}")
    ui.show_section("Analysis")
    with st.container(horizontal=True):
        fields.ask_text("name", "Name of the study (optional)")
        for key, (label, values, default) in ANALYSIS_CHOICES.items():
            fields.ask_choice(key, label, get_args(values), placeholder=default)
    keys = keys | fields.keys
    form_keys = {*keys, *(CONDITIONAL_KEYS if source == "table" else ())}
    other_keys = {k: v for k, v in fields.saved.items() if k not in form_keys}
    text = st.text_area(
        "Other keys of the study file, as YAML (optional)",
        format_yaml(other_keys),
        placeholder="analyses: [{name: matched, adjustment: matched}]",
        key=f"{fields.scope} other keys",
        persist_state="session",
    )
    keys |= parse_settings(text, "Other keys") if text.strip() else {}
    return files.format_study(output_directory, keys)


@st.cache_data(max_entries=4, ttl=60, show_spinner="Checking the study")
def check_draft(study_text: str, design_name: str | None, design_text: str) -> str:
    """Describe what the study would analyse. An invalid one raises InputError."""
    with files.write_draft(study_path, study_text) as draft:
        if design_name:
            with files.write_draft(output_directory / design_name, design_text) as design_draft:
                check_study(draft, design=design_draft)
            return "The design is valid, and the claims have the layout's tables."
        check = check_study(draft)
    return check.why_not_fitted or (
        f"No problem found. Treated: {check.treated_patients:,} patients. "
        f"Comparator: {check.comparator_patients:,}."
    )


def show_actions(study_text: str, design_name: str | None, design_text: str) -> None:
    def save_files() -> None:
        files.save_text(study_path, study_text)
        if design_name:
            files.save_text(output_directory / design_name, design_text)

    preview_directory = ensure_work_directory(output_directory) / "preview"
    buttons = st.container(horizontal=True)
    study_run = runs.show_run("study")
    preview_run = runs.show_run("preview") if design_name else None
    is_busy = runs.is_running(study_run) or runs.is_running(preview_run)
    if buttons.button("Save and run", type="primary", disabled=is_busy):
        save_files()
        runs.start_run("study", partial(run_study, study_path, output_directory))
    if design_name and buttons.button("Save and count patients", disabled=is_busy):
        save_files()
        runs.start_run("preview", partial(preview_cohort, study_path, preview_directory))
    buttons.download_button("Download the study file", study_text, files.STUDY_FILE)
    if runs.has_succeeded(study_run) and "responders/verdict.py" in st.session_state["scripts"]:
        st.page_link("responders/verdict.py", label="See the verdict", icon=":material/insights:")
    if runs.has_succeeded(preview_run):
        show_cohort_preview(preview_directory)


ui.show_header(
    "New study",
    "Describe the study. It is checked as you go, and saved as study.yml when you run it.",
    "Data stays on this machine. What a run replaces is kept in previous-results.",
)
order = ["claims", "table"] if "claims" in saved else ["table", "claims"]
labels = {SOURCES[source]: source for source in order}
source = labels[ui.choose_option("Source", list(labels), "study source")]
if source == "claims":
    keys, design_text = ask_claims_study(output_directory, saved)
else:
    keys, design_text = ask_table_study(output_directory, saved), ""
if keys:
    try:
        study_text = ask_other_keys(keys, source)
        ui.show_section("Check and run")
        ui.show_notice(check_draft(study_text, keys.get("design"), design_text), "good")
    except InputError as error:
        ui.show_notice(str(error), "bad")
    else:
        show_actions(study_text, keys.get("design"), design_text)
