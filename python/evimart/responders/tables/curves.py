"""Survival curves of each arm, on a time grid that all of a study's curves share."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from evimart.responders.fitted import FittedStudy
from evimart.responders.tables.rows import (
    DOUBLE,
    INTEGER,
    Columns,
    Row,
    build_from_columns,
    concat_tables,
)
from evimart.responders.threads import limit_native_threads
from evimart.stats.survival import SurvivalData, estimate_survival

_MAX_GRID_SIZE = 350
_STEP_COUNT = 50

CURVE_COLUMNS = {
    "treated": INTEGER,
    **dict.fromkeys(("time", "survival", "ci_low", "ci_high"), DOUBLE),
    "at_risk": pa.int64(),
}


@limit_native_threads()
def build_curves_table(fitted: FittedStudy | None) -> pa.Table:
    """Estimate each arm's survival curve in all patients."""
    if not fitted or not (data := fitted.populations["all"].survival):
        return concat_tables(CURVE_COLUMNS, [])
    tables = build_curve_tables(CURVE_COLUMNS, {}, data, build_time_grid(fitted))
    return concat_tables(CURVE_COLUMNS, tables)


def build_time_grid(fitted: FittedStudy) -> np.ndarray:
    """Return 0, the horizon, and the times of events and deaths or quantiles of them."""
    follow_up = fitted.patients.follow_up
    assert follow_up
    times = follow_up.time[follow_up.is_event | follow_up.is_death]
    times = times[times <= follow_up.end]
    if len(np.unique(times)) > _MAX_GRID_SIZE:
        times = np.quantile(times, np.linspace(0, 1, _MAX_GRID_SIZE), method="lower")
    # Even steps keep the counts at risk current where events are rare.
    steps = np.linspace(0, min(np.nanmax(follow_up.time), follow_up.end), _STEP_COUNT + 1)
    is_integer = not np.nanmax(follow_up.time % 1)
    return np.unique(np.r_[times, follow_up.horizon, steps.round() if is_integer else steps])


def build_curve_tables(
    columns: Columns, keys: Row, data: SurvivalData, grid: np.ndarray
) -> Iterator[pa.Table]:
    """Yield each arm's curve to its last follow-up, as a table of `columns` that repeats `keys`."""
    arms = [data.select(data.treated == treated) for treated in (0, 1)]
    grid = np.union1d(grid, [arm.time.max(initial=0) for arm in arms])
    for treated, arm in enumerate(arms):
        curve = estimate_survival(arm, grid)
        values = {"treated": treated, "time": grid, "survival": curve.survival}
        values |= {"ci_low": curve.low, "ci_high": curve.high, "at_risk": curve.at_risk}
        yield build_from_columns(columns, keys | values).filter(~np.isnan(curve.survival))
