"""A design's cohort rules, as the steps of the attrition table."""

from typing import NamedTuple

from evimart.claims.design import Design, Index, Patients


class Step(NamedTuple):
    name: str
    """The value of `failed_rule` in the SQL."""
    description: str
    is_look_ahead: bool = False


def list_attrition_steps(design: Design) -> list[Step]:
    """List the enabled rules, in the order in which the SQL applies them."""
    patients, index, months = design.patients, design.index, design.eligibility
    has_age_rule = patients.min_age or patients.max_age is not None
    age = Step("age", _describe_ages(patients))
    nonspecific = f"Not only {' or '.join(patients.nonspecific_drugs)}"
    if patients.confirming_specialties:
        nonspecific += ", unless from a confirming specialty"
    arms = f"{design.treated.label}, {design.comparator.label}"
    criteria = [
        Step(name, rule.label, any(condition.window[1] > 0 for condition in rule.conditions))
        for name, rule in design.entry_criteria.items()
    ]
    through_day_0 = " or on day 0" if design.outcome.first_day else ""
    prior = f"Free of the outcome in the {design.outcome.prior_days} days before{through_day_0}"
    share = f"Eligible in {100 * months.share:g}% of months on each side"
    quarters = f"Pharmacy eligibility in every {months.pharmacy_every_months} months"
    earlier_months = f"{months.pharmacy_months_before} months of pharmacy eligibility before day 0"
    treated = (
        f"On a study drug for {100 * index.treated_share:g}% of the next {index.treated_days} days"
    )
    stable = "A study drug from a stable pharmacy"
    observed = "Still observed on day 1" if design.outcome.first_day else "Observed on day 0"
    steps = [
        (True, Step("input", "Patients in the extract")),
        (
            patients.diagnoses and patients.look_ahead,
            Step("diagnosis", patients.diagnosis_label, True),
        ),
        (has_age_rule and patients.age_at == "data_start", age),
        (True, Step("study_drug", "Filled a study drug")),
        (patients.pharmacy_stability, Step("stable_pharmacy", stable, patients.look_ahead)),
        (patients.nonspecific_drugs, Step("specific_drug", nonspecific, patients.look_ahead)),
        (True, Step("new_drug", f"Started exactly one drug, of either arm ({arms})")),
        (index.start_date or index.end_date, Step("period", _describe_period(index))),
        (index.washout_days, Step("washout", describe_washout(index))),
        (index.excluded_specialties, Step("prescriber", "Prescriber not in an excluded specialty")),
        (True, Step("data", describe_coverage(design), index.days_after > 0)),
        (has_age_rule and patients.age_at == "day_0", age),
        *((True, step) for step in criteria),
        (design.outcome.prior_days, Step("prior_outcome", prior)),
        (months.pharmacy_months_before, Step("pharmacy_months", earlier_months)),
        (months.share, Step("months", share, months.months_after > 0)),
        (
            months.pharmacy_every_months,
            Step("pharmacy_quarters", quarters, months.months_after > 0),
        ),
        (
            index.unchanged_days,
            Step("unchanged", f"Regimen unchanged through day {index.unchanged_days}", True),
        ),
        (index.treated_share, Step("treated_days", treated, True)),
        (design.outcome.required_benefit != "pharmacy", Step("follow_up", observed)),
    ]
    return [step for is_enabled, step in steps if is_enabled]


def describe_washout(index: Index) -> str:
    drugs = {
        "index_drug": "the index drug",
        "arms": "either arm's drugs",
        "study_drugs": "any study drug",
    }
    return f"No fill of {drugs[index.washout_of]} in the {index.washout_days} days before"


def describe_coverage(design: Design) -> str:
    index = design.index
    sides = {"before": index.days_before, "after": index.days_after}
    span = " and ".join(f"{days} days {side}" for side, days in sides.items() if days)
    data = "medical and pharmacy data" if index.lookback_coverage == "both" else "data"
    return f"Has {data} for {span} day 0" if span else f"Has {data} on day 0"


def _describe_ages(patients: Patients) -> str:
    ages = "or more" if patients.max_age is None else f"to {patients.max_age}"
    day = "on day 0" if patients.age_at == "day_0" else "when their data begin"
    return f"Aged {patients.min_age} {ages} {day}"


def _describe_period(index: Index) -> str:
    bounds = {"on or after": index.start_date, "on or before": index.end_date}
    return "Started " + " and ".join(f"{side} {date}" for side, date in bounds.items() if date)
