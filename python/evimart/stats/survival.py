"""Right-censored times under time-varying weights, which are never treated as frequencies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
lazy from statsmodels.duration.survfunc import survdiff

from evimart.stats.estimates import Z_95
from evimart.stats.options import Ties


@dataclass(frozen=True)
class Curve:
    """One minus the cumulative incidence of an event, with a 95% band and the count at risk."""

    survival: np.ndarray
    low: np.ndarray
    high: np.ndarray
    at_risk: np.ndarray


@dataclass(frozen=True)
class HazardFactors:
    """Multipliers of the weight of each patient's event, with their sampling error.

    Each row of `errors` is the change in the log `values` for one standard deviation of an
    independent source of error in the model that gave them.
    """

    values: np.ndarray
    errors: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> HazardFactors:
        return HazardFactors(self.values[rows], self.errors[:, rows])


@dataclass(frozen=True)
class SurvivalData:
    """Patients' follow-up times, with weights that may change after each time in `edges`.

    `weights` has a row for each interval between edges, and a column for each patient.
    `is_competing` marks follow-up that ended in a competing event, if there are any.
    `hazard_factors` multiplies the weight of each patient's event of either kind, if it is given.
    """

    time: np.ndarray
    is_event: np.ndarray
    treated: np.ndarray
    weights: np.ndarray
    edges: np.ndarray
    is_competing: np.ndarray | None = None
    hazard_factors: HazardFactors | None = None

    @property
    def is_ended(self) -> np.ndarray:
        """Whether follow-up ended in the event or in a competing one."""
        return self.is_event if self.is_competing is None else self.is_event | self.is_competing

    def get_hazard_factors(self, rows: np.ndarray) -> HazardFactors:
        if self.hazard_factors is None:
            return HazardFactors(np.ones(len(rows)), np.zeros((0, len(rows))))
        return self.hazard_factors[rows]

    @classmethod
    def from_times(
        cls,
        time: np.ndarray,
        is_event: np.ndarray,
        treated: np.ndarray,
        weights: np.ndarray | float = 1.0,
    ) -> SurvivalData:
        """Build the data with `weights` that are constant over time."""
        return cls(time, is_event, treated, weights * np.ones((1, len(time))), np.zeros(0))

    def select(self, is_member: np.ndarray) -> SurvivalData:
        """Return the patients in the mask `is_member` whose weight is positive."""
        return self.take(np.flatnonzero(is_member & (self.weights[0] > 0)))

    def take(self, rows: np.ndarray) -> SurvivalData:
        """Return the patients at the indices `rows`."""
        columns = self.time[rows], self.is_event[rows], self.treated[rows]
        is_competing = None if self.is_competing is None else self.is_competing[rows]
        factors = None if self.hazard_factors is None else self.hazard_factors[rows]
        weights = self.weights.take(rows, axis=1)
        return SurvivalData(*columns, weights, self.edges, is_competing, factors)

    def split_arms(self) -> list[SurvivalData]:
        """Return the comparator's patients and the treatment's, if their weight is positive."""
        return [self.select(~self.treated), self.select(self.treated)]

    def truncate(self, end: float) -> SurvivalData:
        """Censor all follow-up at the time `end`."""
        is_within = self.time <= end
        return replace(
            self,
            time=np.minimum(self.time, end),
            is_event=self.is_event & is_within,
            is_competing=None if self.is_competing is None else self.is_competing & is_within,
        )

    def split_intervals(self) -> Iterator[Interval]:
        bounds = np.r_[-np.inf, self.edges, np.inf]
        for start, end, weights in zip(bounds[:-1], bounds[1:], self.weights, strict=True):
            if len(rows := np.flatnonzero(self.time > start)):
                continues = self.time[rows] > end
                times = TimeIndex(np.where(continues, np.inf, self.time[rows]))
                yield Interval(rows, times, self.is_event[rows] & ~continues, weights[rows])


class TimeIndex:
    """The distinct times of some patients, and each patient's index among them."""

    def __init__(self, time: np.ndarray) -> None:
        self.distinct, self.indices = np.unique(time, return_inverse=True)

    def sum_exiting(self, values: np.ndarray) -> np.ndarray:
        """Sum `values` over the patients whose follow-up ends at each distinct time."""
        return np.bincount(self.indices, values, len(self.distinct))

    def sum_at_risk(self, values: np.ndarray) -> np.ndarray:
        """Sum `values` over the risk set of each distinct time."""
        return np.cumsum(self.sum_exiting(values)[::-1])[::-1]


@dataclass(frozen=True)
class Interval:
    """The patients at risk in an interval. Those who outlast it have an infinite time."""

    rows: np.ndarray
    times: TimeIndex
    is_event: np.ndarray
    weights: np.ndarray


def estimate_follow_up(time: np.ndarray, is_event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct times, and the reverse Kaplan-Meier probability of follow-up past each.

    An event precedes a censoring at the same time.
    """
    times = TimeIndex(time)
    at_risk = times.sum_at_risk(np.ones(len(time))) - times.sum_exiting(is_event)
    return times.distinct, np.cumprod(1 - times.sum_exiting(~is_event) / at_risk.clip(1))


def compute_baseline_hazard(
    time: np.ndarray, is_event: np.ndarray, risks: np.ndarray, ties: Ties = "breslow"
) -> tuple[np.ndarray, np.ndarray]:
    """Return the event times, and the cumulative baseline hazard after 0, 1, ... of them.

    It is Breslow's estimator for the relative hazards `risks`, adjusted for ties so that with
    equal `risks` it is exactly minus the log of Kaplan-Meier's. With `efron`, the adjustment uses
    the tied patients' own `risks`, which matters where many of a risk set are tied.
    """
    times = TimeIndex(time)
    at_risk, events = times.sum_at_risk(np.ones(len(time))), times.sum_exiting(is_event)
    totals = times.sum_at_risk(risks)
    if ties == "efron":  # the size of the risk set, in patients like those who are tied
        at_risk = totals * events.clip(1) / times.sum_exiting(is_event * risks).clip(1e-100)
    hazards = -np.log((1 - events / at_risk).clip(1e-9)) * at_risk / totals
    return times.distinct[events > 0], np.r_[0, np.cumsum(hazards[events > 0])]


def estimate_survival(data: SurvivalData, grid: np.ndarray) -> Curve:
    """Return one minus the Aalen-Johansen incidence at the times `grid`, with log-log bands.

    Without competing events it is the Kaplan-Meier curve. It is NaN after the last follow-up. The
    variance sums each patient's squared influence (the infinitesimal jackknife), which with equal
    weights is Greenwood's formula. The error of `hazard_factors` is added by the delta method.
    """
    (step_times, incidences, event_free, variances), _ = _fit_incidence(data)
    indices = np.searchsorted(step_times, grid, side="right") - 1
    survival = np.where(incidences < 1 - 1e-12, 1 - incidences, 0)[indices]
    at_risk = len(data.time) - np.searchsorted(np.sort(data.time), grid)
    survival = np.where((at_risk > 0) | (event_free[indices] == 0), survival, np.nan)
    interior = np.where((survival > 0) & (survival < 1), survival, 0.5)
    std_error = np.sqrt(variances[indices].clip(0)) / (interior * -np.log(interior))
    power = np.exp((Z_95 * std_error).clip(0, 50))
    return Curve(survival, survival**power, survival ** (1 / power), at_risk)


def compute_pseudo_values(data: SurvivalData, end: float) -> np.ndarray:
    """Return each patient's jackknife pseudo-value of being without the event at the time `end`.

    Their weighted mean is `estimate_survival` at `end`. The weights must be constant and positive.
    """
    steps, influence = _fit_incidence(data.truncate(end))
    return 1 - steps[1, -1] - influence * data.weights[0].sum() / data.weights[0]


def _fit_incidence(data: SurvivalData) -> tuple[np.ndarray, np.ndarray]:
    """Return rows of time, incidence, event-free survival and variance, and the final influences.

    A patient's influence on the incidence F(t) is a(t) + F(t) b(t), where b is that on the log of
    event-free survival. Both follow a common drift until the patient exits, and are then constant.
    """
    steps, influence = [np.array([[-np.inf], [0], [1], [0]])], np.zeros((2, len(data.time)))
    _, last_incidence, last_event_free, _ = steps[0][:, 0]
    factor_shifts = np.zeros((1, 1, 1))
    for interval in replace(data, is_event=data.is_ended).split_intervals():
        times, weights, initial = interval.times, interval.weights, influence[:, interval.rows]
        factors = data.get_hazard_factors(interval.rows)
        ends = interval.is_event * factors.values
        events, at_risk = ends * data.is_event[interval.rows], times.sum_at_risk(weights)
        end_hazard, hazard = (times.sum_exiting(weights * e) / at_risk for e in (ends, events))
        is_open = end_hazard < 1 - 1e-12
        event_free = last_event_free * np.cumprod(np.where(is_open, 1 - end_hazard, 0))
        before = np.r_[last_event_free, event_free[:-1]]
        incidence = last_incidence + np.cumsum(before * hazard)
        per_survivor = is_open / (at_risk * (1 - end_hazard).clip(1e-12))

        log_steps = end_hazard * per_survivor
        drift = np.cumsum([-before * hazard / at_risk - incidence * log_steps, log_steps], axis=1)
        log_jumps = -per_survivor[times.indices] * ends
        jumps = events * (before / at_risk)[times.indices] - incidence[times.indices] * log_jumps
        final = initial + weights * (drift[:, times.indices] + [jumps, log_jumps])
        # An error in an event's factor moves a and b in proportion to its jumps.
        moves = factors.errors[:, None] * (weights * [jumps, log_jumps])
        increments = np.zeros((*moves.shape[:2], len(at_risk)))
        np.add.at(increments.T, times.indices[interval.is_event], moves.T[interval.is_event])
        factor_shifts = factor_shifts[..., -1:] + increments.cumsum(axis=2)
        variance = ((factor_shifts[:, 0] + incidence * factor_shifts[:, 1]) ** 2).sum(axis=0)
        for i, j, factor in (0, 0, 1), (0, 1, 2 * incidence), (1, 1, incidence**2):
            changes = times.sum_exiting(final[i] * final[j] - initial[i] * initial[j])
            products = influence[i] @ influence[j] + np.cumsum(changes)
            for values, slope in (
                (initial[i] * weights, drift[j]),
                (initial[j] * weights, drift[i]),
                (weights**2, drift[i] * drift[j]),
            ):
                products += slope * np.r_[times.sum_at_risk(values)[1:], 0]
            variance += factor * products
        influence[:, interval.rows] = final
        last_incidence, last_event_free = incidence[-1], event_free[-1]
        step = np.array([times.distinct, incidence, event_free, variance])
        steps.append(step[:, np.isfinite(times.distinct)])
    return np.hstack(steps), influence[0] + last_incidence * influence[1]


def compute_log_rank(data: SurvivalData) -> float:
    """Return the chi-square statistic of the unweighted log-rank test."""
    return float(survdiff(data.time, data.is_event.astype(int), data.treated)[0])
