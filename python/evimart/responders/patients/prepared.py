"""A cohort as arrays: split, in an order that the input's order can't change, with its outcome
read at the horizon."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from evimart.errors import InputError
from evimart.responders.patients.cohort import AttritionStep, Cohort, Labels, Measurement
from evimart.responders.patients.covariates import Covariate, encode_covariates
from evimart.responders.patients.follow_up import FollowUp, choose_horizon
from evimart.responders.patients.labels import complete_labels
from evimart.responders.study import Study

_SUCCESS_AFTER_DEATH = {"composite": 0.0, "competing": 1.0, "censor": np.nan}


@dataclass(frozen=True)
class Patients:
    """`outcome` is NaN where it is missing, or where follow-up ended before the horizon.

    `is_event` and `is_death` are as recorded, at any time; a death is one without the event.
    `is_death` is None if the source records no deaths.
    """

    details: pa.Table
    treated: np.ndarray
    outcome: np.ndarray
    is_training: np.ndarray
    follow_up: FollowUp | None
    covariates: list[Covariate]
    controls: dict[str, np.ndarray]
    attrition: list[AttritionStep]
    labels: Labels
    is_event: np.ndarray
    is_death: np.ndarray | None
    mortality: Measurement | None
    is_external: bool = False  # the scores are frozen, so all rows both fit nuisances and test

    def __len__(self) -> int:
        return len(self.treated)

    @property
    def columns(self) -> list[np.ndarray]:
        return [covariate.values for covariate in self.covariates]

    @property
    def is_missing(self) -> np.ndarray:
        return np.isnan(self.follow_up.time if self.follow_up else self.outcome)

    def build_matrix(self, rows: np.ndarray, used: Iterable[int]) -> np.ndarray:
        """Return the `used` covariates of `rows`. The rest are 0 and take no memory."""
        matrix = np.zeros((len(rows), len(self.covariates)), order="F")
        for j in used:
            matrix[:, j] = self.covariates[j].values[rows]
        return matrix

    def restrict(self, rows: np.ndarray, rule: str) -> Patients:
        """Keep the patients at the indices `rows`, and add `rule` to the attrition."""
        return Patients(
            self.details.take(rows),
            self.treated[rows],
            self.outcome[rows],
            self.is_training[rows],
            self.follow_up and self.follow_up.take(rows),
            [replace(covariate, values=covariate.values[rows]) for covariate in self.covariates],
            {name: values[rows] for name, values in self.controls.items()},
            [*self.attrition, AttritionStep(rule, len(rows))],
            self.labels,
            self.is_event[rows],
            None if self.is_death is None else self.is_death[rows],
            self.mortality and self.mortality.take(rows),
            self.is_external,
        )


def prepare_patients(cohort: Cohort, study: Study) -> Patients:
    hashes = _hash_ids(cohort.rows["patient_id"].to_pylist(), study.seed)
    rows = cohort.rows.take(np.argsort(hashes))
    names = ("treated", "outcome", "source_row", "time", "is_training", "is_death", "is_stopped")
    arrays = {name: rows[name].to_numpy() for name in names if name in rows.column_names}
    is_training = arrays.get("is_training", np.sort(hashes) / 2**64 >= study.test_share)
    outcome, source_rows, is_death = arrays["outcome"], arrays["source_row"], arrays.get("is_death")
    follow_up = None
    if "time" in arrays and not np.isnan(outcome).all():
        follow_up = build_follow_up(arrays, cohort.horizon, study)
        outcome = follow_up.success
    elif is_death is not None:
        outcome = np.where(is_death, _SUCCESS_AFTER_DEATH[study.death_strategy], outcome)
    return Patients(
        rows.drop_columns(list(arrays)),
        arrays["treated"],
        outcome,
        is_training,
        follow_up,
        encode_covariates(cohort.covariates, source_rows, is_training, study),
        {name: values[source_rows] for name, values in cohort.controls.items()},
        cohort.attrition,
        complete_labels(cohort, study, follow_up.horizon if follow_up else None),
        arrays["outcome"] == 0,
        is_death,
        cohort.mortality and cohort.mortality.take(source_rows),
    )


def _hash_ids(ids: list[str], seed: int) -> np.ndarray:
    """Return a uniform 64-bit number for each patient, from the id and the seed alone."""
    hashes = (hashlib.sha256(f"{seed}:{patient}".encode()).digest()[:8] for patient in ids)
    return np.frombuffer(b"".join(hashes), ">u8").astype(np.uint64)


def build_follow_up(arrays: dict[str, np.ndarray], horizon: float | None, study: Study) -> FollowUp:
    """Read success at the study's horizon, else at the design's `horizon`, else at the default."""
    outcome, horizon = arrays["outcome"], study.horizon or horizon
    follow_up = FollowUp(
        time=np.where(np.isnan(outcome), np.nan, arrays["time"]),
        is_event=outcome == 0,
        is_death=arrays.get("is_death", np.zeros(len(outcome), bool)),
        horizon=horizon or np.inf,
        death_strategy=study.death_strategy,
        end=horizon or np.inf,
        is_stopped=arrays.get("is_stopped"),
    )
    longest = np.nanmax(follow_up.time)
    if study.horizon and study.horizon > longest and follow_up.is_censored.any():
        raise InputError(
            f"horizon: nobody was followed to {study.horizon:g}; the longest time is {longest:g}."
        )
    return replace(follow_up, horizon=horizon or choose_horizon(follow_up, arrays["treated"]))
