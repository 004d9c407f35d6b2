"""Propensity score weights, and their calibration to a target population."""

import numpy as np

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import fit_regression
from evimart.stats.links import LOG, LOGIT
from evimart.stats.options import Estimand
from evimart.stats.ridge import fit_ridge_glm

_MIN_RIDGE = 0.005


def fit_logistic_propensity(
    design: DesignMatrix, treated: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Fit the propensity without a penalty. Under separation it approaches 0 or 1."""
    predictor = fit_regression(design, LOGIT, treated, counts).predictor
    return LOGIT.mean(predictor.clip(-30, 30))


def truncate_propensity(propensity: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """Bound the propensity away from 0 and 1 by 5 / (sqrt(n) log n), scaled for unequal arms."""
    margin = min(5 / (np.sqrt(len(treated)) * np.log(len(treated))), 0.05)
    share = treated.mean()
    return propensity.clip(margin * min(2 * share, 1), 1 - margin * min(2 - 2 * share, 1))


def compute_preference(propensity: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """Return the preference score: the propensity as it would be with arms of equal size."""
    share = treated.mean()
    return propensity * (1 - share) / (propensity * (1 - share) + (1 - propensity) * share)


def compute_inverse_weights(
    propensity: np.ndarray, treated: np.ndarray, estimand: Estimand, counts: np.ndarray
) -> np.ndarray:
    """Return stabilised inverse probability weights, odds weights or overlap weights."""
    if estimand == "treated":
        return np.where(treated, 1, propensity / (1 - propensity))
    if estimand == "overlap":
        return np.where(treated, 1 - propensity, propensity)
    share = counts @ treated / counts.sum()
    return np.where(treated, share / propensity, (1 - share) / (1 - propensity))


def compute_target_mass(
    propensity: np.ndarray, treated: np.ndarray, estimand: Estimand
) -> np.ndarray:
    """Return each patient's weight in the target population of `estimand`.

    With h(e) = 1, e or e (1 - e), this is h(e) + h'(e) (A - e), which is insensitive to first
    order to an error in the propensity e.
    """
    if estimand == "everyone":
        return np.ones(len(treated))
    return treated.astype(float) if estimand == "treated" else (treated - propensity) ** 2


def balance_weights(
    design: DesignMatrix,
    treated: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    counts: np.ndarray,
    exact_columns: np.ndarray,
) -> np.ndarray:
    """Tilt each arm's weights by exp(X b) until its means are close to the target population's.

    A ridge penalty on b, which grows with the columns per patient, accepts a little imbalance for
    less variable weights, and gives a solution where exact balance is infeasible.

    Args:
        design: The covariates to balance.
        treated: Each patient's arm.
        weights: The initial weights.
        mass: Each patient's weight in the target population.
        counts: How many times each patient is in the sample, which may be 0.
        exact_columns: The indices in `design` that get only the minimum penalty.
    """
    target = design.sum_columns(mass * counts) / (mass @ counts)
    tilted = weights.copy()
    for arm in map(np.flatnonzero, np.array([~treated, treated]) & (counts > 0)):
        share = (weights * counts)[arm] / (weights[arm] @ counts[arm])
        size = 1 / (share**2 @ (1 / counts[arm]))
        ridge = max(0.5 * design.column_count / size, _MIN_RIDGE)
        penalty = np.r_[0, np.full(design.column_count - 1, ridge)]
        penalty[exact_columns] = _MIN_RIDGE
        members = design.take(arm, np.float32)
        tilt = fit_ridge_glm(members, LOG, size * share, size * target, size * penalty)
        tilted[arm] *= np.exp(members.predict(tilt))
    return tilted


def compute_effective_size(weights: np.ndarray) -> float:
    """Return Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
