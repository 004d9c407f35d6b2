"""Masking estimates, by counting the patients behind each."""

import numpy as np
import pandas as pd

from evimart.results.report.masking.counts import (
    MIN_COUNT,
    find_releasable,
    has_small_count,
    round_counts,
)
from evimart.results.rows import Row

_PERCENT_STEP = 5
_TIME_INTERVALS = 24


class OutcomeMasker:
    """Decide which estimates may be shown.

    Args:
        patients: The result of `fetch_scored_patients`.
    """

    def __init__(self, summary: Row, patients: pd.DataFrame) -> None:
        self._summary = summary
        self._patients = patients
        kinds = [patients.success.notna()]
        if summary.outcome_kind == "binary":
            kinds = [patients.success == 1, patients.success == 0]
        self._cells = np.array([kind & (patients.treated == a) for a in (1, 0) for kind in kinds])

    def count_cells(self, members: pd.Series | None = None) -> np.ndarray:
        """Count `members` with a known outcome, by arm and, if it is binary, by outcome."""
        return (self._cells if members is None else self._cells & members.to_numpy()).sum(axis=1)

    def can_show_effects(self) -> bool:
        return not has_small_count(self.count_cells())

    def count_failures(self) -> list[int]:
        """Count each arm's failures by the horizon, which its crude share reveals."""
        return self._count_by_arm(self._patients.success == 0)

    def can_show_crude(self) -> bool:
        """Check the unknown outcomes, which an unweighted share's denominator would reveal."""
        return not has_small_count(self._count_by_arm(self._patients.success.isna()))

    def can_show_hazards(self) -> bool:
        events = self._patients.is_event
        return not has_small_count([self._count_by_arm(events), self._count_by_arm(~events)])

    def select_groups(self, groups: list[Row]) -> list[Row]:
        """Select the score groups that differ enough from those before them in `groups`."""
        known = [self.count_cells(self._patients.is_test), self.count_cells()]
        if not all(find_releasable(known)):
            return []
        selected = []
        for side in ("top", "bottom", "all"):
            nested = [g for g in groups if g.side == side and g.estimate is not None]
            flags = find_releasable([self.count_cells(self._get_members(g)) for g in nested], known)
            selected += [group for group, flag in zip(nested, flags, strict=True) if flag]
        return selected

    def mask_percentiles(self, points: list[Row]) -> list[Row]:
        """Thin the percentile curve. The named groups have priority, so that the two agree."""
        points = [p for p in points if p.term is None and p.percent % _PERCENT_STEP == 0]
        points.sort(key=lambda point: (point.percent not in (20, 50), point.percent))
        return [
            Row(side=point.side, share=point.percent / 100, term=None).replace(
                **{
                    name: None if point.get(name) is None else float(f"{point.get(name):.3g}")
                    for name in ("estimate", "ci_low", "ci_high")
                }
            )
            for point in self.select_groups(points)
        ]

    def mask_cohort_curves(self, curves: pd.DataFrame, has_group_curves: bool) -> pd.DataFrame:
        """Thin the cohort's curves, which the score groups' curves could be subtracted from."""
        everyone = pd.Series(True, self._patients.index)
        subset = self._patients.is_test if has_group_curves else ~everyone
        return self._mask_panels(curves, {"All": (everyone, subset)})

    def mask_group_curves(self, curves: pd.DataFrame, groups: list[Row]) -> pd.DataFrame:
        panels = {}
        for group in groups:
            inner = [g for g in groups if g.side == group.side and g.percent < group.percent]
            members = self._get_members(group)
            panels[group.score_group] = members, self._get_members(inner[0]) if inner else members
        return self._mask_panels(curves, panels)

    def _mask_panels(
        self, curves: pd.DataFrame, panels: dict[str, tuple[pd.Series, pd.Series]]
    ) -> pd.DataFrame:
        """Thin each curve. `panels` maps a group's name to its members, and a subset of them."""
        thinned = [
            self._thin_curve(curve, *panels[name], treated)
            for (name, treated), curve in curves.groupby(["score_group", "treated"], sort=False)
            if name in panels
        ]
        points = pd.concat([curves[:0], *thinned], ignore_index=True)
        last_times = points.groupby(["score_group", "treated"]).time.max().unstack()
        # An arm that stops short of the horizon would misstate the gap between the arms.
        is_complete = last_times.reindex(columns=[0, 1]).ge(self._summary.horizon).all(axis=1)
        return points[points.score_group.isin(is_complete.index[is_complete])]

    def _thin_curve(
        self, curve: pd.DataFrame, members: pd.Series, subset: pd.Series, treated: int
    ) -> pd.DataFrame:
        """Drop times until no step has a small event count, in all or outside `subset`."""
        rows, horizon = self._patients, self._summary.horizon
        events = members & rows.is_event & (rows.treated == treated)

        event_times = [np.sort(rows.time[mask]) for mask in (events, events & ~subset)]

        def count_events(time: float) -> list[int]:
            return [int(np.searchsorted(times, time, side="right")) for times in event_times]

        follow_up = rows.time[members & (rows.treated == treated)].dropna().to_numpy()
        times = self._list_round_times(min(follow_up.max(initial=0), curve.time.max()))
        points = pd.merge_asof(
            pd.DataFrame({"time": times}), curve.assign(step_time=curve.time), on="time"
        )
        at_risk = round_counts([(follow_up >= time).sum() for time in times])
        points["at_risk"] = np.where(at_risk >= MIN_COUNT, at_risk, np.nan)
        points = points[points.at_risk.notna() | (points.time == horizon)].dropna(subset="survival")
        # The horizon has priority, since the headline is read there, and then the last time.
        priority = (points.time != horizon) * 1 + (points.time != points.time.max()) * 0.5
        points = points.iloc[np.argsort(priority.to_numpy(), kind="stable")]
        # The total is in the table of risks unless it is too close to the horizon's count.
        totals = [count_events(horizon), count_events(np.inf)]
        known = totals if all(find_releasable(totals)) else totals[:1]
        flags = find_releasable(list(map(count_events, points.step_time)), known)
        points = points[np.array(flags, bool)].sort_values("time").drop(columns="step_time")
        return points.round({"survival": 3, "ci_low": 3, "ci_high": 3})

    def _list_round_times(self, last_time: float) -> np.ndarray:
        """List round times, since the published ones are those of single patients' events."""
        horizon = self._summary.horizon
        rough_step = max(min(self._patients.time.max(), 2 * horizon), 1e-9) / _TIME_INTERVALS
        power = 10.0 ** np.floor(np.log10(rough_step))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough_step)
        times = np.union1d(np.arange(_TIME_INTERVALS + 1) * step, [horizon])
        return times[times <= last_time]

    def _get_members(self, group: Row) -> pd.Series:
        score = self._patients.score
        is_inside = score <= group.cutoff if group.side == "bottom" else score >= group.cutoff
        return self._patients.is_test & is_inside

    def _count_by_arm(self, members: pd.Series) -> list[int]:
        return [(members & (self._patients.treated == arm)).sum() for arm in (1, 0)]
