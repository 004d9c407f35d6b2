"""The study's patients, its description, and the balance of its arms."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa

from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.checks import explain_too_small
from evimart.responders.patients.prepared import Patients
from evimart.responders.portable.fitted_score import METHOD_LABELS, RECOMMENDED_METHOD
from evimart.responders.study import Study
from evimart.responders.tables.rows import (
    BOOLEAN,
    DOUBLE,
    INTEGER,
    TEXT,
    Row,
    build_from_columns,
    build_from_rows,
)
from evimart.responders.tables.wording import (
    get_estimand_label,
    get_failure_label,
    get_measure_label,
    write_death_rule,
)
from evimart.responders.threads import limit_native_threads
from evimart.stats.balance import BalanceChecker

_PATIENT_COLUMNS = {
    "patient_index": INTEGER,
    "patient_id": TEXT,
    "treated": INTEGER,
    "success": DOUBLE,
    "split": TEXT,
    "index_date": pa.date32(),
    "index_drug": TEXT,
    "days_to_event": INTEGER,
    "change_type": TEXT,
    "time": DOUBLE,
    "is_event": BOOLEAN,
    "is_death": BOOLEAN,
    "is_missing": BOOLEAN,
    "is_censored": BOOLEAN,
}
_STEP_COLUMNS = {
    "rule": TEXT,
    "patients": pa.int64(),
    "is_applied": BOOLEAN,
    "is_look_ahead": BOOLEAN,
}
_VARIABLE_COLUMNS = {
    **dict.fromkeys(("name", "label", "family", "kind"), TEXT),
    "missing": pa.int64(),
    **dict.fromkeys(("typical", "low", "high"), DOUBLE),
    "levels": pa.list_(TEXT),
}
_DESCRIPTION_COLUMNS = {
    **dict.fromkeys(("name", "source", "treated_label", "comparator_label"), TEXT),
    **dict.fromkeys(("outcome_label", "outcome_kind", "time_label", "why_not_fitted"), TEXT),
    **dict.fromkeys(("measure", "measure_label", "estimand", "estimand_label"), TEXT),
    **dict.fromkeys(("adjustment", "recommended_method", "recommended_label"), TEXT),
    **dict.fromkeys(("direction", "max_terms", "bootstraps", "covariates"), INTEGER),
    **dict.fromkeys(("event_label", "horizon_label", "time_unit"), TEXT),
    **dict.fromkeys(("death_strategy", "death_rule"), TEXT),
    **dict.fromkeys(("is_simulated", "has_deaths"), BOOLEAN),
    "treatment_probability": DOUBLE,
    "horizon": DOUBLE,
    "trim": DOUBLE,
    "attrition": pa.list_(pa.struct(_STEP_COLUMNS)),
    "variables": pa.list_(pa.struct(_VARIABLE_COLUMNS)),
}
_BALANCE_COLUMNS = {
    "position": INTEGER,
    **dict.fromkeys(("covariate", "label", "variable", "family"), TEXT),
    **dict.fromkeys(("is_flag", "passes_screen"), BOOLEAN),
    **dict.fromkeys(("difference_before", "difference_after", "difference_split"), DOUBLE),
    **dict.fromkeys(("treated_mean", "treated_sd", "treated_weighted_mean"), DOUBLE),
    **dict.fromkeys(("comparator_mean", "comparator_sd", "comparator_weighted_mean"), DOUBLE),
    **dict.fromkeys(("train_mean", "train_sd", "test_mean", "test_sd"), DOUBLE),
}


def build_patients_table(patients: Patients) -> pa.Table:
    values: Row = {name: patients.details[name] for name in patients.details.column_names}
    is_training = patients.is_training & (not patients.is_external)
    values |= {
        "patient_index": np.arange(len(patients)),
        "treated": patients.treated,
        "success": patients.outcome,
        "split": pa.array(["test", "train"]).take(is_training.astype(np.int8)),
        "is_missing": patients.is_missing,
        "is_censored": False,
        "is_death": patients.is_death,
    }
    if follow_up := patients.follow_up:
        values["time"], values["is_censored"] = follow_up.time, follow_up.is_censored
        values["is_event"] = pa.array(follow_up.is_event, mask=patients.is_missing)
    return build_from_columns(_PATIENT_COLUMNS, values)


def build_description_table(patients: Patients, study: Study) -> pa.Table:
    labels, follow_up = patients.labels, patients.follow_up
    variables = dict.fromkeys(covariate.source for covariate in patients.covariates)
    row = {
        "name": labels.name,
        "source": "table" if study.table else "claims",
        "is_simulated": study.simulated,
        "treated_label": labels.treated,
        "comparator_label": labels.comparator,
        "outcome_label": labels.outcome,
        "outcome_kind": "numeric" if study.is_numeric else "binary",
        "direction": study.direction,
        "time_label": labels.time,
        "horizon": follow_up.horizon if follow_up else None,
        "event_label": None if study.is_numeric else get_failure_label(patients, study),
        "horizon_label": labels.horizon,
        "time_unit": labels.time_unit,
        "has_deaths": patients.is_death is not None,
        "death_strategy": study.death_strategy,
        "death_rule": write_death_rule(patients, study),
        "treatment_probability": study.treatment_probability,
        "measure": study.measure,
        "measure_label": get_measure_label(study),
        "estimand": study.estimand,
        "estimand_label": get_estimand_label(study),
        "adjustment": study.adjustment,
        "trim": study.trim,
        "max_terms": study.max_terms,
        "bootstraps": study.bootstraps,
        "covariates": len(patients.covariates),
        "why_not_fitted": explain_too_small(patients, study),
        "recommended_method": RECOMMENDED_METHOD,
        "recommended_label": METHOD_LABELS[RECOMMENDED_METHOD],
        "attrition": [asdict(step) for step in patients.attrition],
        "variables": [asdict(variable) for variable in variables],
    }
    return build_from_rows(_DESCRIPTION_COLUMNS, [row])


@limit_native_threads()
def build_balance_table(fitted: FittedStudy | None) -> pa.Table:
    """Compare the treated with the comparator, and the test rows with the training rows."""
    if not fitted:
        return build_from_rows(_BALANCE_COLUMNS, [])
    cohort, covariates = fitted.populations["all"], fitted.patients.covariates
    checker = BalanceChecker(cohort.design, len(covariates))
    arms = checker.compare_groups(~cohort.treated, cohort.treated, cohort.weights.treatment)
    values: Row = {
        "position": np.arange(1, len(covariates) + 1),
        "covariate": [covariate.name for covariate in covariates],
        "label": [covariate.label for covariate in covariates],
        "variable": [covariate.source.name for covariate in covariates],
        "family": [covariate.source.family for covariate in covariates],
        "is_flag": [covariate.is_flag for covariate in covariates],
        "passes_screen": np.isin(np.arange(len(covariates)), fitted.adjuster.screened),
        "difference_before": arms.before,
        "difference_after": arms.after,
    }
    for index, arm in enumerate(("comparator", "treated")):
        values[f"{arm}_mean"], values[f"{arm}_sd"] = arms.means[index], arms.deviations[index]
        values[f"{arm}_weighted_mean"] = arms.weighted_means[index]
    if not (is_training := fitted.patients.is_training).all():
        splits = checker.compare_groups(is_training, ~is_training, np.ones(len(is_training)))
        for index, split in enumerate(("train", "test")):
            values[f"{split}_mean"] = splits.means[index]
            values[f"{split}_sd"] = splits.deviations[index]
        values["difference_split"] = splits.before
    return build_from_columns(_BALANCE_COLUMNS, values)
