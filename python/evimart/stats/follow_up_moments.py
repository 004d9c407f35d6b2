"""Sufficient statistics of the patients of an arm who have no event.

Most patients have none of a given outcome, and their follow-up is the same for every outcome. With
these statistics, one more outcome costs time in proportion to its events, not to the cohort.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from evimart.stats.survival import SurvivalData


@dataclass(frozen=True)
class FollowUpMoments:
    """The cross-products of censored patients' weights, by the time at which follow-up ends.

    Attributes:
        times: The distinct times, ascending.
        edges: The times after which the weights change.
        moments: For each time, the sum of v v', where v is 1 and then a weight for each interval.
    """

    times: np.ndarray
    edges: np.ndarray
    moments: np.ndarray

    @classmethod
    def from_data(cls, data: SurvivalData) -> FollowUpMoments:
        times = np.unique(data.time)
        return cls(times, data.edges, _sum_moments(data, times))

    @classmethod
    def build_empty(cls) -> FollowUpMoments:
        return cls(np.zeros(0), np.zeros(0), np.zeros((0, 2, 2)))

    def exclude(self, data: SurvivalData) -> FollowUpMoments:
        """Subtract some of the patients."""
        moments = self.moments - _sum_moments(data, self.times)
        is_kept = moments[:, 0, 0] > 0  # or rounding error would stay at risk
        return replace(self, times=self.times[is_kept], moments=moments[is_kept])

    @property
    def counts(self) -> np.ndarray:
        """The number of patients at each of `times`."""
        return self.moments[:, 0, 0]

    def sum_at_risk(self, times: np.ndarray) -> np.ndarray:
        """Return the total weight at risk at each of `times`."""
        later = np.cumulative_sum(self.moments[::-1, 0, 1:], axis=0, include_initial=True)[::-1]
        return later[self.times.searchsorted(times), self.edges.searchsorted(times)]

    def integrate(self, function: Callable[[np.ndarray], np.ndarray]) -> tuple[float, float]:
        """Return the sum, and the sum of squares, of the patients' weights over `function`.

        Args:
            function: From times to the total of some steps up to each.
        """
        ends = np.minimum(self.times[:, None], np.r_[self.edges, np.inf])
        changes = np.diff(function(ends), prepend=0)
        products = np.matvec(self.moments[:, :, 1:], changes)
        return products[:, 0].sum(), max((products[:, 1:] * changes).sum(), 0)


def _sum_moments(data: SurvivalData, times: np.ndarray) -> np.ndarray:
    values, indices = (
        np.vstack([np.ones(len(data.time)), data.weights]),
        times.searchsorted(data.time),
    )
    moments = np.empty((len(times), len(values), len(values)))
    for i, j in zip(*np.triu_indices(len(values)), strict=True):
        moments[:, i, j] = moments[:, j, i] = np.bincount(
            indices, values[i] * values[j], len(times)
        )
    return moments
