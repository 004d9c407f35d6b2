"""Follow-up times, what ended them, and the horizon at which success is read."""

from dataclasses import dataclass, replace

import numpy as np

from evimart.stats.options import DeathStrategy
from evimart.stats.survival import estimate_follow_up

_MIN_ARM_FOLLOW_UP = 0.25  # the probability of follow-up to a default horizon, in each arm


@dataclass(frozen=True)
class FollowUp:
    """The time to the outcome event, to death without it, or to censoring.

    `time` is NaN where the outcome was not recorded. Curves and hazard ratios stop at `end`.
    `is_stopped` marks follow-up that ended at a discontinuation or a switch.
    """

    time: np.ndarray
    is_event: np.ndarray
    is_death: np.ndarray
    horizon: float
    death_strategy: DeathStrategy = "composite"
    end: float = np.inf
    is_stopped: np.ndarray | None = None

    @property
    def is_failure(self) -> np.ndarray:
        return self.is_event | (self.is_death & (self.death_strategy == "composite"))

    @property
    def is_competing(self) -> np.ndarray:
        return self.is_death & (self.death_strategy == "competing")

    @property
    def is_complete(self) -> np.ndarray:
        """Whether follow-up ended in something that settles the outcome at every later time."""
        return self.is_failure | self.is_competing

    @property
    def is_censored(self) -> np.ndarray:
        """Whether follow-up ended before the horizon with the outcome still unknown."""
        return ~self.is_complete & (self.time < self.horizon)

    @property
    def success(self) -> np.ndarray:
        """1 or 0 at the horizon, or NaN if it is unknown."""
        has_failed = self.is_failure & (self.time <= self.horizon)
        return np.where(np.isnan(self.time) | self.is_censored, np.nan, ~has_failed)

    def take(self, rows: np.ndarray) -> FollowUp:
        return replace(
            self,
            time=self.time[rows],
            is_event=self.is_event[rows],
            is_death=self.is_death[rows],
            is_stopped=None if self.is_stopped is None else self.is_stopped[rows],
        )

    def estimate_reach(self) -> float:
        """Return the probability of follow-up to the horizon, by the reverse Kaplan-Meier curve."""
        recorded = self.take(~np.isnan(self.time))
        times, probabilities = estimate_follow_up(recorded.time, recorded.is_complete)
        return float(np.r_[1, probabilities][np.searchsorted(times, self.horizon)])


def choose_horizon(follow_up: FollowUp, treated: np.ndarray) -> float:
    """Return the median follow-up, shortened until each arm reaches it with probability 25%."""

    def find_limit(is_member: np.ndarray, probability: float) -> float:
        recorded = follow_up.take(is_member & ~np.isnan(follow_up.time))
        times, probabilities = estimate_follow_up(recorded.time, recorded.is_complete)
        return times[probabilities < probability].min(initial=np.inf)

    limits = [find_limit(arm, _MIN_ARM_FOLLOW_UP) for arm in (treated, ~treated)]
    horizon = min(find_limit(np.ones(len(treated), bool), 0.5), *limits)
    # It is infinite if nearly everyone has the event, so that censoring sets no limit.
    return float(horizon if np.isfinite(horizon) else np.nanquantile(follow_up.time, 0.5))
