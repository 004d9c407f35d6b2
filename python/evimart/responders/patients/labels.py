"""The words that results use for a study's arms, outcome and horizon."""

import re
from dataclasses import replace

from evimart.responders.patients.cohort import Cohort, Labels
from evimart.responders.study import Study

_UNITS = "day|week|month|year"
_PERIOD = re.compile(rf"\s+(within|in|by|at|during|over|for)\s+(\S+\s+){{0,3}}({_UNITS})s?( \d+)?$")


def complete_labels(cohort: Cohort, study: Study, horizon: float | None) -> Labels:
    """Apply the study's own labels to the cohort's, and add the horizon and death to `outcome`."""
    labels = cohort.labels
    unit = study.time_unit or _infer_unit(labels.time or "")
    outcome, period = labels.outcome, None
    if horizon is not None:
        period = f"by {unit.removesuffix('s') if unit else 'time'} {round(horizon, 4):,.12g}"
        # A design's label may name the design's horizon, which the study's replaces.
        if horizon != cohort.horizon or not _PERIOD.search(outcome):
            outcome = f"{remove_period(outcome)} {period}"
    has_deaths = "is_death" in cohort.rows.column_names and any(cohort.rows["is_death"].to_numpy())
    if has_deaths and study.death_strategy == "composite" and not study.table:
        outcome += ", and alive"
    return replace(
        labels,
        name=study.name or labels.name,
        treated=study.treated_label or labels.treated,
        comparator=study.comparator_label or labels.comparator,
        outcome=study.outcome_label or outcome,
        time_unit=unit if horizon is not None else None,
        horizon=period,
    )


def remove_period(label: str) -> str:
    """Remove a trailing period such as "within a year" from `label`."""
    return _PERIOD.sub("", label)


def _infer_unit(column: str) -> str | None:
    """Return the unit of time that the name `column` states, such as days for `days_to_event`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()
    units = set(re.findall(rf"(?<![a-z])({_UNITS})s?(?![a-z])", words))
    return f"{units.pop()}s" if len(units) == 1 else None
