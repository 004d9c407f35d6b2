"""Cox's model with the arm as its only covariate, from the two arms' risk sets."""

import numpy as np
lazy from scipy.optimize import brentq

from evimart.stats.cox import EventTerms
from evimart.stats.estimates import Estimate
from evimart.stats.options import Ties
from evimart.stats.risk_sets import RiskSets, build_risk_sets
from evimart.stats.survival import SurvivalData

_MAX_LOG_RATIO = 50


class ArmLikelihood:
    """The partial likelihood, as one term for each event.

    Args:
        arms: The comparator's risk sets, then the treatment's, at the same times.
        ties: The approximation for tied event times.
    """

    def __init__(self, arms: list[RiskSets], ties: Ties) -> None:
        self._arms, self._events = arms, [arm.list_events(arm.data.is_event) for arm in arms]
        totals = np.array([arm.sum_by_time(e) for arm, e in zip(arms, self._events, strict=True)])
        at_risk = np.array([arm.at_risk for arm in arms])
        # The maximum is finite only if each arm has an event while the other is at risk.
        self._is_bounded = (totals * at_risk[::-1]).any(axis=1).all()
        times, event_times = arms[0].times, np.concatenate([e.time for e in self._events])
        self._terms = terms = EventTerms(np.searchsorted(times, event_times), len(times), ties)
        self._sizes = terms.compute_sizes(at_risk, totals)
        self._weights = totals.sum(axis=0)[terms.indices] / terms.tie_counts
        self._treated_total = totals[1].sum()

    def estimate_ratio(self, *, is_robust: bool = True) -> Estimate:
        """Return the hazard ratio. If `is_robust`, its error is Lin and Wei's sandwich."""
        if not self._is_bounded:
            return Estimate(is_ratio=True)
        coefficient = brentq(self._compute_score, -_MAX_LOG_RATIO, _MAX_LOG_RATIO)
        shares = self._compute_shares(coefficient)
        information = self._weights @ (shares * (1 - shares))
        variance = self._compute_score_variance(coefficient) if is_robust else information
        return Estimate(coefficient, float(np.sqrt(variance) / information), True)

    def compute_score_p_value(self) -> float:
        """Test equal hazards by the robust score test, which needs no event in one of the arms."""
        std_error = float(np.sqrt(self._compute_score_variance(0)))
        return Estimate(self._compute_score(0), std_error).p_value

    def _compute_shares(self, coefficient: float) -> np.ndarray:
        """Return the treated arm's share of each term's risk."""
        return self._sizes[1] / (self._sizes[0] * np.exp(-coefficient) + self._sizes[1])

    def _compute_score(self, coefficient: float) -> float:
        return self._treated_total - self._weights @ self._compute_shares(coefficient)

    def _compute_score_variance(self, coefficient: float) -> float:
        """Return the sum of the patients' squared score residuals, and the hazard factors' part."""
        shares, risks = self._compute_shares(coefficient), np.exp([0, coefficient])
        hazards, variance = self._weights / (risks @ self._sizes), 0.0
        for flag, arm in enumerate(self._arms):
            expected = risks[flag] * hazards * (flag - shares)
            observed = (flag - shares) / self._terms.tie_counts + self._terms.removed * expected
            jumps, steps = map(self._terms.sum_by_time, (observed, expected))
            residuals = arm.sum_by_patient(self._events[flag], jumps) - arm.integrate(steps)
            shifts = arm.propagate_errors(self._events[flag], jumps)
            variance += residuals @ residuals + shifts @ shifts + arm.compute_other_variance(steps)
        return variance


def estimate_hazard_ratio(data: SurvivalData, ties: Ties, *, is_weighted: bool = True) -> Estimate:
    """Fit Cox's model on the arm alone. With weights, the error is Lin and Wei's sandwich."""
    if not is_weighted:
        data = SurvivalData.from_times(data.time, data.is_event, data.treated)
    return ArmLikelihood(build_risk_sets(data.split_arms()), ties).estimate_ratio(
        is_robust=is_weighted
    )
