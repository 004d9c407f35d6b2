"""Treatment effects as a weighted regression in which nuisance errors nearly cancel.

With h the precision of an arm's outcome on the link scale and e the propensity, the treatment A
is centred at a = e h1 / (e h1 + (1 - e) h0). Each patient then gives a pseudo-outcome for their
own effect, of precision h (A - a)^2. For a difference with constant variance this is the
R-learner; for the other links it is one Newton step of Gao and Hastie's DINA.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import logit

from evimart.responders.orthogonal.data import ScoreData

# "hazard_ratio" compares the cumulative hazards of failure by the horizon, whatever their shapes.
type Effect = Literal["odds_ratio", "hazard_ratio", "ratio", "difference"]


@dataclass(frozen=True)
class PseudoOutcomes:
    effects: np.ndarray  # noisy, on the link scale
    weights: np.ndarray  # proportional to their precision
    predicted: np.ndarray  # the outcome model's effects

    def estimate_dispersion(self, fitted: np.ndarray) -> float:
        """Return the sandwich estimate, which holds even if the weights are not precisions."""
        gradient = self.weights * (self.effects - fitted)
        floor = 1e-3 * np.sum((self.weights * (self.effects - self.compute_mean())) ** 2) + 1e-30
        return float(max(gradient @ gradient, floor) / self.weights.sum())

    def compute_mean(self) -> float:
        return float(np.average(self.effects, weights=self.weights))


def compute_pseudo_outcomes(data: ScoreData, effect: Effect) -> PseudoOutcomes:
    """Return a pseudo-outcome and a precision for each row, on the scale of `effect`."""
    observed, means = (data.treated.astype(int), np.arange(len(data))), clip_means(data, effect)
    errors = data.outcome - means[observed]
    if data.is_binary:
        variances = means * (1 - means)
        if effect == "difference":
            variances = (variances + variances.mean()) / 2
        elif effect == "ratio":
            variances = means * (1 - (means + _compute_success_rate(data)) / 2)
    else:
        variances = _estimate_variances(errors, means, observed[0])
        errors = _winsorize(errors, variances[observed])

    links, slopes = apply_link(means, effect)
    precisions = slopes**2 / variances
    propensity = np.clip(data.nuisance.propensity, 0.005, 0.995)
    by_arm = precisions * [1 - propensity, propensity]
    contrast = observed[0] - by_arm[1] / by_arm.sum(axis=0)
    predicted, weights = links[1] - links[0], precisions[observed] * contrast**2
    return PseudoOutcomes(
        predicted + errors / slopes[observed] / contrast, weights / weights.mean(), predicted
    )


def clip_means(data: ScoreData, effect: Effect) -> np.ndarray:
    """Return the expected outcomes under the comparator and the treatment, away from 0 and 1.

    Extreme predictions are the least reliable, and would otherwise get the most weight.
    """
    means = np.array([data.nuisance.if_comparator, data.nuisance.if_treated])
    if data.is_binary:
        rate = _compute_success_rate(data)
        return np.clip(means, rate / 20, 1 - (1 - rate) / 20)
    return np.maximum(means, np.abs(data.outcome).mean() / 10) if effect == "ratio" else means


def compute_mean_derivatives(data: ScoreData, effect: Effect) -> np.ndarray:
    """Return each row's absolute gain for a unit of effect on the scale of `effect`."""
    comparator, treated = clip_means(data, effect)
    return apply_link(comparator + data.treated.mean() * (treated - comparator), effect)[1]


def _compute_success_rate(data: ScoreData) -> float:
    return float(np.clip(data.outcome.mean(), 0.5 / len(data), 1 - 0.5 / len(data)))


def apply_link(means: np.ndarray, effect: Effect) -> tuple[np.ndarray, np.ndarray]:
    """Return `means` on the link scale, and the derivative of the mean there."""
    if effect == "odds_ratio":
        return logit(means), means * (1 - means)
    if effect == "hazard_ratio":
        return -np.log(-np.log(means)), -means * np.log(means)
    if effect == "ratio":
        return np.log(means), means
    return means, np.ones_like(means)


def _estimate_variances(errors: np.ndarray, means: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Estimate each arm's outcome variance by quartile of its prediction, with shrinkage."""
    overall = np.mean(errors**2) + 1e-12 * np.var(means) + 1e-100
    variances = np.empty_like(means)
    for arm, mean in enumerate(means):
        quarters = np.digitize(mean, np.quantile(mean, [0.25, 0.5, 0.75]))
        observed = quarters[arms == arm]
        squares = np.bincount(observed, errors[arms == arm] ** 2, 4) + 30 * overall
        variances[arm] = (squares / (np.bincount(observed, minlength=4) + 30))[quarters]
    return 0.85 * variances + 0.15 * overall


def _winsorize(errors: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Cap the largest 0.5% of errors, if past four standard deviations, as costs often are."""
    deviations = np.sqrt(variances)
    cap = deviations * max(4, np.quantile(np.abs(errors) / deviations, 0.995))
    return np.clip(errors, -cap, cap)
