"""The inputs of a study of claims, with the design editor."""

from pathlib import Path
from typing import Any, get_args

import streamlit as st

from evimart import open_results
from evimart.claims.data_checks import ClaimsCheck
from evimart.claims.extract import DESIGNS, list_built_in_files
from evimart.claims.layouts import LAYOUTS
from evimart.dashboard import ui
from evimart.dashboard.study_form.design import edit_design
from evimart.dashboard.study_form.fields import Fields
from evimart.dashboard.study_form.files import DESIGN_FILE, format_path, read_text
from evimart.results.queries.study import load_study
from evimart.results.views.cohort import build_attrition_figure, describe_look_ahead
from evimart.results.views.protocol import build_code_list_blocks

_SAVED_DESIGN = "the saved design"
_DEFAULT_DESIGN = "sglt2"  # the only one that uses every section
_MAX_LISTED_ENTRIES = 30


def ask_claims_study(directory: Path, saved: dict[str, Any]) -> tuple[dict[str, Any] | None, str]:
    """Show the inputs, and return the study's keys, if it has claims, and the design's text."""
    fields = Fields(saved if "claims" in saved else {}, "claims")
    with st.container(horizontal=True):
        text = fields.ask_text(
            "claims", "Claims directory, or DuckDB file", "A path on this machine"
        )
        fields.ask_choice("layout", "Layout", list(LAYOUTS), "plain")
        fields.ask_text("drug_map", "Drug map (optional)", "A table of code and drug")
    if text:
        path = (directory / Path(text.strip('"')).expanduser()).resolve()
        fields.keys["claims"] = format_path(path, directory)
        if path.is_dir():
            names = sorted(entry.name for entry in path.iterdir())[:_MAX_LISTED_ENTRIES]
            ui.show_note(f"It holds: {', '.join(names) or 'nothing'}.")

    ui.show_section("Design", "Day 0 is the index date. A blank input keeps its default.")
    designs = list_built_in_files(DESIGNS, ".yml")
    saved_design = str(fields.saved.get("design", ""))
    if (directory / saved_design).is_file():
        designs = {_SAVED_DESIGN: directory / saved_design} | designs
    names = list(designs)
    index = names.index(
        next(n for n in (_SAVED_DESIGN, saved_design, _DEFAULT_DESIGN) if n in names)
    )
    name = st.selectbox("Start from", names, index, key="design template", persist_state="session")
    template = read_text(designs[name])
    design = edit_design(template, f"design {name} {hash(template)}")
    fields.ask_subgroups(["sex", "age > 65"])
    fields.ask_skipped_checks(get_args(ClaimsCheck))
    # A design's own paths are relative to it, so an edited one is saved where it was.
    fields.keys["design"] = saved_design if name == _SAVED_DESIGN else DESIGN_FILE
    return fields.keys if text else None, design


def show_cohort_preview(preview_directory: Path) -> None:
    with open_results(preview_directory) as results:
        study = load_study(results)
        summary = study.summary
        ui.show_section("Patients matched", "As of the last count.")
        ui.show_notice(
            f"{summary.treated_label}: {summary.treated_patients:,}. "
            f"{summary.comparator_label}: {summary.comparator_patients:,}.",
            "good",
        )
        ui.show_notice(describe_look_ahead(study.attrition))
        ui.show_blocks([build_attrition_figure(study.attrition)])
        ui.show_blocks(build_code_list_blocks(results, has_counts=True))
