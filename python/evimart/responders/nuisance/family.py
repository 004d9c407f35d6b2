"""The kinds of target, each with its canonical link and its loss."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import fit_glm
from evimart.stats.links import IDENTITY, LOG, LOGIT

_MAX_LOGIT = 9.0  # no prediction is closer to certainty than about 1 in 8,000


@dataclass(frozen=True)
class Target:
    """What a model predicts: 0/1, or a number on a standard scale.

    With `exposure`, a 0/1 value counts events in a Poisson model, and the prediction is a rate.
    """

    values: np.ndarray
    weights: np.ndarray
    is_binary: bool
    exposure: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Target:
        exposure = None if self.exposure is None else self.exposure[rows]
        return Target(self.values[rows], self.weights[rows], self.is_binary, exposure)

    def invert_link(self, link: np.ndarray) -> np.ndarray:
        if not self.is_binary:
            return link
        link = np.clip(link, -_MAX_LOGIT, _MAX_LOGIT)
        return expit(link) if self.exposure is None else np.exp(link)

    def fit_intercept(self) -> float:
        total, size = self.weights @ self.values, self.weights.sum()
        if self.exposure is not None:
            return np.log((total + 0.5) / (self.weights @ self.exposure + 0.5))
        return np.log((total + 0.5) / (size - total + 0.5)) if self.is_binary else total / size

    def compute_gradient(self, link: np.ndarray) -> np.ndarray:
        if self.exposure is not None:
            return self.weights * (self.values - self.exposure * self.invert_link(link))
        return self.weights * (self.values - (expit(link) if self.is_binary else link))

    def compute_curvature(self, link: np.ndarray) -> np.ndarray:
        if not self.is_binary:
            return self.weights
        mean = self.invert_link(link)
        variance = mean * (1 - mean if self.exposure is None else self.exposure)
        return self.weights * np.maximum(variance, 1e-3)

    def compute_loss(self, link: np.ndarray) -> np.ndarray:
        """Return half the deviance of `link`, or of each of its rows, up to a constant."""
        if not self.is_binary:
            return (link - self.values) ** 2 @ self.weights / 2
        if self.exposure is None:
            cumulant = np.maximum(link, 0) + np.log1p(np.exp(-np.abs(link)))
        else:  # linear beyond the largest rate, like the gradient
            cumulant = self.exposure * self.invert_link(link) * (1 + (link - _MAX_LOGIT).clip(0))
        return (cumulant - self.values * link) @ self.weights

    def estimate_dispersion(self, link: np.ndarray, parameter_count: int = 0) -> float:
        if self.is_binary:
            return 1.0
        degrees_of_freedom = max(len(link) - parameter_count, len(link) / 4)
        return max(2 * float(self.compute_loss(link)) / degrees_of_freedom, 1e-4)

    def fit_ridge(
        self,
        design: np.ndarray,
        penalties: np.ndarray,
        start: np.ndarray,
        centre: np.ndarray | float = 0.0,
    ) -> np.ndarray:
        """Fit a coefficient for each row of `design`, with a ridge penalty towards `centre`."""
        link = IDENTITY if not self.is_binary else LOGIT if self.exposure is None else LOG
        matrix = DesignMatrix(design.T)
        return fit_glm(
            matrix,
            link,
            self.weights if self.exposure is None else self.weights * self.exposure,
            matrix.sum_columns(self.weights * self.values),
            start=start,
            penalty=penalties,
            prior_mean=centre,
            tolerance=0.02,
        ).coefficients
