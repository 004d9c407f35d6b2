"""The protocol as a target trial, the design diagram and the code lists."""

import re
from collections.abc import Callable
from itertools import groupby

from evimart.results.charts.diagrams import draw_design
from evimart.results.queries.study import StudyData, get_follow_up_strategy, get_sorted_rows
from evimart.results.rows import Row
from evimart.results.snapshot import Snapshot
from evimart.results.views.analysis import describe_adjustment, describe_follow_up
from evimart.results.views.blocks import Block, Figure, Heading, Table
from evimart.results.views.formatting import format_identifier
from evimart.results.views.scale import get_scale

type Redactor = Callable[[str], str]

_SYSTEM_LABELS = {"icd9": "ICD-9", "icd10": "ICD-10", "omop": "OMOP", "measurement": "Lab tests"}


def build_protocol_blocks(
    results: Snapshot, study: StudyData, redact: Redactor = str
) -> list[Block]:
    """Tabulate the components of the target trial, and draw the design's windows."""
    summary = study.summary
    rules = [row.rule for row in study.attrition[1:] if row.is_applied]
    is_claims = summary.source == "claims"
    assignment = "By the drug of the index fill." if is_claims else "As the table records it."
    settings = results.get_settings("responders")
    components = {
        "Eligibility": "; ".join(rules) + "." if rules else "Every patient in the source.",
        "Treatment strategies": f"{summary.treated_label}, or {summary.comparator_label}.",
        "Assignment": "Randomised." if summary.get("treatment_probability") else assignment,
        "Time zero": "The first qualifying fill (the index date, day 0)."
        if is_claims
        else "The table's baseline.",
        "Outcome": f"Success: {summary.outcome_label}.",
        "Follow-up": describe_follow_up(summary, get_follow_up_strategy(results))
        or "As the table records it.",
        "Causal contrast": f"{summary.estimand_label}, as the {get_scale(summary).label.lower()}.",
        "Analysis": describe_adjustment(summary, settings)
        if summary.is_fitted
        else "Nothing was fitted.",
    }
    rows = [{"Component": name, "In this study": redact(text)} for name, text in components.items()]
    blocks: list[Block] = [Heading("Protocol, as a target trial"), Table(rows, 2)]
    if windows := list_design_windows(results):
        chart = draw_design([window.replace(label=redact(window.label)) for window in windows])
        blocks.append(Figure("design", "The design's assessment windows", chart))
    return blocks


def list_design_windows(results: Snapshot) -> list[Row]:
    return get_sorted_rows(results, "responders.design_windows")


def build_code_list_blocks(
    results: Snapshot, redact: Redactor = str, *, has_counts: bool = False
) -> list[Block]:
    """Tabulate the code sets, each with the codes of all its systems."""
    code_sets, rows = get_sorted_rows(results, "responders.code_sets"), []
    for _, group in groupby(code_sets, lambda row: (row.role, row.label, row.claim_count)):
        first, *others = group
        # A drug's OMOP concepts also match as plain codes, which need no second mention.
        systems = {row.codes: row for row in (first, *others)}.values()
        row = {"Role": format_identifier(first.role), "Code set": redact(first.label)}
        row["Codes"] = ". ".join(map(_format_codes, systems))
        if has_counts:
            if any(other.get("patients") is not None for other in code_sets):
                row["Patients matched"] = f"{first.get('patients', 0):,}"
            row["Claims matched"] = f"{first.get('claim_count', 0):,}"
        rows.append(row)
    return [Heading("Code lists"), Table(rows, 3)] if rows else []


def _format_codes(row: Row) -> str:
    """Name the system, and restore the dot of each ICD code."""
    pattern = {"icd9": r"\b(E\d{3}|[V\d]\d\d)(?=\d)", "icd10": r"\b(\w{3})(?=\w)"}.get(row.system)
    codes = re.sub(pattern, r"\1.", row.codes) if pattern else row.codes
    return f"{_SYSTEM_LABELS.get(row.system) or format_identifier(row.system)}: {codes}"
