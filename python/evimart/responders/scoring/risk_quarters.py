"""Absolute and relative effects by quarter of baseline risk, as the PATH statement asks."""

import numpy as np
import pyarrow as pa

from evimart.responders.benefit.fitting import is_baseline_predictable
from evimart.responders.fitted import FittedStudy
from evimart.responders.scoring.groups import rank_rows
from evimart.responders.scoring.residualized import impute_outcome
from evimart.responders.tables.rows import (
    ARMS,
    DOUBLE,
    INTEGER,
    Row,
    build_from_rows,
    describe_interval,
    list_interval_columns,
)
from evimart.stats.estimates import Estimate
from evimart.stats.pseudo_outcomes import PseudoOutcomes

_COLUMNS = {
    "quarter": INTEGER,
    **dict.fromkeys(("patients", "treated_patients", "comparator_patients"), pa.int64()),
    **{f"{arm}_{name}": pa.int64() for arm in ARMS for name in ("known_outcomes", "failures")},
    **dict.fromkeys(("mean_predicted", "comparator_outcome", "treated_outcome"), DOUBLE),
    **list_interval_columns("gain"),
    **list_interval_columns("ratio"),
}


def build_risk_quarters_table(fitted: FittedStudy | None) -> pa.Table:
    """Estimate the effect in each quarter of all patients, from the lowest risk to the highest.

    Risks are out-of-fold, so a patient's own outcome never decides their quarter. There are no
    rows if the covariates do not predict the outcome.
    """
    if not fitted:
        return build_from_rows(_COLUMNS, [])
    study, nuisance, treated = fitted.study, fitted.adjuster.nuisance, fitted.patients.treated
    if not is_baseline_predictable(treated, impute_outcome(fitted), nuisance):
        return build_from_rows(_COLUMNS, [])
    order, ends = rank_rows(study.direction * nuisance.if_comparator, np.array([25, 50, 75, 100]))
    outcomes, rows = fitted.get_pseudo_outcomes("all"), []
    for quarter, members in enumerate(np.split(order, np.unique(ends)[:-1]), 1):
        predicted = nuisance.if_comparator[members].mean()
        row = {
            "quarter": quarter,
            "patients": len(members),
            "treated_patients": treated[members].sum(),
            "comparator_patients": (~treated[members]).sum(),
            "mean_predicted": predicted if study.is_numeric else 1 - predicted,
        }
        for is_treated, arm in enumerate(ARMS):
            values = fitted.patients.outcome[members[treated[members] == is_treated]]
            row[f"{arm}_known_outcomes"] = np.isfinite(values).sum()
            row[f"{arm}_failures"] = None if study.is_numeric else (values == 0).sum()
        rows.append(row | _describe_effects(fitted, outcomes, members))
    return build_from_rows(_COLUMNS, rows)


def _describe_effects(fitted: FittedStudy, outcomes: PseudoOutcomes, rows: np.ndarray) -> Row:
    study, direction = fitted.study, fitted.study.direction
    if not study.is_numeric:
        outcomes, direction = outcomes.invert(), -1
    difference = outcomes.estimate_effect("difference", rows)
    row = {
        "comparator_outcome": difference.comparator_mean,
        "treated_outcome": difference.treated_mean,
    } | describe_interval("gain", Estimate(direction * difference.value, difference.std_error))
    if study.is_numeric and study.measure != "ratio":
        return row
    return row | describe_interval("ratio", outcomes.estimate_effect("ratio", rows))
