"""Normally distributed estimates, with their confidence intervals and p-values."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

Z_95 = float(ndtri(0.975))


@dataclass(frozen=True)
class Estimate:
    """A normal estimate, on the log scale if `is_ratio`. NaN where there is none."""

    value: float = np.nan
    std_error: float = np.nan
    is_ratio: bool = False

    @property
    def p_value(self) -> float:
        return float(2 * ndtr(-abs(self.value) / self.std_error)) if self.std_error > 0 else np.nan

    def to_natural_scale(self, z: float = 0) -> float:
        """Return the estimate plus `z` standard errors, exponentiated if it is a ratio."""
        shifted = self.value + z * self.std_error if z else self.value
        return float(np.exp(min(shifted, 700))) if self.is_ratio else float(shifted)

    @property
    def interval(self) -> tuple[float, float]:
        return self.to_natural_scale(-Z_95), self.to_natural_scale(Z_95)


@dataclass(frozen=True)
class Effect(Estimate):
    """A contrast of the two arms' mean outcomes."""

    comparator_mean: float = np.nan
    treated_mean: float = np.nan
    missing_reason: str | None = None
