"""Each arm's weighted risk sets, and the estimates that need no covariate but the arm.

Every estimate is a function of sums at the event times, and every influence function takes one
pass over the patients, so that hundreds of outcomes can share one set of weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from evimart.stats.estimates import Effect
from evimart.stats.follow_up_moments import FollowUpMoments
from evimart.stats.survival import SurvivalData


@dataclass(frozen=True)
class Increments:
    """Amounts that accrue to patients at given times, such as events or costs.

    `errors` are those of the factors in `amount`, as in `HazardFactors`. A patient's amounts are
    correlated, so for counts and costs `influences` has each patient's part in each error.
    """

    rows: np.ndarray
    time: np.ndarray
    amount: np.ndarray
    errors: np.ndarray | None = None
    influences: np.ndarray | None = None

    def take(self, is_kept: np.ndarray) -> Increments:
        errors = None if self.errors is None else self.errors[:, is_kept]
        columns = self.rows[is_kept], self.time[is_kept], self.amount[is_kept]
        return Increments(*columns, errors, self.influences)

    def select(self, is_member: np.ndarray) -> Increments:
        """Keep the patients in the mask `is_member`, reindexed and without `errors`."""
        kept = self.take(is_member[self.rows])
        return Increments((np.cumsum(is_member) - 1)[kept.rows], kept.time, kept.amount)


@dataclass(frozen=True)
class ArmMean:
    """One arm's estimate, with its infinitesimal jackknife variance."""

    value: float = np.nan
    variance: float = np.nan


class RiskSets:
    """The risk sets of one arm.

    Args:
        data: The arm's patients, all with a positive weight.
        times: Ascending distinct times that include those of all events and increments.
        others: Further patients, who have no event and no increment. They count in `at_risk` and
            in the estimates, but in no array by patient.
    """

    def __init__(
        self, data: SurvivalData, times: np.ndarray, others: FollowUpMoments | None = None
    ) -> None:
        self.data, self.times = data, times
        self._others = others or FollowUpMoments.build_empty()
        self.patient_count = len(data.time) + int(self._others.counts.sum())
        # A patient is in the first `_time_counts` risk sets, and exits in the interval `_exits`.
        self._time_counts = np.searchsorted(times, data.time, side="right")
        outlasts = data.time > data.edges[:, None]
        self._exits = outlasts.sum(axis=0, dtype=np.int16).astype(np.intp)
        self._outlasting_weights = data.weights[:-1] * outlasts
        self.exit_weights = data.weights[self._exits, np.arange(len(data.time))]
        self._intervals = np.searchsorted(data.edges, times)
        self.at_risk = self.sum_at_risk(np.ones(len(data.time))) + self._others.sum_at_risk(times)

    def sum_person_time(self, start: float) -> float:
        """Return the unweighted total time at risk after `start`."""
        own, others = ((t - start).clip(0) for t in (self.data.time, self._others.times))
        return own.sum() + others @ self._others.counts

    def sum_at_risk(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted total of the patients' `values` in each risk set."""
        weighted = self.exit_weights * values

        def sum_later(indices: np.ndarray, length: int) -> np.ndarray:
            return np.cumsum(np.bincount(indices, weighted, length + 1)[::-1])[-2::-1]

        # Those who outlast an interval count with their weight there, not with their last one.
        outlasting = self._outlasting_weights @ values
        corrections = np.r_[outlasting - sum_later(self._exits, len(outlasting)), 0]
        return sum_later(self._time_counts, len(self.times)) + corrections[self._intervals]

    def list_events(self, is_event: np.ndarray) -> Increments:
        rows = np.flatnonzero(is_event)
        factors = self.data.get_hazard_factors(rows)
        return Increments(rows, self.data.time[rows], factors.values, factors.errors)

    def sum_by_time(self, increments: Increments) -> np.ndarray:
        """Return the weighted total of `increments` at each time."""
        indices, weighted = self._weigh(increments)
        return np.bincount(indices, weighted, len(self.times))

    def sum_by_patient(self, increments: Increments, factors: np.ndarray) -> np.ndarray:
        """Return each patient's weighted total of `increments`, times `factors` at their times."""
        indices, weighted = self._weigh(increments)
        return np.bincount(increments.rows, weighted * factors[indices], len(self.data.time))

    def propagate_errors(self, increments: Increments, factors: np.ndarray) -> np.ndarray:
        """Return how each error of the hazard factors moves the total of `sum_by_patient`."""
        if increments.errors is None or not len(increments.errors):
            return np.zeros(1)
        indices, weighted = self._weigh(increments)
        return increments.errors @ (weighted * factors[indices])

    def integrate(self, steps: np.ndarray) -> np.ndarray:
        """Return each patient's weighted sum of `steps` over the times when they are at risk."""
        cumulative = np.r_[0, np.cumsum(steps)]
        at_edges = cumulative[np.searchsorted(self.times, self.data.edges, side="right")]
        return self._integrate(at_edges, cumulative[self._time_counts])

    def compute_other_variance(self, steps: np.ndarray) -> float:
        """Return the sum of the squares that `integrate` would give for the other patients."""
        cumulative = np.r_[0, np.cumsum(steps)]
        return self._others.integrate(lambda t: cumulative[self.times.searchsorted(t, "right")])[1]

    def estimate_total(self, increments: Increments, horizon: float) -> ArmMean:
        """Estimate the mean total of `increments` by `horizon`, had nobody been censored.

        An event or a competing event ends accrual. With the events themselves as `increments`,
        this is the Aalen-Johansen incidence; with counts or costs, Ghosh and Lin's mean.
        """
        data, ends = self.data, self.list_events(self.data.is_ended)
        inverse = (self.times <= horizon) / np.where(self.at_risk > 0, self.at_risk, np.inf)
        hazard, rate = self.sum_by_time(ends) * inverse, self.sum_by_time(increments) * inverse
        is_open = hazard < 1 - 1e-9
        survival = np.r_[1, np.cumprod(np.where(is_open, 1 - hazard, 0))]
        longest = max(data.time.max(initial=0), self._others.times.max(initial=0))
        if longest < horizon and survival[-1] > 0:
            return ArmMean()
        totals = np.r_[0, np.cumsum(survival[:-1] * rate)]
        gains = survival[:-1] * inverse
        losses = (totals[-1] - totals[1:]) * inverse * is_open / (1 - hazard).clip(1e-9)
        influence = self.integrate(steps := losses * hazard - gains * rate)
        influence += self.sum_by_patient(increments, gains) - self.sum_by_patient(ends, losses)
        shifts = -self.propagate_errors(ends, losses)
        variance = self._compute_variance(influence, increments, gains, shifts)
        return ArmMean(totals[-1], variance + self.compute_other_variance(steps))

    def estimate_rate(self, increments: Increments, start: float = 0) -> ArmMean:
        """Estimate the total of `increments` per unit of time at risk after `start`."""
        edges, time = ((t - start).clip(0) for t in (self.data.edges, self.data.time))
        exposures = self._integrate(edges, time)
        other_exposure, other_squares = self._others.integrate(lambda t: (t - start).clip(0))
        if not (exposure := exposures.sum() + other_exposure):
            return ArmMean()
        gains = np.full(len(self.times), 1 / exposure)
        totals = self.sum_by_patient(increments, gains)
        rate = totals.sum()
        variance = self._compute_variance(totals - rate * exposures / exposure, increments, gains)
        return ArmMean(rate, variance + other_squares * (rate / exposure) ** 2)

    def _compute_variance(
        self,
        influence: np.ndarray,
        increments: Increments,
        gains: np.ndarray,
        shifts: np.ndarray | float = 0.0,
    ) -> float:
        """Add the errors of the factors in `increments` to `influence`, or else to `shifts`."""
        own_shifts = self.propagate_errors(increments, gains)
        if increments.influences is None:
            shifts = shifts + own_shifts
        else:
            influence = influence + own_shifts @ increments.influences
        return influence @ influence + np.sum(shifts**2)

    def _weigh(self, increments: Increments) -> tuple[np.ndarray, np.ndarray]:
        """Return each increment's index in `times`, and its weighted amount."""
        indices = np.searchsorted(self.times, increments.time)
        weights = self.data.weights[self._intervals[indices], increments.rows]
        return indices, weights * increments.amount

    def _integrate(self, at_edges: np.ndarray, at_exits: np.ndarray) -> np.ndarray:
        """Integrate each patient's weight over a function, given at the edges and at the exits."""
        at_starts = np.r_[0, at_edges]
        last = self.exit_weights * (at_exits - at_starts[self._exits])
        return last + np.diff(at_starts) @ self._outlasting_weights


def build_risk_sets(
    arms: list[SurvivalData], *other_times: np.ndarray, others: Sequence[FollowUpMoments] = ()
) -> list[RiskSets]:
    """Index each of `arms`, with its `others`, at the times of all events and at `other_times`."""
    times = [arm.time[arm.is_ended] for arm in arms]
    distinct = np.unique(np.concatenate([*times, *other_times]))
    return [RiskSets(arm, distinct, moments) for arm, moments in zip_longest(arms, others)]


def compare_means(comparator: ArmMean, treated: ArmMean, *, is_ratio: bool = False) -> Effect:
    """Return the difference or the ratio of two independent arms' estimates."""
    means = np.array([comparator.value, treated.value])
    variances = np.array([comparator.variance, treated.variance])
    if not variances.sum() > 0 or (is_ratio and not means.min() > 0):
        return Effect(np.nan, np.nan, is_ratio, *means)
    values, variances = (np.log(means), variances / means**2) if is_ratio else (means, variances)
    return Effect(values[1] - values[0], float(np.sqrt(variances.sum())), is_ratio, *means)
