"""The cohort structure that patient tables and claims are both read into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evimart.errors import InputError, suggest_name
from evimart.io.names import match_columns
from evimart.responders.study import Study


@dataclass(frozen=True)
class AttritionStep:
    """A line of the attrition table: the patients left after a rule."""

    rule: str
    patients: int
    is_applied: bool = True
    is_look_ahead: bool = False


@dataclass(frozen=True)
class Labels:
    """`outcome` names success, and `event` the outcome event. `horizon` is like "by day 90"."""

    name: str
    treated: str
    comparator: str
    outcome: str
    time: str | None
    event: str = "failure"
    time_unit: str | None = None
    horizon: str | None = None

    @property
    def arms(self) -> tuple[str, str]:
        return self.comparator, self.treated


@dataclass(frozen=True)
class Measurement:
    """A further time to an event: `values` is 1 where `time` ended in the event."""

    values: np.ndarray
    time: np.ndarray

    def take(self, rows: np.ndarray) -> Measurement:
        return Measurement(self.values[rows], self.time[rows])


@dataclass(frozen=True)
class SourceColumn:
    """A column as the user has it."""

    name: str
    label: str
    family: str | None
    values: pa.Array | pa.ChunkedArray


@dataclass(frozen=True)
class Cohort:
    """`rows` has patient_id, treated, outcome (1 for success, if binary) and source_row, the
    patient's index in each source column. It may have time, is_training and columns to publish.

    If the source records deaths, `rows` has is_death for a death without the event, and `outcome`
    is 1 there. `mortality` has every death, if follow-up for death continues after the event.
    """

    rows: pa.Table
    covariates: list[SourceColumn]
    controls: dict[str, np.ndarray]
    attrition: list[AttritionStep]
    labels: Labels
    horizon: float | None
    mortality: Measurement | None = None


def match_names(key: str, patterns: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Return the `columns` that match `patterns`, in order. Errors name the study key `key`."""
    selected = set()
    for pattern in patterns:
        if not (matches := match_columns(pattern, columns)):
            raise InputError(
                f"{key}: no column matches '{pattern}'. {suggest_name(pattern, columns)}"
            )
        selected.update(matches)
    return [column for column in columns if column in selected]


def select_covariates(study: Study, columns: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """Return the study's covariates among `columns`, except the `reserved` ones."""
    excluded = {*reserved, *match_names("exclude", study.exclude, columns)}
    return [
        name
        for name in match_names("covariates", study.covariates, columns)
        if name not in excluded
    ]
