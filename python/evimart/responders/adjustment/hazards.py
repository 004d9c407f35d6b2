"""The outcome model of a time-to-event study: proportional cause-specific hazards in each arm.

A model of status at the horizon would learn from late entrants only if they failed. Hazards use
each patient for as long as they were followed.
"""

from dataclasses import dataclass, replace

import numpy as np

from evimart.responders.nuisance.basis import Basis
from evimart.responders.nuisance.crossfit import CrossFit, cross_fit
from evimart.responders.nuisance.search import FeatureSearch, find_largest
from evimart.responders.patients.follow_up import FollowUp
from evimart.responders.patients.prepared import Patients
from evimart.stats.cox import fit_cox
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.survival import SurvivalData, compute_baseline_hazard

MIN_MODELLED_COUNT = 10  # training rows with a cause, below which its hazard has no covariates
_SLOPE_PENALTY = 10.0
_MAX_BASELINE_COLUMNS = 20
_MIN_BASELINE_GAIN = 9.0  # a squared z statistic
_GRID_QUANTILES = np.arange(1, 20) / 20


def fit_log_hazards(
    basis: Basis,
    patients: Patients,
    follow_up: FollowUp,
    is_cause: np.ndarray,
    seed: int,
    *,
    has_cox_baseline: bool = True,
) -> CrossFit:
    """Cross-fit each patient's log relative hazard of a cause, with a row for each arm.

    Cox's model is fitted as a Poisson one, whose exposure is the arm's cumulative baseline hazard.

    Args:
        basis: The covariates.
        patients: The cohort.
        follow_up: Its follow-up, of which the part up to the horizon is used.
        is_cause: Whose follow-up ended in the cause.
        seed: Determines the folds.
        has_cox_baseline: Whether a small Cox model gives the baseline. The marginal hazard absorbs
            part of the effect of a covariate that shortens follow-up, such as the entry date.
    """
    time, is_recorded = np.minimum(follow_up.time, follow_up.horizon), ~patients.is_missing
    is_cause = is_cause & (follow_up.time <= follow_up.horizon)
    if is_cause[patients.is_training].sum() < MIN_MODELLED_COUNT:
        return CrossFit(np.zeros((2, len(time))), np.zeros(len(basis.columns)))
    is_fitting = patients.is_training & is_recorded
    arms = [np.flatnonzero(is_fitting & (patients.treated == arm)) for arm in (0, 1)]

    def compute_exposure(columns: np.ndarray) -> np.ndarray:
        exposure = np.zeros(len(time))
        for rows in arms:
            risks = np.ones(len(rows))
            if len(columns):
                design = DesignMatrix.from_columns(list(columns), rows)
                penalty = np.full(design.column_count, _SLOPE_PENALTY)
                risks = np.exp(design.predict(fit_cox(design, time[rows], is_cause[rows], penalty)))
            times, hazards = compute_baseline_hazard(time[rows], is_cause[rows], risks)
            hazards = hazards[np.searchsorted(times, time[rows], side="right")] * risks.mean()
            exposure[rows] = hazards.clip(0, 10)  # unbounded if a last patient has the event
        return exposure

    exposure = compute_exposure(np.zeros(0))
    if has_cox_baseline and (features := basis.main_effects):
        search = FeatureSearch(basis, is_fitting * is_cause - exposure, exposure)
        gains = search.compute_gains(features)
        strong = [
            j for j in find_largest(gains, _MAX_BASELINE_COLUMNS) if gains[j] > _MIN_BASELINE_GAIN
        ]
        exposure = compute_exposure(basis.evaluate([features[j] for j in strong]))
    weights, is_training = is_recorded * 1.0, patients.is_training
    fit = cross_fit(basis, is_cause * 1.0, weights, is_training, seed, patients.treated, exposure)
    return replace(fit, predictions=np.log(fit.predictions))


@dataclass(frozen=True)
class _Hazard:
    """One cause in one arm: every patient's relative hazard, and the cumulative baseline."""

    risks: np.ndarray
    times: np.ndarray
    baseline: np.ndarray

    def integrate(self, rows: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return the cumulative hazard of `rows` after `start`, up to and including `end`."""
        first, last = (self.baseline[np.searchsorted(self.times, t, "right")] for t in (start, end))
        return self.risks[rows] * (last - first)


class HazardModel:
    """Predicts success at the horizon. Only training rows fit its baselines.

    Args:
        patients: The cohort.
        follow_up: Its follow-up.
        log_hazards: Cross-fitted log relative hazards by cause (event, death), arm and patient.
    """

    def __init__(self, patients: Patients, follow_up: FollowUp, log_hazards: np.ndarray) -> None:
        self.follow_up, self.log_hazards = follow_up, log_hazards
        is_fitting = patients.is_training & ~patients.is_missing
        self._hazards = [
            [
                _fit_hazard(follow_up, is_cause, is_fitting & (patients.treated == arm), logs[arm])
                for is_cause, logs in zip(_list_causes(follow_up), log_hazards, strict=True)
            ]
            for arm in (0, 1)
        ]

    def compute_hazard(
        self, arm: int, rows: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """Return the cumulative hazard of both causes after `start`, up to and including `end`."""
        event, death = (hazard.integrate(rows, start, end) for hazard in self._hazards[arm])
        return event + death

    def predict_success(self, arm: int, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return P(success at the horizon | alive and event-free at `times`) under `arm`.

        Args:
            arm: 1 for the treatment, 0 for the comparator.
            rows: The patients' indices.
            times: Any array that broadcasts with `rows`. Use -inf for the start of follow-up.
        """
        horizon = np.array(self.follow_up.horizon)
        event, death = self._hazards[arm]
        if self.follow_up.death_strategy != "competing" or not len(death.times):
            return np.exp(-self.compute_hazard(arm, rows, times, horizon))
        # Work back from the horizon, taking the two hazards as proportional within each step.
        quantiles = np.quantile(np.r_[event.times, death.times], _GRID_QUANTILES)
        grid = np.r_[-np.inf, np.unique(quantiles), horizon]
        success = np.ones(np.broadcast_shapes(rows.shape, np.shape(times)))
        for start, end in zip(grid[-2::-1], grid[:0:-1], strict=True):
            starts = np.clip(times, start, end)
            events, deaths = event.integrate(rows, starts, end), death.integrate(rows, starts, end)
            total = (events + deaths).clip(1e-300)
            success += np.expm1(-total) * (success - deaths / total)
        return success


def _list_causes(follow_up: FollowUp) -> tuple[np.ndarray, np.ndarray]:
    """Return who had the event, and who had a death that is not treated as censoring."""
    return follow_up.is_event, follow_up.is_death & follow_up.is_complete


def _fit_hazard(
    follow_up: FollowUp, is_cause: np.ndarray, is_fitting: np.ndarray, log_hazards: np.ndarray
) -> _Hazard:
    """Rescale `log_hazards`, which the penalties attenuate, and fit the baseline."""
    data = SurvivalData.from_times(follow_up.time, is_cause, is_fitting).select(is_fitting)
    data = data.truncate(follow_up.horizon)
    centred = log_hazards - log_hazards[is_fitting].mean()
    design, penalty = DesignMatrix(centred[is_fitting, None]), np.array([_SLOPE_PENALTY])
    risks = np.exp(centred * fit_cox(design, data.time, data.is_event, penalty, prior_mean=1.0))
    return _Hazard(risks, *compute_baseline_hazard(data.time, data.is_event, risks[is_fitting]))
