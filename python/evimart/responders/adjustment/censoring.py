"""Inverse probability weights for censoring, and the doubly robust outcome that uses them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
lazy from scipy.optimize import minimize

from evimart.responders.adjustment.hazards import HazardModel
from evimart.responders.patients.follow_up import FollowUp
from evimart.stats.cox import fit_cox
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.options import Ties
from evimart.stats.survival import compute_baseline_hazard

_MAX_WEIGHT = 100
_MAX_UNREACHABLE_SHARE = 0.15
_EDGE_QUANTILES = np.arange(1, 11) / 10  # of the censoring times
_LATE_EDGE_QUANTILES = np.arange(1, 6) / 6  # of the discontinuations after the horizon
_TILT_PENALTY = 0.002

type DesignBuilder = Callable[[np.ndarray], tuple[DesignMatrix, np.ndarray]]
"""From patients' indices to their covariates, and each coefficient's ridge penalty."""


@dataclass(frozen=True)
class CensoringModel:
    """One arm's model of censoring before the horizon, and of discontinuation after it too.

    Attributes:
        edges: The ends of the intervals.
        at_outcome: 1 / P(uncensored when the outcome became known), or 0 for the censored.
        stabilised: The weight in each interval, over that of the arm as a whole.
        marginal: The weight of the arm as a whole in each interval, as a column.
        predictor: The log relative hazard of censoring, given all covariates.
    """

    edges: np.ndarray
    at_outcome: np.ndarray
    stabilised: np.ndarray
    marginal: np.ndarray
    predictor: np.ndarray


@dataclass(frozen=True)
class _CauseModel:
    """One cause of censoring: its times, and its cumulative hazards after 0, 1, ... of them."""

    times: np.ndarray
    risks: np.ndarray
    baseline: np.ndarray
    marginal: np.ndarray
    predictor: np.ndarray


def find_interval_edges(follow_up: FollowUp) -> np.ndarray:
    """Return the times after which censoring weights are updated."""
    times = follow_up.time[follow_up.is_censored]
    edges = np.quantile(times, _EDGE_QUANTILES, method="lower") if len(times) else times
    # A hazard ratio may use follow-up past the horizon, where patients go on stopping treatment.
    is_late = (follow_up.time >= follow_up.horizon) & (follow_up.time < follow_up.end)
    if follow_up.is_stopped is not None and len(
        late := follow_up.time[follow_up.is_stopped & is_late]
    ):
        late_edges = np.quantile(late, _LATE_EDGE_QUANTILES, method="lower")
        edges = np.r_[edges, follow_up.horizon, late_edges]
    return np.unique(edges)


def fit_censoring(
    follow_up: FollowUp, rows: np.ndarray, edges: np.ndarray, builders: Sequence[DesignBuilder]
) -> CensoringModel:
    """Fit a Cox model of censoring, on the first covariates that leave follow-up uncertain.

    Where an entry date or a site all but determines censoring, no weight can represent the patients
    who can't reach the horizon. The hazard model extrapolates over such covariates instead.
    Discontinuation has other causes and other times than loss to follow-up, so it gets a model of
    its own, and the two cumulative hazards add.

    Args:
        follow_up: The whole cohort's follow-up.
        rows: The indices of one arm's patients with a recorded time.
        edges: The ends of the intervals.
        builders: Sets of covariates, the fullest first. The last resort is no covariate.
    """
    follow_up = follow_up.take(rows)
    is_censored = follow_up.is_censored
    causes: list[tuple[np.ndarray, Ties]] = [(is_censored, "breslow")]
    if follow_up.is_stopped is not None and follow_up.is_stopped.any():
        is_stopped = follow_up.is_stopped & (follow_up.time <= edges.max(initial=-np.inf))
        # Efron's method, since a third of patients can stop when their first fill runs out.
        causes = [(is_censored & ~is_stopped, "breslow"), (is_stopped, "efron")]
    designs = [cache(partial(build_design, rows)) for build_design in builders]
    own, common = np.zeros((len(edges) + 1, len(rows))), np.zeros((len(edges) + 1, 1))
    at_outcome, predictor = np.zeros(len(rows)), np.zeros(len(rows))
    for is_cause, ties in causes:
        model = _fit_cause(follow_up.time, is_cause, ties, designs)
        # An interval takes the cumulative hazard midway between its start and its end.
        starts = np.searchsorted(model.times, np.r_[-np.inf, edges], side="right")
        ends = np.searchsorted(model.times, np.r_[edges, np.inf])
        own += (model.baseline[starts] + model.baseline[ends])[:, None] / 2 * model.risks
        common += (model.marginal[starts] + model.marginal[ends])[:, None] / 2
        known_times = np.minimum(follow_up.time, follow_up.horizon)
        at_outcome += model.risks * model.baseline[np.searchsorted(model.times, known_times)]
        predictor += model.predictor
    limit = np.log(_MAX_WEIGHT)
    return CensoringModel(
        edges=edges,
        at_outcome=~is_censored * np.exp(at_outcome.clip(0, limit)),
        stabilised=np.exp(own.clip(0, limit) - common.clip(0, limit)),
        marginal=np.exp(common.clip(0, limit)),
        predictor=predictor,
    )


def _fit_cause(
    time: np.ndarray,
    is_cause: np.ndarray,
    ties: Ties,
    builders: Sequence[Callable[[], tuple[DesignMatrix, np.ndarray]]],
) -> _CauseModel:
    times = np.unique(time[is_cause])
    # The count of censoring times that each is at risk for: an event precedes a tied censoring.
    ranks = np.searchsorted(times, time) + is_cause
    risks, predictors = np.ones(len(time)), []
    baseline = marginal = compute_baseline_hazard(ranks, is_cause, risks)[1]
    for build_design in builders if len(times) else ():
        design, penalty = build_design()
        coefficients = fit_cox(design, ranks, is_cause, penalty.clip(1), ties=ties)
        predictor = design.predict(coefficients)
        predictors.append((predictor - predictor.mean()).clip(-30, 30))
        _, candidate = compute_baseline_hazard(ranks, is_cause, np.exp(predictors[-1]), ties)
        is_unreachable = np.exp(predictors[-1]) * candidate[-1] > marginal[-1] + np.log(_MAX_WEIGHT)
        if is_unreachable.mean() <= _MAX_UNREACHABLE_SHARE:
            risks, baseline = np.exp(predictors[-1]), candidate
            break
    predictor = predictors[0] if predictors else np.zeros(len(time))
    return _CauseModel(times, risks, baseline, marginal, predictor)


def impute_outcomes(
    hazards: HazardModel,
    arm: int,
    rows: np.ndarray,
    censoring: CensoringModel,
    weights: np.ndarray,
) -> np.ndarray:
    """Return an outcome whose mean is P(success) if the hazard or the censoring model is right.

    It is the predicted success at day 0, plus each later change in that prediction over the
    probability of being followed then. Without censoring the changes add up to the outcome itself.

    Args:
        hazards: The outcome model.
        arm: 1 for the treatment, 0 for the comparator.
        rows: The indices of that arm's patients with a recorded time.
        censoring: The censoring model of those patients.
        weights: Their treatment and missingness weights.
    """
    follow_up = hazards.follow_up.take(rows)
    if not follow_up.is_censored.any():
        return follow_up.success
    edges = censoring.edges[censoring.edges < follow_up.horizon]
    bounds = np.r_[-np.inf, edges, follow_up.horizon][:, None]
    times = np.minimum(bounds, follow_up.time)
    has_ended = follow_up.is_complete & (follow_up.time <= bounds)
    predicted = np.where(has_ended, follow_up.success, hazards.predict_success(arm, rows, times))

    # How far a proportional error in each interval's hazard moves the prediction: in the time
    # that was observed, and in the time that censoring hid.
    event_free = np.exp(-hazards.compute_hazard(arm, rows, times, bounds[-1]))
    unobserved = np.diff(hazards.compute_hazard(arm, rows, times, bounds), axis=0)
    observed = np.diff(event_free, axis=0)
    complete = observed + follow_up.is_censored * event_free[-1] * unobserved
    directions = [*hazards.log_hazards[:, arm, rows], censoring.predictor]
    interval_weights = _calibrate_weights(
        (censoring.stabilised * censoring.marginal)[: len(edges) + 1],
        directions,
        observed * weights,
        complete * weights,
    )
    return predicted[0] + (interval_weights * np.diff(predicted, axis=0)).sum(axis=0)


def _calibrate_weights(
    weights: np.ndarray, directions: list[np.ndarray], observed: np.ndarray, complete: np.ndarray
) -> np.ndarray:
    """Tilt `weights` until errors of the hazard model along `directions` cancel to first order.

    That removes the bias of a shrunken hazard model, and keeps the influence function valid where
    the censoring model had to omit a covariate.

    Args:
        weights: The initial weight of each interval (rows) and patient (columns).
        directions: Values for each patient.
        observed: The sensitivities of the observed follow-up, shaped like `weights`.
        complete: Those of the follow-up without censoring, which the weighted ones must match.
    """
    is_informative = observed.sum(axis=1) > 0
    if not is_informative.any():
        return weights
    design = DesignMatrix.from_columns(directions, np.arange(weights.shape[1]))
    shares = complete[is_informative] / complete[is_informative].sum()
    initial = (weights * observed)[is_informative]
    interval_shares, target = shares.sum(axis=1), design.sum_columns(shares.sum(axis=0))

    def compute_loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        tilt = np.exp(design.predict(beta).clip(-30, 30))
        sums = initial @ tilt
        gradient = design.sum_columns(tilt * ((interval_shares / sums) @ initial)) - target
        loss = interval_shares @ np.log(sums) - target @ beta + _TILT_PENALTY * beta @ beta / 2
        return loss, gradient + _TILT_PENALTY * beta

    beta = minimize(compute_loss, np.zeros(design.column_count), jac=True, method="L-BFGS-B").x
    tilt, tilted = np.exp(design.predict(beta).clip(-30, 30)), weights.copy()
    scales = complete[is_informative].sum(axis=1) / (initial @ tilt)
    tilted[is_informative] *= scales[:, None] * tilt
    return tilted
