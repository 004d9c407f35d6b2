"""The treatment's effect on the outcome, on its hazard, and on the negative controls."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from evimart.responders.adjustment.population import Population
from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.values import is_zero_or_one
from evimart.responders.sensitivity import compute_e_values
from evimart.responders.tables.rows import (
    BOOLEAN,
    DOUBLE,
    EFFECT_COLUMNS,
    INTEGER,
    NOT_FOLLOWED,
    TEXT,
    Row,
    build_from_rows,
    describe_effect,
    describe_estimate,
    describe_interval,
    list_interval_columns,
)
from evimart.responders.tables.wording import write_effect_verdict, write_missing_verdict
from evimart.responders.threads import limit_native_threads
from evimart.stats.hazard_ratio import estimate_hazard_ratio
from evimart.stats.options import MeasureName
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from evimart.stats.survival import compute_log_rank
from evimart.stats.weighting import compute_effective_size

_POPULATIONS = {"all": "All patients", "train": "Training set", "test": "Test set"}
_ESTIMATORS = {"crude": "Crude", "weighted": "Weighted", "doubly_robust": "Doubly robust"}

_COLUMNS = {
    "position": INTEGER,
    **dict.fromkeys(("kind", "outcome", "measure", "population", "population_label"), TEXT),
    **dict.fromkeys(("estimator", "estimator_label", "note", "verdict"), TEXT),
    **EFFECT_COLUMNS,
    **list_interval_columns("event_risk_ratio"),
    **dict.fromkeys(("e_value", "e_value_limit", "log_rank_chi_square"), DOUBLE),
    **dict.fromkeys(("treated_effective_size", "comparator_effective_size"), DOUBLE),
    **dict.fromkeys(("patients", "events"), pa.int64()),
    "is_headline": BOOLEAN,
}


@limit_native_threads()
def build_effects_table(fitted: FittedStudy | None) -> pa.Table:
    """Estimate every effect. `kind` is average, hazard_ratio or negative_control."""
    if not fitted:
        return build_from_rows(_COLUMNS, [])
    rows: list[Row] = []
    for name, label in _POPULATIONS.items():
        if population := fitted.populations.get(name):
            keys = {"population": name, "population_label": label}
            rows += (keys | row for row in _describe_average_effects(fitted, name))
            rows += (keys | row for row in _describe_hazard_ratios(fitted, population))
    rows += _describe_controls(fitted)
    for position, row in enumerate(rows, 1):
        row |= {"position": position, "estimator_label": _ESTIMATORS[row["estimator"]]}
        if not fitted.patients.covariates and row["estimator"] != "crude":
            row["estimator_label"] += " (no covariates)"
    return build_from_rows(_COLUMNS, rows)


def _describe_average_effects(fitted: FittedStudy, name: str) -> Iterator[Row]:
    study, patients, population = fitted.study, fitted.patients, fitted.populations[name]
    crude = fitted.adjuster.build_crude_outcomes(population.rows)
    estimators = crude, population.weighted_overall, population.doubly_robust
    is_identified = min(fitted.estimate_reach(name)) > 0
    for estimator, outcomes in zip(_ESTIMATORS, estimators, strict=True):
        weights = (crude if estimator == "crude" else population.weighted).mass
        row: Row = {
            "kind": "average",
            "estimator": estimator,
            "measure": study.measure,
            "patients": len(population.rows),
            "treated_effective_size": compute_effective_size(weights[1]),
            "comparator_effective_size": compute_effective_size(weights[0]),
            "is_headline": name == "all" and estimator == study.estimator,
        }
        if not is_identified:
            yield row | {"note": NOT_FOLLOWED, "verdict": write_missing_verdict(NOT_FOLLOWED)}
            continue
        effect = outcomes.estimate_effect(study.measure)
        row |= describe_effect(effect) | {"note": effect.missing_reason}
        row["e_value"], row["e_value_limit"] = compute_e_values(outcomes, study)
        if not study.is_numeric:
            row |= describe_interval("event_risk_ratio", outcomes.invert().estimate_effect("ratio"))
        yield row | {"verdict": write_effect_verdict(outcomes, patients, study)}


def _describe_hazard_ratios(fitted: FittedStudy, population: Population) -> Iterator[Row]:
    if not population.survival:
        return
    data = population.survival.select(np.ones(len(population.rows), bool))
    for estimator in ("crude", "weighted"):
        ratio = estimate_hazard_ratio(data, fitted.study.ties, is_weighted=estimator == "weighted")
        row: Row = {"kind": "hazard_ratio", "measure": "hazard_ratio", "estimator": estimator}
        row |= describe_estimate(ratio) | {"events": data.is_event.sum()}
        if estimator == "crude" and not np.isnan(ratio.value):
            row["log_rank_chi_square"] = compute_log_rank(data)
        yield row


def _describe_controls(fitted: FittedStudy) -> Iterator[Row]:
    cohort = fitted.populations["all"]
    treated, weights = cohort.treated, cohort.weights.treatment
    for name, values in fitted.patients.controls.items():
        row: Row = {"kind": "negative_control", "population": "all", "estimator": "weighted"}
        row["outcome"], is_flag = name, is_zero_or_one(values)
        measure: MeasureName = "odds_ratio" if is_flag else "difference"
        outcomes = PseudoOutcomes.from_weights(treated, values, weights)
        yield row | {"measure": measure} | describe_effect(outcomes.estimate_effect(measure))
