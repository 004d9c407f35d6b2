"""E-values: how strong an unmeasured confounder would have to be (VanderWeele and Ding, 2017)."""

import numpy as np

from evimart.responders.study import Study
from evimart.stats.estimates import Z_95, Estimate
from evimart.stats.pseudo_outcomes import PseudoOutcomes


def compute_e_values(outcomes: PseudoOutcomes, study: Study) -> tuple[float, float]:
    """Return the E-values of the estimate, and of the confidence limit nearer to no effect."""
    ratio = _estimate_risk_ratio(outcomes, study)
    strengths = np.exp([abs(ratio.value), np.maximum(abs(ratio.value) - Z_95 * ratio.std_error, 0)])
    point, limit = strengths + np.sqrt(strengths * (strengths - 1))
    return point, limit


def compute_outcome_deviation(outcomes: PseudoOutcomes) -> float:
    return float(outcomes.outcome[outcomes.observed.any(axis=0)].std(ddof=1))


def _estimate_risk_ratio(outcomes: PseudoOutcomes, study: Study) -> Estimate:
    """Return the rarer outcome's risk ratio, or exp(0.91 d) for a difference of d deviations."""
    if not study.is_numeric:
        is_success_rarer = outcomes.total.sum() <= outcomes.mass.sum() / 2
        return (outcomes if is_success_rarer else outcomes.invert()).estimate_effect("ratio")
    effect = outcomes.estimate_effect("difference")
    unit = 0.91 / (compute_outcome_deviation(outcomes) or np.nan)
    return Estimate(effect.value * unit, effect.std_error * unit, True)
