"""A design as small tables, so that its text and numbers reach the SQL only as rows."""

from collections.abc import Mapping
from typing import get_args

import duckdb
import pyarrow as pa

from evimart.claims.codes import ListedVariable
from evimart.claims.covariate_tables import add_covariates
from evimart.claims.data_checks import ClaimsCheck, format_skip_hint
from evimart.claims.design import Design
from evimart.claims.drug_synonyms import add_unlisted_names
from evimart.claims.extract import ExtractSettings
from evimart.claims.fields import MAX_DAYS
from evimart.claims.findings import list_findings
from evimart.claims.follow_up import FollowUp
from evimart.claims.labels import slugify
from evimart.claims.outcomes import Outcome, build_variable_controls
from evimart.claims.steps import list_attrition_steps
from evimart.claims.summary_tables import add_code_sets, add_design_windows
from evimart.claims.table_builder import TableBuilder
from evimart.io.names import match_columns


def build_design_tables(
    connection: duckdb.DuckDBPyConnection, design: Design, extract: ExtractSettings
) -> dict[str, pa.Table]:
    """Build the tables that _claims__sources.yml describes, by name."""
    tables, steps = TableBuilder(), list_attrition_steps(design)
    step_numbers = {step.name: number for number, step in enumerate(steps)}
    tables.add_tuples("steps", ((number, *step) for number, step in enumerate(steps)))
    for check in get_args(ClaimsCheck):
        is_skipped = check in extract.skip_checks
        tables.add("checks", check_name=check, is_skipped=is_skipped, hint=format_skip_hint(check))
    tables.add_tuples("findings", list_findings(design))
    _add_drugs(tables, design)
    _add_criteria(tables, design, step_numbers)
    listed_variables = add_covariates(tables, connection, design, extract)
    for name, (role, outcome) in _list_outcomes(design, extract, listed_variables).items():
        _add_outcome(tables, name, role, outcome, design.outcome.horizon)
    if design.outcome.prior_days:
        _add_outcome_washout(tables, design.outcome, step_numbers["prior_outcome"])
    for follow_up in _list_follow_ups(design, extract):
        tables.add(
            "follow_ups",
            follow_up=follow_up.name,
            is_on_treatment=follow_up.strategy == "on_treatment",
            **follow_up.model_dump(exclude={"strategy"}),
        )
    add_unlisted_names(tables)
    add_code_sets(tables)
    add_design_windows(tables, design)
    return {"rules": _build_rules(design, extract), **tables.to_arrow()}


def _add_drugs(tables: TableBuilder, design: Design) -> None:
    for arm, name, drug in design.drugs:
        # The name of a concept set or cohort is only a label.
        names = drug.names if drug.concept_set or drug.cohort else [name, *drug.names]
        terms = [("name", name) for name in names]
        terms += [("number", str(code)) for code in (*drug.rxnorm, *drug.omop, *drug.codes)]
        terms += [("cohort", str(cohort)) for cohort in drug.cohort]
        key = tables.add_list("drug", name, terms, drug.omop, drug.concept_set)
        is_nonspecific = name in design.patients.nonspecific_drugs
        tables.add_tuples("drugs", [(key, name, slugify(name), arm, is_nonspecific)])
    phrases = {
        "ignored_name": design.ignore_names,
        "confirming": design.patients.confirming_specialties,
        "nonconfirming": design.patients.nonconfirming_specialties,
        "excluded": design.index.excluded_specialties,
    }
    tables.add_tuples("phrases", ((role, text) for role in phrases for text in phrases[role]))


def _add_criteria(tables: TableBuilder, design: Design, step_numbers: Mapping[str, int]) -> None:
    if design.patients.look_ahead:
        for diagnosis in design.patients.diagnoses:
            tables.add_codes("diagnosis", diagnosis.label, diagnosis, min_days=diagnosis.days)
        tables.check_revisions("patients.diagnoses", [*design.patients.diagnoses], (-365, 365))
    for rule, criterion in design.entry_criteria.items():
        first_days, last_days = zip(*(c.window for c in criterion.conditions), strict=True)
        # Old history in another revision matters little to a criterion that reads all of it.
        first_day = min(first_days) if min(first_days) > -MAX_DAYS else min(last_days) - 365
        code_sets = [condition.codes for condition in criterion.conditions if condition.codes]
        tables.check_revisions(criterion.label, code_sets, (first_day, max(last_days)))
        for condition in criterion.conditions:
            label = condition.label or criterion.label
            if condition.reads_values or not (codes := condition.codes):
                key = tables.add_lab_test("criterion", label, condition)
            else:
                is_admission = codes.claims == ["hospitalizations"]
                key = tables.add_codes("criterion", label, codes, is_admission=is_admission)
                tables.require_codes(label, codes)
            values = condition.min_value, condition.max_value, condition.reads_latest
            bounds = *condition.window, *condition.day_bounds, *values
            tables.add_tuples("conditions", [(rule, step_numbers[rule], key, key, *bounds)])


def _list_outcomes(
    design: Design, extract: ExtractSettings, listed_variables: Mapping[str, ListedVariable]
) -> dict[str, tuple[str, Outcome]]:
    """Return the role and definition of each outcome, by name, with the primary one first."""
    outcomes = {"primary": ("primary", design.outcome)}
    outcomes |= {outcome.name: ("secondary", outcome) for outcome in design.outcomes}
    controls = {control.name: control for control in design.negative_controls}
    for pattern in extract.negative_controls:
        if not match_columns(pattern, list(controls)):
            controls |= {c.name: c for c in build_variable_controls(pattern, listed_variables)}
    return outcomes | {
        name: ("negative_control", control)
        for name, control in controls.items()
        if name not in outcomes
    }


def _add_outcome(
    tables: TableBuilder, name: str, role: str, outcome: Outcome, default_horizon: int | None
) -> None:
    key, label = len(tables.rows["outcomes"]), outcome.label or name
    tables.add(
        "outcomes",
        outcome_key=key,
        outcome=name,
        role=role,
        kind=outcome.kind,
        measure="cost" if outcome.kind == "cost" else outcome.measure,
        label=label,
        first_day=outcome.first_day,
        horizon=outcome.horizon or default_horizon,
        washout_days=outcome.prior_days,
        benefit=outcome.required_benefit,
        includes_death=outcome.includes("death"),
        includes_regimen_change=outcome.includes("regimen_change"),
    )
    if role != "negative_control":
        window = outcome.first_day, outcome.horizon or default_horizon or MAX_DAYS
        tables.check_revisions(label, [e.codes for e in outcome.events if e.codes], window)
    for event in outcome.events:
        if codes := event.code_set:
            is_admission = event.kind == "hospitalization"
            tables.add_codes("outcome", label, codes, outcome_key=key, is_admission=is_admission)
            tables.require_codes(label, codes)
        elif event.kind != "regimen_change":
            tables.require(label, [event.kind])


def _add_outcome_washout(tables: TableBuilder, primary: Outcome, step: int) -> None:
    """Add one condition that no list of the primary outcome has an event before follow-up."""
    keys = [row["list_key"] for row in tables.rows["lists"] if row.get("outcome_key") == 0]
    window = -primary.prior_days, 0 if primary.first_day else -1
    tables.add_tuples(
        "conditions",
        (("prior_outcome", step, keys[0], key, *window, 0, 0, None, None, False) for key in keys),
    )


def _list_follow_ups(design: Design, extract: ExtractSettings) -> list[FollowUp]:
    follow_ups = [design.follow_up, *(a.follow_up for a in extract.analyses if a.follow_up)]
    return list({follow_up.name: follow_up for follow_up in follow_ups}.values())


def _build_rules(design: Design, extract: ExtractSettings) -> pa.Table:
    """Build one row of every window and threshold."""
    outcome, index, patients = design.outcome, design.index, design.patients
    needs_supply = (
        any(o.includes("regimen_change") for o in (outcome, *design.outcomes))
        or any(f.strategy == "on_treatment" for f in _list_follow_ups(design, extract))
        or bool(index.unchanged_days or index.treated_share)
    )
    values = {
        "name": design.name,
        "treated_label": design.treated.label,
        "comparator_label": design.comparator.label,
        "follow_up": design.follow_up.name,
        "needs_supply": needs_supply,
        "needs_medical_follow_up": outcome.required_benefit != "pharmacy",
        "needs_diagnosis": bool(patients.diagnoses and patients.look_ahead),
        "needs_specialist": bool(patients.confirming_specialties),
        "outcome_first_day": outcome.first_day,
        "horizon": outcome.horizon,
        "observation_end": extract.observation_end or "undecided",
        "eligible_share": design.eligibility.share,
        "last_covariate_day": design.last_covariate_day,
        "history_days": design.variables.history_days,
        **design.eras.model_dump(),
        **patients.model_dump(
            include={"min_age", "max_age", "age_at", "pharmacy_stability", "look_ahead"}
        ),
        **index.model_dump(exclude={"excluded_specialties"}),
        **design.eligibility.model_dump(exclude={"share"}),
        **design.variables.model_dump(include={"baseline_days", "min_share"}),
        **extract.model_dump(
            include={"layout", "data_start", "data_end", "death_grace_days", "count_patients"}
        ),
    }
    shares = ("pharmacy_stability", "treated_share", "eligible_share", "min_share")
    dates = ("data_start", "data_end", "start_date", "end_date")
    types = {
        **{
            name: pa.int32()
            for name, value in values.items()
            if type(value) is int or value is None
        },
        **dict.fromkeys(shares, pa.float64()),
        **dict.fromkeys(dates, pa.date32()),
    }
    return pa.table({name: pa.array([value], types.get(name)) for name, value in values.items()})
