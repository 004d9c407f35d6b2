"""The design editor. Each section has inputs for some keys of docs/designs.md."""

import copy
import re
from functools import partial
from typing import Any, get_args

import streamlit as st

from evimart import InputError
from evimart.claims.design import Index
from evimart.claims.follow_up import FollowUp
from evimart.claims.variables import Family, Variables
from evimart.dashboard import ui
from evimart.dashboard.study_form.design_node import DesignNode
from evimart.dashboard.study_form.yaml_edits import update_yaml
from evimart.io.settings import parse_settings

_FILE_SECTION = "Design file"
_CODE_SYSTEMS = {
    "icd9": ("ICD-9", "427.31"),
    "icd10": ("ICD-10", "I48 K92.0-K92.2"),
    "procedures": ("Procedure codes", ""),
    "drugs": ("Drug names", ""),
    "omop": ("OMOP concepts", ""),
}
_CLAIMS = ("prescriptions", "diagnoses", "procedures", "hospitalizations", "visits")
_EVENT_KINDS = {
    "diagnosis": "Diagnosis",
    "hospitalization": "Hospital admission",
    "procedure": "Procedure",
    "drug": "Drug fill",
    "death": "Death",
    "regimen_change": "Change of regimen",
}
_WASHOUT_DRUGS = {
    "arms": "Both arms",
    "index_drug": "The index drug",
    "study_drugs": "All study drugs",
}


def edit_design(template: str, scope: str) -> str:
    """Show the editor, and return the design's text, which starts as `template`."""
    section = ui.choose_option("Section", [*_SECTIONS, _FILE_SECTION], "design section")
    text_key = f"{scope} text"
    text = st.session_state.setdefault(text_key, template)
    if section == _FILE_SECTION:
        ui.show_note("The whole design, with the keys that the other sections have no input for.")
        with st.container(key="design_file"):
            st.session_state[text_key] = st.text_area(
                _FILE_SECTION, text, 480, key=f"{scope} file", label_visibility="collapsed"
            )
        return st.session_state[text_key]
    try:
        original = parse_settings(text, _FILE_SECTION)
    except InputError as error:
        ui.show_notice(f"{error} Correct it in the last section.", "bad")
        return text
    values = copy.deepcopy(original)
    try:
        _SECTIONS[section](DesignNode(values, "", scope))
    finally:  # an input that adds or removes an entry reruns the page
        if values != original:
            st.session_state[text_key] = update_yaml(text, values)
    return st.session_state[text_key]


def _ask_drugs(design: DesignNode) -> None:
    design.ask_text("name", "Name of the design")
    for column, arm in zip(st.columns(2, gap="large"), ("treated", "comparator"), strict=True):
        with column:
            design.get_child(arm).ask_text("label", f"Name of the {arm} arm")
            drugs = design.get_child(arm).get_child("drugs", _expand_drugs)
            drugs.ask_entries(f"Ingredients of the {arm} arm", _ask_drug)
    other_drugs = design.get_child("other_drugs", _expand_drugs)
    other_drugs.ask_entries("Other study drugs, which are never the index drug", _ask_drug)
    design.ask_text("ignore_names", "Ignore products with these words", "gel, patch")


def _expand_drugs(drugs: Any) -> Any:
    names = drugs.split(",") if isinstance(drugs, str) else drugs
    return {str(name).strip(): {} for name in names if name} if isinstance(names, list) else drugs


def _ask_drug(drug: DesignNode) -> None:
    drug.ask_text("names", "Brand names, with commas between")
    with st.container(horizontal=True):
        drug.ask_text("rxnorm", "RxNorm ids")
        drug.ask_text("omop", "OMOP concepts")


def _ask_eligibility(design: DesignNode) -> None:
    patients, index, defaults = design.get_child("patients"), design.get_child("index"), Index()
    with st.container(horizontal=True):
        patients.ask_text("min_age", "Minimum age", "Any")
        patients.ask_text("max_age", "Maximum age", "Any")
        index.ask_text("start_date", "First index date", "YYYY-MM-DD")
        index.ask_text("end_date", "Last index date", "YYYY-MM-DD")
    with st.container(horizontal=True):
        index.ask_text("days_before", "Days of coverage before day 0", defaults.days_before)
        index.ask_text("washout_days", "Days of washout", defaults.washout_days)
        index.ask_choice("washout_of", "Washout of", _WASHOUT_DRUGS)
    new_criterion = {"label": "New criterion", "window": ["-365", "0"]}
    design.get_child("criteria").ask_items(
        "criterion", new_criterion, partial(_ask_criterion, design)
    )


def _ask_criterion(design: DesignNode, criterion: DesignNode) -> None:
    window = criterion.get_child("window", _expand_window)
    with st.container(horizontal=True):
        criterion.ask_text("label", "Name in the attrition")
        for index, label in enumerate(("From day", "To day")):
            day = window.get_child(index)
            new_value = st.text_input(label, day.get_value(), key=day.scope, width=110).strip()
            if new_value != day.get_value():
                day.set_value(new_value)
    if (alternatives := criterion.get_child("any_of")).get_value():
        ui.show_note("Any one of these alternatives is enough.")
        alternatives.ask_items("alternative", {}, partial(_ask_condition, design))
        return
    _ask_condition(design, criterion)
    if st.button("Add an alternative", key=f"{criterion.scope} alternative"):
        condition = dict(criterion.get_value())
        shared = {key: condition.pop(key) for key in ("label", "window") if key in condition}
        criterion.set_value(shared | {"any_of": [condition, {}]})
        st.rerun()


def _expand_window(window: Any) -> list[str]:
    return list(map(str, window)) if isinstance(window, list) and len(window) == 2 else ["any", "0"]


def _ask_condition(design: DesignNode, condition: DesignNode) -> None:
    _ask_codes(design, condition)
    with st.container(horizontal=True):
        condition.ask_text("measurement", "Or a lab test's LOINC codes")
        condition.ask_text("min_value", "Lowest value")
        condition.ask_text("max_value", "Highest value")
        condition.ask_text("unit", "Unit")
    with st.container(horizontal=True):
        default = "0" if condition.get_text("max_days") else "1"
        condition.ask_text("min_days", "On at least this many days", default)
        condition.ask_text("max_days", "On at most this many days; 0 makes an exclusion", "Any")


def _ask_codes(design: DesignNode, owner: DesignNode) -> None:
    codes, code_sets = owner.get_child("codes", _expand_codes), design.get_child("code_sets")
    names = code_sets.get_value() if isinstance(code_sets.get_value(), dict) else {}
    with st.container(horizontal=True):
        is_named = codes.ask_choice("code_set", "Code set", _list_choices("Codes below", *names))
        settings = _list_choices("Default", "inpatient", "emergency", "outpatient")
        codes.ask_choice("setting", "Setting", settings)
        codes.ask_choice("position", "Position", _list_choices("Default", "primary", "any"))
        codes.ask_choice("claims", "Or any claim of", _list_choices("None", *_CLAIMS))
    if not is_named:
        _ask_code_systems(codes)
    if codes.get_value() == {}:
        codes.set_value("")


def _list_choices(default_label: str, *values: str) -> dict[str, str]:
    return {"": default_label} | {value: value for value in values}


def _expand_codes(codes: Any) -> Any:
    if not (codes and isinstance(codes, str)):
        return codes
    return {"concept_set" if codes.lower().endswith(".json") else "code_set": codes}


def _ask_code_systems(codes: DesignNode) -> None:
    with st.container(horizontal=True):
        for key, (label, example) in _CODE_SYSTEMS.items():
            codes.ask_text(key, label, example and f"Such as {example}")


def _ask_code_sets(design: DesignNode) -> None:
    ui.show_note("Criteria and outcomes can share these. A diagnosis code matches as a prefix.")
    design.get_child("code_sets").ask_entries("Code sets", _ask_code_systems)


def _ask_outcomes(design: DesignNode) -> None:
    with st.container(border=True):
        design.get_child("outcome").ask_text("label", "Success on the primary outcome, in words")
        _ask_event(design, design.get_child("outcome"))
    follow_up = design.get_child("follow_up")
    with st.container(horizontal=True):
        strategies = {"intention_to_treat": "Intention to treat", "on_treatment": "On treatment"}
        if follow_up.ask_choice("strategy", "Follow-up", strategies) == "on_treatment":
            follow_up.ask_text("grace_days", "Grace period, in days", FollowUp().grace_days)
        else:
            for key in filter(follow_up.get_text, ("grace_days", "censor_at_switch")):
                follow_up.get_child(key).set_value("")

    def ask_named_outcome(outcome: DesignNode) -> None:
        with st.container(horizontal=True):
            outcome.ask_text("name", "Short name")
            outcome.ask_text("label", "The event in words")
        _ask_event(design, outcome)

    for key, noun in (("outcomes", "secondary outcome"), ("negative_controls", "negative control")):
        design.get_child(key).ask_items(noun, {"name": noun.replace(" ", "_")}, ask_named_outcome)


def _ask_event(design: DesignNode, outcome: DesignNode) -> None:
    if components := outcome.get_text("any_of"):
        ui.show_note(f"A composite of: {components}. The last section edits its components.")
        return
    with st.container(horizontal=True):
        kind = outcome.ask_choice("kind", "Event", _EVENT_KINDS)
        outcome.ask_text("horizon", "Horizon, in days")
        if has_codes := kind not in ("death", "regimen_change", "cost"):
            outcome.ask_text("washout_days", "Days before day 0 without the event")
    if has_codes:
        _ask_codes(design, outcome)
    elif kind != "cost":
        for key in filter(outcome.get_text, ("codes", "first_day", "washout_days", "measure")):
            outcome.get_child(key).set_value("")


def _ask_covariates(design: DesignNode) -> None:
    variables, defaults = design.get_child("variables"), Variables()
    with st.container(horizontal=True):
        variables.ask_text("baseline_days", "Days of baseline", defaults.baseline_days)
        label = "Keep a code that at least this share of patients has"
        variables.ask_text("min_share", label, defaults.min_share)
    families = variables.get_child("families")
    names = re.findall(r"\w+", variables.get_text("families"))
    names = names if families.get_value() != "" else list(defaults.families)
    if (new_value := families.ask_names("Covariate families", names, get_args(Family))) != names:
        # An empty list would be removed, and so restore the default families.
        variables.set_value((variables.get_value() or {}) | {families.key: new_value})
        st.rerun()


_SECTIONS = {
    "Drugs": _ask_drugs,
    "Eligibility": _ask_eligibility,
    "Code sets": _ask_code_sets,
    "Outcomes": _ask_outcomes,
    "Covariates": _ask_covariates,
}
