"""Each arm's risk of the outcome event and of death, whatever the death strategy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.follow_up import FollowUp
from evimart.responders.tables.curves import CURVE_COLUMNS, build_curve_tables, build_time_grid
from evimart.responders.tables.rows import (
    ARMS,
    DOUBLE,
    INTEGER,
    TEXT,
    Row,
    build_from_rows,
    describe_interval,
    list_interval_columns,
)
from evimart.responders.threads import limit_native_threads
from evimart.stats.hazard_ratio import estimate_hazard_ratio
from evimart.stats.survival import SurvivalData, estimate_survival

_COLUMNS = {
    "position": INTEGER,
    "cause": TEXT,
    "label": TEXT,
    **{f"{arm}_{name}": pa.int64() for arm in ARMS for name in ("patients", "events")},
    **{f"{arm}_person_time": DOUBLE for arm in ARMS},
    **list_interval_columns("treated_risk"),
    **list_interval_columns("comparator_risk"),
    **list_interval_columns("hazard_ratio"),
    "curves": pa.list_(pa.struct(CURVE_COLUMNS | {"events": pa.int64()})),
}


@limit_native_threads()
def build_risks_table(fitted: FittedStudy | None) -> pa.Table:
    """Return one row per cause: event, and if the source has deaths, death and event_or_death."""
    rows: list[Row] = []
    if fitted and not fitted.study.is_numeric:
        patients = fitted.patients
        event = patients.labels.event
        event = "outcome event" if event in ("failure", "the event") else event
        is_all_cause = patients.mortality or not patients.is_event.any()
        death = "death" if is_all_cause else "death without the event"
        labels = {"event": event, "death": death, "event_or_death": f"{event} or death"}
        for cause, data in _list_causes(fitted):
            label = labels[cause][0].upper() + labels[cause][1:]
            keys = {"position": len(rows) + 1, "cause": cause, "label": label}
            rows.append(keys | _describe_cause(fitted, data))
    return build_from_rows(_COLUMNS, rows)


def _list_causes(fitted: FittedStudy) -> Iterator[tuple[str, SurvivalData]]:
    patients, cohort = fitted.patients, fitted.populations["all"]
    weights, follow_up, data = cohort.weights, patients.follow_up, cohort.survival
    is_event = patients.is_event
    is_death = np.zeros(len(patients), bool) if patients.is_death is None else patients.is_death
    if follow_up and data:
        if follow_up.death_strategy == "censor" and is_death.any():
            competing = replace(follow_up, death_strategy="competing")
            data = fitted.adjuster.weigh_follow_up(weights, competing)
        is_event, is_death = (flag & (follow_up.time <= data.time) for flag in (is_event, is_death))
    else:  # everyone has the same time, so that a cumulative incidence is a weighted share
        recorded = is_death | (weights.outcome > 0)
        if fitted.study.death_strategy != "censor":
            recorded = weights.outcome
        ones = np.ones(len(patients))
        data = SurvivalData.from_times(ones, is_event, cohort.treated, weights.treatment * recorded)
    yield "event", replace(data, is_event=is_event, is_competing=is_death)
    if patients.is_death is None:
        return
    if follow_up and (mortality := patients.mortality):
        is_dead = mortality.values == 1
        deaths = FollowUp(
            mortality.time, is_dead, np.zeros_like(is_dead), follow_up.horizon, end=follow_up.end
        )
        deaths = replace(deaths, is_stopped=follow_up.is_stopped)
        yield "death", fitted.adjuster.weigh_follow_up(weights, deaths)
    else:
        yield "death", replace(data, is_event=is_death, is_competing=is_event)
    yield "event_or_death", replace(data, is_event=is_event | is_death, is_competing=None)


def _describe_cause(fitted: FittedStudy, data: SurvivalData) -> Row:
    follow_up, data = fitted.patients.follow_up, data.select(np.ones(len(data.time), bool))
    row: Row = {}
    for treated, name in enumerate(ARMS):
        arm = data.select(data.treated == treated)
        curve = estimate_survival(arm, np.array([follow_up.horizon if follow_up else 1]))
        risks = 1 - np.r_[curve.survival, curve.high, curve.low]
        row |= zip(list_interval_columns(f"{name}_risk"), risks, strict=True)
        row |= {f"{name}_patients": len(arm.time), f"{name}_events": arm.is_event.sum()}
        row[f"{name}_person_time"] = arm.time.sum() if follow_up else None
    if follow_up:
        row |= describe_interval("hazard_ratio", estimate_hazard_ratio(data, fitted.study.ties))
        tables = build_curve_tables(CURVE_COLUMNS, {}, data, build_time_grid(fitted))
        row["curves"] = []
        for treated, table in enumerate(tables):
            times = np.sort(data.time[data.is_event & (data.treated == treated)])
            events = np.searchsorted(times, table["time"], side="right")
            row["curves"] += table.append_column("events", pa.array(events)).to_pylist()
    return row
