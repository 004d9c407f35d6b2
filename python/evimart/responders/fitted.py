"""A study with its weights fitted: what effects, diagnostics and scores are computed from."""

from dataclasses import dataclass, replace

import numpy as np

from evimart.errors import InputError
from evimart.parallel import map_parallel
from evimart.responders.adjustment.population import Adjuster, Population
from evimart.responders.adjustment.predictions import Predictions, fit_predictions
from evimart.responders.adjustment.trimming import trim_patients
from evimart.responders.patients.checks import MIN_ARM_SIZE, check_patients, explain_too_small
from evimart.responders.patients.prepared import Patients
from evimart.responders.protocol.hdps import select_by_bias
from evimart.responders.scoring.frozen import select_scorable_patients
from evimart.responders.study import Study
from evimart.responders.threads import choose_thread_count, limit_native_threads
from evimart.stats.pseudo_outcomes import PseudoOutcomes


@dataclass(frozen=True)
class FittedStudy:
    """`populations` has all and train, and test if the test rows hold both arms."""

    adjuster: Adjuster
    populations: dict[str, Population]

    @property
    def patients(self) -> Patients:
        return self.adjuster.patients

    @property
    def study(self) -> Study:
        return self.adjuster.study

    def get_pseudo_outcomes(self, population: str) -> PseudoOutcomes:
        return getattr(self.populations[population], self.study.estimator)

    def estimate_reach(self, population: str) -> list[float]:
        """Return each arm's probability of follow-up to the horizon, the comparator's first."""
        rows, follow_up = self.populations[population].rows, self.patients.follow_up
        arms = rows[~self.patients.treated[rows]], rows[self.patients.treated[rows]]
        return [follow_up.take(arm).estimate_reach() if follow_up else 1.0 for arm in arms]


@limit_native_threads()
def select_patients(patients: Patients, study: Study) -> Patients:
    """Refuse covariates that leak, and apply `study.hdps` and `study.trim`."""
    if study.score:
        patients = select_scorable_patients(patients, study)
    if explain_too_small(patients, study):
        return patients
    check_patients(patients, study)
    patients = select_by_bias(patients, study) if study.hdps else patients
    return trim_patients(patients, study) if study.trim else patients


@limit_native_threads()
def predict_nuisance(patients: Patients, study: Study) -> Predictions | None:
    """Cross-fit the nuisance models, unless the cohort is too small."""
    return None if explain_too_small(patients, study) else fit_predictions(patients, study)


@limit_native_threads()
def fit_populations(patients: Patients, study: Study, predictions: Predictions) -> FittedStudy:
    """Fit weights to all rows, to the training rows and to the test rows."""
    adjuster, is_training = Adjuster(patients, study, predictions), patients.is_training
    if patients.is_external:
        everyone = adjuster.fit_population(np.arange(len(patients)))
        return _check_matches(FittedStudy(adjuster, {"all": everyone, "test": everyone}))
    masks = {"all": np.ones(len(patients), bool), "train": is_training, "test": ~is_training}
    rows = {
        name: np.flatnonzero(mask)
        for name, mask in masks.items()
        if len(np.unique(patients.treated[mask])) == 2
    }
    thread_count = choose_thread_count(len(patients))
    populations = map_parallel(adjuster.fit_population, rows.values(), thread_count)
    return _check_matches(FittedStudy(adjuster, dict(zip(rows, populations, strict=True))))


def _check_matches(fitted: FittedStudy) -> FittedStudy:
    """Refuse matching or strata that leave an arm nearly empty, and drop test rows left empty."""
    if not fitted.study.is_grouped:
        return fitted
    sizes = {
        name: np.bincount(population.treated, population.weights.treatment > 0, 2).min()
        for name, population in fitted.populations.items()
    }
    if sizes["all"] < MIN_ARM_SIZE or sizes.get("train", MIN_ARM_SIZE) < MIN_ARM_SIZE / 2:
        remedy = "a wider `caliper`" if fitted.study.adjustment == "matched" else "fewer `strata`"
        raise InputError(
            f"adjustment: {fitted.study.adjustment} leaves too few patients: each arm needs "
            f"{MIN_ARM_SIZE}, and half as many in the training set. The arms' propensities hardly "
            f"overlap. Check the covariates that separate them, or set {remedy}."
        )
    return replace(fitted, populations={n: p for n, p in fitted.populations.items() if sizes[n]})
