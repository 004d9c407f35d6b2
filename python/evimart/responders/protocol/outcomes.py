"""The outcomes and risk windows of a cohort from claims, indexed as its patients are."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.responders.patients.prepared import Patients
from evimart.stats.risk_sets import Increments


@dataclass(frozen=True)
class Outcome:
    """A row of `int_cohort__outcome_definitions`, with its events at any time after day 0.

    Attributes:
        measure: first_event, count or cost.
        is_prior: Who had the outcome in its washout, and so is not at risk of it.
    """

    name: str
    label: str
    role: str
    measure: str
    first_day: int
    horizon: int | None
    benefit: str
    includes_death: bool
    events: Increments
    is_prior: np.ndarray

    def find_first_days(self) -> np.ndarray:
        """Return the day of each patient's first event, or infinity."""
        days = np.full(len(self.is_prior), np.inf)
        np.minimum.at(days, self.events.rows, self.events.time)
        return days


@dataclass(frozen=True)
class RiskWindow:
    """Each patient's last day at risk, and whether death or the end of treatment made it so."""

    end_day: np.ndarray
    is_death: np.ndarray
    is_stopped: np.ndarray


class ClaimsOutcomes:
    """The model `int_study__claims_outcomes`."""

    def __init__(self, relation: duckdb.DuckDBPyRelation) -> None:
        self._row = relation.to_arrow_table()
        self.design_follow_up: str = self._row["follow_up"][0].as_py()

    def list_outcomes(self, patients: Patients) -> list[Outcome]:
        """Return every outcome, the primary one first."""
        indices, outcomes = self._index_members(patients), []
        for row in self._row["outcomes"][0]:
            members, days, values, is_prior = _to_arrays(row["events"])
            rows = indices[members]
            # Sorted, since the order of a sum must not depend on the order of a table's rows.
            kept = np.flatnonzero((rows >= 0) & ~is_prior)
            kept = kept[np.argsort(rows[kept] * (days.max(initial=0) + 1) + days[kept])]
            has_prior = np.bincount(rows[(rows >= 0) & is_prior], minlength=len(patients)) > 0
            keys = {key: row[key].as_py() for key in row if key not in ("outcome_key", "events")}
            events = Increments(rows[kept], days[kept] * 1.0, values[kept])
            outcomes.append(Outcome(**keys, events=events, is_prior=has_prior))
        return outcomes

    def read_windows(self, patients: Patients, follow_up: str) -> dict[str, RiskWindow]:
        """Return the risk windows of the strategy named `follow_up`, by benefit."""
        indices, windows = self._index_members(patients), {}
        for row in self._row["windows"][0]:
            if row["follow_up"].as_py() == follow_up:
                members, days, *flags = _to_arrays(row["ends"])
                order = np.argsort(indices[members])[len(members) - len(patients) :]
                windows[row["benefit"].as_py()] = RiskWindow(
                    days[order] * 1.0, *(flag[order] for flag in flags)
                )
        return windows

    def _index_members(self, patients: Patients) -> np.ndarray:
        """Return each member's index in `patients`, or -1 if they were trimmed."""
        member_indices, ids = self._row["members"][0].values.flatten()
        found = pc.index_in(ids, patients.details["patient_id"].combine_chunks()).fill_null(-1)
        indices = np.empty(len(ids), np.int64)
        indices[member_indices.to_numpy()] = found.to_numpy()
        return indices


def _to_arrays(rows: pa.ListScalar) -> list[np.ndarray]:
    return [field.to_numpy(zero_copy_only=False) for field in rows.values.flatten()]
