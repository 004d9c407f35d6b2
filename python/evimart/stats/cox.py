"""Cox's proportional hazards model on many covariates, with a ridge penalty."""

import numpy as np

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.options import Ties
from evimart.stats.ridge import minimize_ridge
from evimart.stats.survival import TimeIndex


class EventTerms:
    """The terms of a partial likelihood: one for each event, in the order of time.

    Args:
        indices: Each event's index among the distinct times.
        time_count: The number of distinct times.
        ties: The approximation for tied event times.

    Attributes:
        tie_counts: The number of events at each term's time.
        removed: The share of the tied events that Efron's method takes from each term's risk set.
    """

    def __init__(self, indices: np.ndarray, time_count: int, ties: Ties) -> None:
        counts = np.bincount(indices, minlength=time_count)
        self.indices, self._time_count = np.repeat(np.arange(time_count), counts), time_count
        self.tie_counts = counts[self.indices]
        tie_ranks = np.arange(len(indices)) - (counts.cumsum() - counts)[self.indices]
        self.removed = tie_ranks / self.tie_counts * (ties == "efron")

    def compute_sizes(self, at_risk: np.ndarray, tied: np.ndarray) -> np.ndarray:
        """Return each term's denominator, from sums over each time's risk set and its events."""
        return at_risk[..., self.indices] - self.removed * tied[..., self.indices]

    def sum_by_time(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.indices, values, self._time_count)


def fit_cox(
    design: DesignMatrix,
    time: np.ndarray,
    is_event: np.ndarray,
    penalty: np.ndarray,
    *,
    ties: Ties = "breslow",
    prior_mean: float = 0.0,
) -> np.ndarray:
    """Return the coefficients that maximise the penalised partial likelihood.

    Args:
        design: The covariates. The coefficient of an intercept is arbitrary.
        time: Each patient's follow-up time.
        is_event: Whether it ended in the event.
        penalty: The ridge penalty of each coefficient.
        ties: The approximation for tied event times.
        prior_mean: The value that `penalty` shrinks the coefficients towards.
    """
    times, events = TimeIndex(time), np.flatnonzero(is_event)
    event_indices, time_count = times.indices[events], len(times.distinct)
    terms = EventTerms(event_indices, time_count, ties)

    def cumulant(predictor: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the sum of the log denominators, and each patient's expected event count."""
        risks = np.exp(predictor)
        tied = np.bincount(event_indices, risks[events], time_count)
        sizes = terms.compute_sizes(times.sum_at_risk(risks), tied)
        hazards = np.cumsum(terms.sum_by_time(1 / sizes))[times.indices]
        hazards[events] -= terms.sum_by_time(terms.removed / sizes)[event_indices]
        return np.log(sizes).sum(), risks * hazards

    start = np.full(design.column_count, prior_mean)
    totals, (_, curvature) = design.sum_columns(is_event * 1.0), cumulant(design.predict(start))
    return minimize_ridge(design, cumulant, totals, curvature, penalty, start, prior_mean)
