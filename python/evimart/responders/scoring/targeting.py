"""What is gained by treating in the order of a score. All gains are in the outcome's own units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from evimart.stats.estimates import Estimate
from evimart.stats.pseudo_outcomes import PseudoOutcomes


@dataclass(frozen=True)
class Benefits:
    """Doubly robust rows: a group's mean benefit is the sum of `gain` over the sum of `mass`."""

    gain: np.ndarray
    mass: np.ndarray

    @classmethod
    def from_outcomes(cls, doubly_robust: PseudoOutcomes, direction: int) -> Benefits:
        comparator, treated = doubly_robust.total
        return cls(direction * (treated - comparator), doubly_robust.mass[0])

    def estimate_mean(self, factor: np.ndarray) -> Estimate:
        """Estimate the mean of benefit times `factor`, such as 1 for each switched patient."""
        value = factor @ self.gain / self.mass.sum()
        error = np.linalg.norm(factor * self.gain - value * self.mass) / self.mass.sum()
        return Estimate(value, float(error))

    def estimate_targeting_area(self, score: np.ndarray) -> Estimate:
        """Estimate the mean benefit in the top q less that in all, averaged over q.

        A patient at rank q counts by -log(q) - 1, and tied patients share their ranks.
        """
        _, tie = np.unique(-score, return_inverse=True)
        edges = np.r_[0, np.cumsum(np.bincount(tie, self.mass))] / self.mass.sum()
        widths = np.diff(edges)
        within = np.diff(-xlogy(edges, edges)) / np.where(widths > 1e-12, widths, 1)
        factor = np.where(widths > 1e-12, within, -np.log(edges[1:].clip(1 / len(score))) - 1)
        beyond_average = self.gain - self.mass * self.gain.sum() / self.mass.sum()
        return Benefits(beyond_average, self.mass).estimate_mean(factor[tie])

    def find_best_cutoff(self, score: np.ndarray) -> float:
        """Return the percentile of the score at or above which treating gains most.

        It is minus infinity if that is to treat everyone, and infinity if nobody.
        """
        cutoffs = np.unique(np.quantile(score, np.arange(5, 96) / 100, method="higher"))
        cutoffs = np.r_[-np.inf, cutoffs, np.inf]
        bins = np.searchsorted(cutoffs, score, side="right") - 1
        gains = np.cumsum(np.bincount(bins, self.gain, len(cutoffs))[::-1])[::-1]
        return float(cutoffs[gains.argmax()])
