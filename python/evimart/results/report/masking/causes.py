"""Masking the risks and cumulative incidence of the outcome event, of death and of either."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evimart.results.report.masking.cohort import ARMS
from evimart.results.report.masking.counts import find_releasable, has_small_count
from evimart.results.rows import Row

_CAUSES = ("event", "death", "event_or_death")


def mask_risks(summary: Row, risks: Sequence[Row], incidence: pd.DataFrame) -> list[Row]:
    """Select the causes. If one has a small cell, which the others reveal, only failure stays."""
    events, patients = (
        {risk.cause: np.array([risk.get(f"{arm}_{name}", 0) for arm in ARMS]) for risk in risks}
        for name in ("events", "patients")
    )
    cells = {c: np.r_[events[c], patients[c], (patients[c] - events[c]).clip(0)] for c in events}
    # A risk is read at the horizon, while its events may run to the end of follow-up.
    counts = [events, count_events(incidence, summary.horizon)]
    if not any(map(has_small_count, [*cells.values(), *map(_stack_with_overlaps, counts)])):
        return list(risks)
    is_composite = "event_or_death" in cells and summary.death_strategy == "composite"
    failure = "event_or_death" if is_composite else "event"
    return [risk for risk in risks if risk.cause == failure and not has_small_count(cells[failure])]


def count_events(incidence: pd.DataFrame, time: float | None) -> dict[str, np.ndarray]:
    """Count each cause's events by `time`, in the order of `ARMS`."""
    if "events" not in incidence or incidence.empty:
        return {}
    counts = incidence[incidence.time <= time].groupby(["cause", "treated"]).events.max()
    table = counts.unstack().reindex(columns=[1, 0]).fillna(0)
    return dict(zip(table.index, table.to_numpy(int), strict=True))


def _stack_with_overlaps(events: dict[str, np.ndarray]) -> np.ndarray:
    """Stack the counts, with those of patients who had both causes or only one."""
    if events.keys() != set(_CAUSES):
        return np.array(list(events.values()))
    event, death, either = (events[cause] for cause in _CAUSES)
    return np.array([event, death, either, event + death - either, either - event, either - death])


def mask_incidence(summary: Row, incidence: pd.DataFrame, survival: pd.DataFrame) -> pd.DataFrame:
    """Thin the curves of the event and of death to times of the masked `survival`.

    The two take alternate times before the horizon. At a shared time, they and the survival curve
    would give the count of patients who had both, which is often small.
    """
    if survival.empty or count_events(incidence, summary.horizon).keys() != set(_CAUSES):
        return pd.DataFrame()
    thinned, horizon = [], summary.horizon
    for arm_index, treated in enumerate((1, 0)):
        inner = [t for t in survival.time[survival.treated == treated] if t not in (0, horizon)]
        counts_by_time = {t: count_events(incidence, t) for t in (horizon, 0, *inner, np.inf)}
        for cause_index, cause in enumerate(_CAUSES[:2]):
            times = np.array([horizon, 0, *inner[cause_index::2]], float)
            *counts, total = (
                np.diff([0, events[cause][arm_index], events["event_or_death"][arm_index]])
                for events in map(counts_by_time.__getitem__, (*times, np.inf))
            )
            # The total is in the table of risks, unless it is too close to the horizon's count.
            flags = find_releasable(counts, [] if has_small_count(total - counts[0]) else [total])
            if not flags[0]:
                return pd.DataFrame()
            curve = incidence[(incidence.treated == treated) & (incidence.cause == cause)]
            shown = pd.DataFrame({"time": np.sort(times[flags])})
            thinned.append(pd.merge_asof(shown, curve.drop(columns=["events", "at_risk"]), "time"))
    return pd.concat(thinned).round({"incidence": 3, "ci_low": 3, "ci_high": 3})
