"""The tables that describe a design to readers of the results."""

from collections import defaultdict

from evimart.claims.design import Design
from evimart.claims.fields import MAX_DAYS
from evimart.claims.steps import describe_coverage, describe_washout
from evimart.claims.table_builder import TableBuilder

_SYSTEMS = {
    "name": "names",
    "number": "codes",
    "procedure": "procedures",
    "procedure_prefix": "procedure prefixes",
    "kind": "claims",
}


def add_code_sets(tables: TableBuilder) -> None:
    """Add a row for each coding system of each list of a drug, criterion or outcome."""
    codes: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in tables.rows["terms"]:
        codes[row["list_key"]][_SYSTEMS.get(row["term_kind"], row["term_kind"])].append(row["term"])
    for key, typed_codes in tables.typed_lab_codes.items():
        if typed_codes:
            codes[key]["measurement"] = typed_codes
    for row in tables.rows["concepts"]:
        system = "omop excluded" if row["is_excluded"] else "omop"
        codes[row["list_key"]][system].append(str(row["concept_id"]))
    arms = {
        row["drug_key"]: row["arm"].replace("other", "other_drug") for row in tables.rows["drugs"]
    }
    outcome_roles = {row["outcome_key"]: row["role"] for row in tables.rows["outcomes"]}
    rows = []
    for code_list in tables.rows["lists"]:
        key, role = code_list["list_key"], code_list["role"]
        if role in ("variable", "lab_variable"):
            continue
        if outcome_roles.get(code_list.get("outcome_key")) == "negative_control":
            role = "negative_control"
        limits = [(code_list.get("settings") or "").replace(" ", " or ")]
        limits += ["primary position"] * code_list["is_primary_only"]
        suffix = f" ({', '.join(filter(None, limits))})" if any(limits) else ""
        rows += [
            (key, arms.get(key, role), code_list["label"] + suffix, system, ", ".join(values))
            for system, values in codes[key].items()
        ]
    tables.add_tuples("code_sets", ((position, *row) for position, row in enumerate(rows)))


def add_design_windows(tables: TableBuilder, design: Design) -> None:
    """Add the windows of the design diagram. An unbounded side is null."""
    index, outcome = design.index, design.outcome
    windows: list[tuple[str, str, int | None, int | None]] = [
        ("criterion", describe_coverage(design), -index.days_before, index.days_after)
    ]
    if index.washout_days:
        windows.append(("washout", describe_washout(index), -index.washout_days, -1))
    if outcome.prior_days:
        last_day = 0 if outcome.first_day else -1
        windows.append(("washout", "Free of the outcome", -outcome.prior_days, last_day))
    if design.patients.diagnoses and design.patients.look_ahead:
        windows.append(("criterion", design.patients.diagnosis_label, None, None))
    for criterion in design.entry_criteria.values():
        first_days, last_days = zip(*(c.window for c in criterion.conditions), strict=True)
        first_day = min(first_days) if min(first_days) > -MAX_DAYS else None
        windows.append(("criterion", criterion.label, first_day, max(last_days)))
    if index.unchanged_days:
        windows.append(("criterion", "Regimen unchanged", 1, index.unchanged_days))
    if index.treated_share:
        windows.append(("criterion", "Days on a study drug", 1, index.treated_days))
    last_day = design.last_covariate_day
    windows.append(("covariates", "Covariates", -design.variables.baseline_days, last_day))
    if "ever_diagnoses" in design.variables.families:
        windows.append(("covariates", "Earlier diagnoses", None, last_day))
    windows.append(("follow_up", design.follow_up.label, outcome.first_day, outcome.horizon))
    tables.add_tuples("design_windows", ((position, *row) for position, row in enumerate(windows)))
