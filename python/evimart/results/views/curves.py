"""Survival curves with their numbers at risk."""

from itertools import batched

import numpy as np
import pandas as pd

from evimart.results.charts.curves import draw_curves
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Columns, Figure, Table, Text
from evimart.results.views.formatting import NULL_TEXT
from evimart.results.views.scale import get_time_label

THINNED_CURVES_NOTE = "Straight lines join the times that may be shown."
_AT_RISK_COLUMNS = 5


def get_survival_domain(curves: pd.DataFrame) -> tuple[float, float]:
    return min(float(np.floor(curves.ci_low.min() * 10) / 10), 0.9), 1


def build_survival_blocks(summary: Row, curves: pd.DataFrame, is_masked: bool) -> list[Block]:
    """Build a figure and a table for each score group in `curves`, in two columns."""
    if curves.empty:
        return []
    groups = list(curves.groupby("score_group", sort=False))
    panels: list[list[Block]] = []
    for name, group in groups:
        title = str(name) if len(groups) > 1 or name != "All" else ""
        chart = draw_curves(
            summary, group, get_survival_domain(curves), title=title, is_stepped=not is_masked
        )
        figure = Figure(f"survival {name}", "Event-free survival by arm", chart)
        panels.append([figure, build_at_risk_table(group, get_time_label(summary))])
    is_competing = summary.get("has_deaths") and summary.death_strategy == "competing"
    estimator = "Aalen-Johansen" if is_competing else "Kaplan-Meier"
    note = f"{'Weighted ' if summary.covariates else ''}{estimator} estimates with 95% bands."
    if is_masked:
        note += f" {THINNED_CURVES_NOTE} Numbers at risk are rounded to ten."
    if len(panels) == 1:
        return [*panels[0], Text(note)]
    return [*(Columns(pair) for pair in batched(panels, 2, strict=False)), Text(note)]


def build_at_risk_table(curves: pd.DataFrame, time_label: str) -> Table:
    """Tabulate evenly spaced times, among those at which every arm has a point."""
    arm_counts = curves.groupby("time").arm.nunique()
    grid = arm_counts.index[arm_counts == arm_counts.max()].to_numpy()
    targets = np.linspace(grid[0], grid[-1], _AT_RISK_COLUMNS)
    times = sorted({float(grid[np.abs(grid - target).argmin()]) for target in targets})
    rows = []
    for arm, curve in curves.groupby("arm", sort=False):
        counts = {t: f"{n:,.0f}" for t, n in zip(curve.time, curve.at_risk, strict=True) if n >= 0}
        cells = {f"{time:,.5g}": counts.get(time, NULL_TEXT) for time in times}
        rows.append({f"Number at risk / {time_label}": str(arm)} | cells)
    return Table(rows)
