"""Cross-fitting the models of treatment, outcome, missingness and censoring."""

from dataclasses import dataclass, field

import numpy as np

from evimart.responders.adjustment.censoring import CensoringModel
from evimart.responders.adjustment.hazards import (
    MIN_MODELLED_COUNT,
    HazardModel,
    fit_log_hazards,
)
from evimart.responders.nuisance import Nuisance
from evimart.responders.nuisance.basis import Basis
from evimart.responders.nuisance.crossfit import CrossFit, cross_fit
from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.links import LOGIT

_HAZARD_NAMES = [
    f"{cause}_log_hazard_{arm}" for cause in ("event", "death") for arm in ("comparator", "treated")
]


@dataclass(frozen=True)
class Predictions:
    """Cross-fitted predictions for every patient. Only training rows fit the models.

    `risks` has `missing_logit` and `censoring_log_hazard` if they were modelled, and with a time
    the log relative hazards of each cause and arm. `censoring_models` caches the whole cohort's
    censoring models for the analyses that share these predictions.
    """

    nuisance: Nuisance
    risks: dict[str, np.ndarray]
    censoring_models: dict[object, CensoringModel] = field(default_factory=dict, compare=False)

    def build_hazard_model(self, patients: Patients) -> HazardModel | None:
        if not patients.follow_up:
            return None
        log_hazards = np.array([self.risks[name] for name in _HAZARD_NAMES]).reshape(2, 2, -1)
        return HazardModel(patients, patients.follow_up, log_hazards)


def fit_predictions(
    patients: Patients, study: Study, shared: Predictions | None = None
) -> Predictions:
    """Cross-fit every model. The propensity is taken from `shared`, a fit to the same patients."""
    basis = Basis.from_columns(patients.columns, patients.is_training)
    ones, is_training, seed = np.ones(len(patients)), patients.is_training, study.seed
    treated, risks = patients.treated, {}
    if shared:
        treatment = CrossFit(shared.nuisance.propensity[None], shared.nuisance.treatment_evidence)
    elif study.treatment_probability:
        treatment = CrossFit(study.treatment_probability * ones[None], np.zeros(len(basis.columns)))
    else:
        treatment = cross_fit(basis, treated, ones, is_training, seed)

    def select_own_arm(fit: CrossFit) -> np.ndarray:
        return np.where(treated, fit.predictions[1], fit.predictions[0])

    if study.learns_dropout and patients.is_missing[is_training].sum() >= MIN_MODELLED_COUNT:
        fit = cross_fit(basis, patients.is_missing * 1.0, ones, is_training, seed, treated)
        risks["missing_logit"] = LOGIT.apply(select_own_arm(fit))
    if not (follow_up := patients.follow_up):
        weights = ~patients.is_missing * 1.0
        outcome = cross_fit(basis, patients.outcome, weights, is_training, seed, treated)
        return Predictions(Nuisance.from_fits(treatment, outcome), risks)

    if study.learns_dropout and follow_up.is_censored[is_training].sum() >= MIN_MODELLED_COUNT:
        fit = fit_log_hazards(
            basis, patients, follow_up, follow_up.is_censored, seed, has_cox_baseline=False
        )
        risks["censoring_log_hazard"] = select_own_arm(fit)
    event, death = (  # death even if it censors: mortality is published under every strategy
        fit_log_hazards(basis, patients, follow_up, is_cause, seed)
        for is_cause in (follow_up.is_event, follow_up.is_death)
    )
    risks |= zip(_HAZARD_NAMES, [*event.predictions, *death.predictions], strict=True)
    hazards = HazardModel(patients, follow_up, np.array([event.predictions, death.predictions]))
    rows, start = np.arange(len(patients)), np.array(-np.inf)
    success = np.array([hazards.predict_success(arm, rows, start) for arm in (0, 1)])
    outcome = CrossFit(success, event.evidence + death.evidence)
    return Predictions(Nuisance.from_fits(treatment, outcome), risks)
