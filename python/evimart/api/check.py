"""Checking a study before it runs."""

from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from evimart.api.arguments import PathLike, format_keys, resolve_path
from evimart.api.study import run_study
from evimart.errors import InputError
from evimart.runner.client import ProgressCallback
lazy from evimart.claims.design import Design
lazy from evimart.claims.extract import ExtractSettings
lazy from evimart.claims.locate import locate_tables
lazy from evimart.io.database import connect_in_memory
lazy from evimart.io.settings import load_settings
lazy from evimart.responders.patients.checks import check_patients, explain_too_small
lazy from evimart.responders.patients.prepared import prepare_patients
lazy from evimart.responders.patients.table import read_table_cohort
lazy from evimart.responders.protocol.subgroups import read_subgroups
lazy from evimart.responders.study import Study
lazy from evimart.results import Results


@dataclass(frozen=True)
class StudyCheck:
    """What a study would analyse. The counts are None for claims, whose cohort takes a run."""

    treated_patients: int | None = None
    comparator_patients: int | None = None
    why_not_fitted: str | None = None


def check_study(path: PathLike, **study_keys: Any) -> StudyCheck:
    """Validate the study file at `path`, and its table or design, without fitting or writing.

    Raises:
        InputError: A run would stop with this error.
    """
    study = load_settings(Study, resolve_path(path), format_keys(study_keys))
    if study.table:
        patients = prepare_patients(read_table_cohort(study.table, study), study)
        if not (why_not_fitted := explain_too_small(patients, study)):
            check_patients(patients, study)
            read_subgroups(study, partial(read_table_cohort, study.table))
        treated_count = int(patients.treated.sum())
        return StudyCheck(treated_count, len(patients) - treated_count, why_not_fitted or None)
    if not (claims := study.get_local_claims()):
        raise InputError("The study needs `table` or `claims`.")
    load_settings(Design, study.design_file)
    with connect_in_memory() as connection:
        locate_tables(connection, claims, study.layout)
    return StudyCheck()


def preview_cohort(
    path: PathLike,
    out: PathLike,
    *,
    on_progress: ProgressCallback | None = None,
    cancel: Event | None = None,
) -> Results:
    """Build the cohort of the claims study at `path` in `out`, with crude estimates only."""
    study = load_settings(Study, resolve_path(path))
    cohort_keys = ExtractSettings.model_fields.keys() - {"analyses", "negative_controls"}
    keys = study.model_dump(include=cohort_keys, exclude_none=True)
    keys |= {"covariates": [], "adjustment": "plain", "bootstraps": 0, "count_patients": True}
    return run_study(None, out, on_progress=on_progress, cancel=cancel, **keys)
