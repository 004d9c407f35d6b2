"""Passing a study's state from one dbt model to the next.

The first row of a stage's table holds a `_Record`. This process caches the stage's arrays under
its key, and a model in another process restores them from the table. Covariates are too large to
store a second time, so they are read from their source again and checked against a digest.
"""

import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from pydantic import BaseModel

from evimart.errors import InputError
from evimart.nodes.settings import read_settings
from evimart.responders.adjustment.population import Adjuster
from evimart.responders.adjustment.predictions import Predictions
from evimart.responders.fitted import (
    FittedStudy,
    fit_populations,
    predict_nuisance,
    select_patients,
)
from evimart.responders.patients.claims import read_claims_cohort
from evimart.responders.patients.cohort import Cohort
from evimart.responders.patients.prepared import Patients, prepare_patients
from evimart.responders.patients.table import read_table_cohort
from evimart.responders.protocol.analyses import TABLE_SOURCES, Sources
from evimart.responders.protocol.estimates import build_estimates_table
from evimart.responders.protocol.outcomes import ClaimsOutcomes
from evimart.responders.protocol.subgroups import read_subgroups
from evimart.responders.study import Study
from evimart.responders.tables import adjustment
from evimart.responders.tables.cohort import build_description_table
from evimart.responders.threads import limit_native_threads

# One entry a stage, so that only the latest study is held.
_cache: dict[str, tuple[str, Any]] = {}


@dataclass(frozen=True)
class StudyInputs:
    """The models that define a study's patients."""

    settings: DuckDBPyRelation
    claims_cohort: DuckDBPyRelation
    claims_covariates: DuckDBPyRelation

    def read_study(self) -> Study:
        return read_settings(Study, self.settings)

    def read_cohort(self, study: Study) -> Cohort:
        if study.table:
            return read_table_cohort(study.table, study)
        return read_claims_cohort(study, self.claims_cohort, self.claims_covariates)

    def read_patients(self) -> Patients:
        study = self.read_study()
        cohort = self.read_cohort(study)
        patients = prepare_patients(cohort, study)
        del cohort  # its columns take several times the memory of the prepared ones
        return select_patients(patients, study)


class _Record(BaseModel):
    """A stage's identity and its inputs, so that a model needs to name only its nearest stage.

    Attributes:
        digest: Of the patients that the stage was fitted to.
        key: Identifies the stage's arrays.
        queries: The SQL that reads each upstream model, by its field in `StudyInputs` or stage.
    """

    digest: str
    key: str
    queries: dict[str, str]

    def extend(self, stage: str, table: DuckDBPyRelation) -> _Record:
        """Return the record of a new stage that reads `table`, whose record this is."""
        queries = self.queries | {stage: table.sql_query()}
        return _Record(digest=self.digest, key=uuid.uuid4().hex, queries=queries)

    def open_inputs(self, session: DuckDBPyConnection) -> StudyInputs:
        return StudyInputs(*(session.sql(self.queries[f.name]) for f in fields(StudyInputs)))


def run_description_stage(inputs: StudyInputs) -> pa.Table:
    """Read and check the patients, and describe the study."""
    _cache.clear()
    study, patients = inputs.read_study(), inputs.read_patients()
    if len(patients):  # so that a misspelt subgroup stops the run before anything is fitted
        read_subgroups(study, inputs.read_cohort)
    digest = _compute_digest(patients)
    queries = {name: relation.sql_query() for name, relation in vars(inputs).items()}
    record = _Record(digest=digest, key=uuid.uuid4().hex, queries=queries)
    table = build_description_table(patients, study)
    return _store("description", record, (patients, study), table)


def load_patients(
    session: DuckDBPyConnection, description: DuckDBPyRelation
) -> tuple[Patients, Study]:
    """Return the patients and the study that `int_study__description` describes."""
    [record] = _read_records(description)

    def restore() -> tuple[Patients, Study]:
        inputs = record.open_inputs(session)
        if _compute_digest(patients := inputs.read_patients()) != record.digest:
            raise _build_stale_error("description")
        return patients, inputs.read_study()

    return _load("description", record, restore)


def run_nuisance_stage(session: DuckDBPyConnection, description: DuckDBPyRelation) -> pa.Table:
    [record] = _read_records(description)
    predictions = predict_nuisance(*load_patients(session, description))
    table = adjustment.build_nuisance_table(predictions)
    return _store("nuisance", record.extend("description", description), predictions, table)


def run_weights_stage(session: DuckDBPyConnection, nuisance: DuckDBPyRelation) -> pa.Table:
    for record in _read_records(nuisance):
        fitted = fit_populations(*_load_predictions(session, nuisance, record))
        table = adjustment.build_weights_table(fitted)
        return _store("weights", record.extend("nuisance", nuisance), fitted, table)
    return _append_record(adjustment.build_weights_table(None), "")


def load_fitted_study(session: DuckDBPyConnection, weights: DuckDBPyRelation) -> FittedStudy | None:
    """Return the study of `int_study__weights`, or None if its cohort was too small to fit."""
    if not (records := _read_records(weights)):
        return None
    [record] = records

    @limit_native_threads()
    def restore() -> FittedStudy:
        nuisance = session.sql(record.queries["nuisance"])
        upstream = [r for r in _read_records(nuisance) if r.digest == record.digest]
        if not upstream:
            raise _build_stale_error("weights")
        adjuster = Adjuster(*_load_predictions(session, nuisance, *upstream))
        return adjustment.read_populations(weights.to_arrow_table(), adjuster)

    return _load("weights", record, restore)


def run_estimates_stage(
    session: DuckDBPyConnection, weights: DuckDBPyRelation, claims_outcomes: DuckDBPyRelation
) -> pa.Table:
    if not (fitted := load_fitted_study(session, weights)):
        return build_estimates_table(None, TABLE_SOURCES)
    inputs = _read_records(weights)[0].open_inputs(session)
    claims = None if fitted.study.table else ClaimsOutcomes(claims_outcomes)
    return build_estimates_table(fitted, Sources(inputs.read_cohort, claims))


def _load_predictions(
    session: DuckDBPyConnection, nuisance: DuckDBPyRelation, record: _Record
) -> tuple[Patients, Study, Predictions]:
    description = session.sql(record.queries["description"])
    patients, study = load_patients(session, description)
    if _read_records(description)[0].digest != record.digest:
        raise _build_stale_error("nuisance")

    def restore() -> Predictions:
        return adjustment.read_predictions(nuisance.to_arrow_table())

    return patients, study, _load("nuisance", record, restore)


def _store(stage: str, record: _Record, value: object, table: pa.Table) -> pa.Table:
    _cache[stage] = record.key, value
    return _append_record(table, record.model_dump_json())


def _append_record(table: pa.Table, text: str) -> pa.Table:
    indices = pa.array(np.zeros(len(table), np.int8), mask=np.arange(len(table)) > 0)
    return table.append_column("stage_record", pa.array([text]).take(indices))


def _load[T](stage: str, record: _Record, restore: Callable[[], T]) -> T:
    cached_key, value = _cache.get(stage, ("", None))
    if cached_key != record.key:
        _cache[stage] = record.key, (value := restore())
    return value


def _read_records(relation: DuckDBPyRelation) -> list[_Record]:
    """Return the table's record, or none if it has no rows."""
    rows = relation.select("stage_record").filter("stage_record is not null").fetchall()
    return [_Record.model_validate_json(text) for (text,) in rows]


def _compute_digest(patients: Patients) -> str:
    names = [covariate.name for covariate in patients.covariates]
    digest = hashlib.sha256(repr((names, patients.details["patient_id"].to_pylist())).encode())
    arrays = [patients.treated, patients.outcome, patients.is_training, *patients.columns]
    if patients.follow_up:
        arrays += [
            patients.follow_up.time,
            patients.follow_up.is_event,
            patients.follow_up.is_death,
        ]
    for array in arrays:
        digest.update(np.ascontiguousarray(array))
    return digest.hexdigest()[:24]


def _build_stale_error(stage: str) -> InputError:
    model = f"int_study__{stage}"
    return InputError(
        f"The study or its data changed after {model} was built. Rebuild it and its descendants: "
        f"dbt run --select {model}+"
    )
