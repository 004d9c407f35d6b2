"""Finding groups of patients in which the outcome event is impossible, at first or throughout.

Such a group is defined by follow-up: those who dropped out, came to a later visit, or took the
treatment for some months.
"""

import numpy as np

from evimart.stats.survival import compute_baseline_hazard

MAX_LOG_PROBABILITY = np.log(1e-12)  # allows for thousands of covariates

# Testing a group on its first events tells a sudden start from a hazard that rises gradually.
_FIRST_EVENT_COUNT = 30


class ImmortalTimeTest:
    """Tests groups of the patients whose follow-up is `time`, and ends in an event or not."""

    def __init__(self, time: np.ndarray, is_event: np.ndarray) -> None:
        times, baseline = compute_baseline_hazard(time, is_event, np.ones(len(time)))
        self._hazards = baseline[times.searchsorted(time, "right")].clip(0, 10)
        self._event_rows = np.flatnonzero(is_event)[time[is_event].argsort()]
        self._hazards_before = baseline[times.searchsorted(time[self._event_rows])]

    def has_immortal_group(self, flags: np.ndarray) -> bool:
        """Test the patients for whom `flags` is 0, and those for whom it is 1."""
        return any(
            self._compute_log_probability(flags == level) < MAX_LOG_PROBABILITY for level in (0, 1)
        )

    def _compute_log_probability(self, is_member: np.ndarray) -> float:
        """Return the log probability of so late a first event, under proportional hazards."""
        events = np.flatnonzero(is_member[self._event_rows])[:_FIRST_EVENT_COUNT]
        own = self._hazards.compress(is_member)
        if not len(events):
            return -own.sum()
        last = self._hazards[self._event_rows[events[-1]]]
        earlier = own.clip(0, self._hazards_before[events[0]]).sum()
        total = own.clip(0, last if len(events) == _FIRST_EVENT_COUNT else None).sum()
        return len(events) * np.log(max(1 - earlier / total, 1e-3))
