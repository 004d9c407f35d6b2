"""Empirical calibration with negative controls (Schuemie et al. 2014), and heterogeneity tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, stdtr, stdtrit
lazy from scipy.optimize import minimize_scalar

from evimart.stats.estimates import Estimate

MIN_CONTROL_COUNT = 5
_GRID = np.linspace(0, 1, 41) ** 2


@dataclass(frozen=True)
class CalibratedEstimate:
    """On the natural scale of a ratio."""

    estimate: float
    ci_low: float
    ci_high: float
    p_value: float


@dataclass(frozen=True)
class EmpiricalNull:
    """A normal distribution of systematic error, on the log scale.

    Attributes:
        mean: The mean systematic error.
        deviation: Its standard deviation between outcomes.
        mean_variance: The sampling variance of `mean`.
        control_count: The number of negative controls with an estimate.
        p_value: Of the likelihood ratio test that there is no systematic error.
    """

    mean: float
    deviation: float
    mean_variance: float
    control_count: int
    p_value: float

    @property
    def expected_absolute_error(self) -> float:
        """The expected absolute systematic error (EASE): the mean of a folded normal."""
        if not self.deviation:
            return abs(self.mean)
        z = self.mean / self.deviation
        spread = self.deviation * np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2)
        return float(spread + self.mean * (1 - 2 * ndtr(-z)))

    def calibrate(self, ratio: Estimate) -> CalibratedEstimate:
        """Remove the mean error from `ratio`, and widen its interval by the error's spread.

        The null is itself estimated, so the variance of its mean is added and the quantiles are
        Student's, as in a prediction interval of a meta-analysis.
        """
        value, degrees = ratio.value - self.mean, self.control_count - 1
        std_error = np.sqrt(ratio.std_error**2 + self.deviation**2 + self.mean_variance)
        margin = stdtrit(degrees, 0.975) * std_error
        estimate, low, high = np.exp(np.minimum([value, value - margin, value + margin], 700))
        return CalibratedEstimate(estimate, low, high, 2 * stdtr(degrees, -abs(value) / std_error))


def fit_empirical_null(controls: Sequence[Estimate]) -> EmpiricalNull | None:
    """Fit the null by maximum likelihood, or return None if too few `controls` have an estimate."""
    values, variances = _list_finite(controls)
    if len(values) < MIN_CONTROL_COUNT:
        return None

    def compute_deviance(deviation: np.ndarray | float) -> np.ndarray:
        """Return -2 log likelihood at the best mean, up to a constant."""
        weights = 1 / (variances + np.expand_dims(np.square(deviation), -1))
        means = (weights @ values / weights.sum(axis=-1))[..., None]
        return (weights * (values - means) ** 2 - np.log(weights)).sum(axis=-1)

    # The profile likelihood can have two modes, so a grid brackets the higher one first.
    grid = _GRID * np.ptp(values)
    best = int(compute_deviance(grid).argmin())
    deviation = 0.0
    if best:
        bounds = grid[best - 1], grid[min(best + 1, len(grid) - 1)]
        deviation = float(minimize_scalar(compute_deviance, bounds=bounds, method="bounded").x)
    weights = 1 / (variances + deviation**2)
    gain = max((values**2 / variances + np.log(variances)).sum() - compute_deviance(deviation), 0)
    # A deviation of 0 is on the boundary, which makes the statistic a mixture of chi-squares.
    p_value = float(chdtrc([1, 2], gain).mean())
    mean = float(weights @ values / weights.sum())
    return EmpiricalNull(mean, deviation, 1 / weights.sum(), len(values), p_value)


def compute_heterogeneity_p_value(estimates: Sequence[Estimate]) -> float:
    """Test that independent `estimates` share one true value, by Cochran's Q."""
    values, variances = _list_finite(estimates)
    if len(values) < 2:
        return np.nan
    residuals = values - np.average(values, weights=1 / variances)
    return float(chdtrc(len(values) - 1, residuals**2 @ (1 / variances)))


def _list_finite(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and variances of the `estimates` that exist."""
    pairs = [(e.value, e.std_error**2) for e in estimates if e.std_error > 0]
    values, variances = np.array(pairs).reshape(-1, 2).T
    return values, variances
