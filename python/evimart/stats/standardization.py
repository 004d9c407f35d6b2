"""Standardising each arm's hazards to the patients who would be at risk without censoring.

Censoring weights can't represent patients of whom none like them remain: late entrants near the
horizon, or those who all but surely stop treatment. A Cox model gives the mean relative hazard in
the weighted risk set, and in the risk set with the censored put back. Their ratio scales the
hazard. It tends to 1 where the weights suffice, and is exactly 1 without censoring.
"""

from dataclasses import dataclass, replace

import numpy as np

from evimart.stats.cox import fit_cox
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.rates import fit_rates
from evimart.stats.risk_sets import Increments, RiskSets, build_risk_sets
from evimart.stats.survival import HazardFactors, SurvivalData, compute_baseline_hazard

_MIN_EVENTS = 10  # of a cause in an arm, below which its hazard has no covariates
_GRID_SIZE = 12
_PENALTY = 4.0  # on the coefficient of a standardised predictor


@dataclass(frozen=True)
class _CauseModel:
    """The Cox model of one cause: whose follow-up ended in it, and the relative hazards."""

    is_cause: np.ndarray
    risks: np.ndarray


def standardize_hazards(
    data: SurvivalData,
    is_death: np.ndarray,
    predictors: np.ndarray,
    baseline_weights: np.ndarray,
    horizon: float,
) -> SurvivalData:
    """Return `data` with its `hazard_factors`.

    Args:
        data: Follow-up, weighted for censoring.
        is_death: Which of its events and competing events are deaths. They get their own model.
        predictors: A few rows of values for each patient, which predict the events or censoring.
        baseline_weights: The weights without those for censoring.
        horizon: Censoring after it is left as it is, unless the weights go on changing.
    """
    factors, errors = np.ones(len(data.time)), np.zeros((2, len(predictors), len(data.time)))
    for is_arm in ~data.treated, data.treated:
        rows = np.flatnonzero(is_arm & (data.weights[0] > 0))
        arm = replace(data, hazard_factors=None).select(is_arm)
        causes = enumerate(arm.is_ended & np.array([~is_death[rows], is_death[rows]]))
        if not (modelled := {i: cause for i, cause in causes if cause.sum() >= _MIN_EVENTS}):
            continue
        design = DesignMatrix.from_columns(list(predictors), rows)
        models = {index: _fit_cause(design, arm.time, cause) for index, cause in modelled.items()}
        observed = RiskSets(arm, np.unique(arm.time[arm.is_ended]))
        sets = _CompleteRiskSets(observed, list(models.values()), baseline_weights[rows], horizon)
        limits = observed.at_risk / observed.sum_by_time(observed.list_events(arm.is_ended))
        for index, model in models.items():
            events = observed.list_events(model.is_cause)
            ratios, slopes, residuals = sets.compare(model.risks, design, events)
            information = residuals @ residuals.T + _PENALTY * np.eye(len(predictors))
            limit = limits[observed.times.searchsorted(events.time)]  # no hazard may exceed 1
            factors[rows[events.rows]] = np.minimum(ratios, limit)
            root = np.linalg.cholesky(information)
            errors[index][:, rows[events.rows]] = np.linalg.solve(root, slopes)
    return replace(data, hazard_factors=HazardFactors(factors, np.r_[errors[0], errors[1]]))


def standardize_increments(
    arm: SurvivalData,
    increments: Increments,
    predictors: np.ndarray,
    baseline_weights: np.ndarray,
    horizon: float,
) -> Increments:
    """Scale one arm's counts or costs, which only death ends, as `standardize_hazards` does."""
    accruals = increments.take(increments.amount > 0)
    if len(np.unique(accruals.rows)) < _MIN_EVENTS:
        return increments
    design = DesignMatrix.from_columns(list(predictors), np.arange(len(arm.time)))
    risks, influences = fit_rates(design, arm.time, accruals, _PENALTY)
    deaths = [_fit_cause(design, arm.time, arm.is_ended)] if arm.is_ended.any() else []
    [observed] = build_risk_sets([arm], increments.time)
    sets = _CompleteRiskSets(observed, deaths, baseline_weights, horizon)
    ratios, slopes, _ = sets.compare(risks, design, increments)
    return replace(
        increments, amount=increments.amount * ratios, errors=slopes, influences=influences
    )


def _fit_cause(design: DesignMatrix, time: np.ndarray, is_cause: np.ndarray) -> _CauseModel:
    coefficients = fit_cox(design, time, is_cause, np.full(design.column_count, _PENALTY))
    return _CauseModel(is_cause, np.exp(design.predict(coefficients)))


class _CompleteRiskSets:
    """One arm's risk sets as if nobody had been censored.

    Args:
        observed: The risk sets as weighted for censoring.
        models: One for each cause that ends follow-up.
        weights: The weights without those for censoring.
        horizon: As for `standardize_hazards`.
    """

    def __init__(
        self, observed: RiskSets, models: list[_CauseModel], weights: np.ndarray, horizon: float
    ) -> None:
        arm, times = observed.data, observed.times
        self._observed, self._weights = observed, weights
        self._last = max(times.searchsorted(max(horizon, arm.edges.max(initial=0)), "right") - 1, 0)
        fixed = SurvivalData.from_times(arm.time, arm.is_event, arm.treated, weights)
        self._followed = RiskSets(fixed, times)
        self._unended = RiskSets(
            replace(fixed, time=np.where(arm.is_ended, arm.time, np.inf)), times
        )

        # The probability that censoring hid an event. Its total is smooth, so a grid suffices.
        self._is_censored = is_censored = ~arm.is_ended & (arm.time < times[-1])
        self._grid = grid = np.union1d(
            np.linspace(times[0], times[-1], _GRID_SIZE),
            np.quantile(times, np.linspace(0, 1, _GRID_SIZE)),
        )
        hazards = np.zeros((len(grid), is_censored.sum()))
        for model in models:
            steps, baseline = compute_baseline_hazard(arm.time, model.is_cause, model.risks)
            at_exit = baseline[steps.searchsorted(arm.time[is_censored], "right")]
            later = (baseline[steps.searchsorted(grid), None] - at_exit).clip(0)
            hazards += model.risks[is_censored] * later
        self._hidden = -np.expm1(-hazards)

    def compare(
        self, risks: np.ndarray, design: DesignMatrix, events: Increments
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Compare the mean of `risks` here with that in the observed risk sets.

        Returns:
            For each of `events`: the ratio at its time; the derivatives of its log by the
            coefficients of `design`; and the patient's covariates less their mean in the risk set.
        """
        columns = design.list_columns()
        columns -= columns.min(axis=1, keepdims=True)
        values = np.vstack([np.ones(len(risks)), risks, risks * columns])
        observed = np.array([self._observed.sum_at_risk(row) for row in values])
        complete = np.array([self._sum_at_risk(row) for row in values])
        ratios = complete[1] / complete[0] * observed[0] / observed[1]
        means, indices = observed[2:] / observed[1], self._observed.times.searchsorted(events.time)
        slopes, held = complete[2:] / complete[1] - means, indices.clip(0, self._last)
        return ratios[held], slopes[:, held], columns[:, events.rows] - means[:, indices]

    def _sum_at_risk(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted total of the non-negative `values` in each risk set."""
        by_grid = self._hidden @ (self._weights * values)[self._is_censored]
        hidden = np.interp(self._observed.times, self._grid, by_grid)
        sums = self._unended.sum_at_risk(values) - hidden
        return np.maximum(sums, self._followed.sum_at_risk(values))  # interpolation can overshoot
