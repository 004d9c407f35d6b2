"""Refusing a table whose rows are not one independent patient each."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.claims.data_checks import format_skip_hint
from evimart.errors import InputError
from evimart.io.names import filter_columns, normalize_name
from evimart.responders.patients.checks import MIN_ARM_SIZE
from evimart.responders.study import Study

_ID_NAMES = (
    *("id", "patient", "patient_id", "pat_id", "person_id", "subject", "subject_id", "subjid"),
    *("usubjid", "participant_id", "member_id", "bene_id", "enrolid", "eid", "mrn"),
)
_IMPUTATION_NAMES = ("imputation", "imp", "mi_m")
_COUNT_NAMES = ("n", "count", "freq", "n_patients", "patient_count")
_WEIGHT_NAMES = (
    *("sample_weight", "sampling_weight", "survey_weight", "design_weight", "frequency_weight"),
    *("sample_wt", "pweight", "fweight", "discwt", "perwt", "wtmec2yr", "wtint2yr"),
)
_CLUSTER_NAMES = (
    *("cluster", "site", "centre", "center", "clinic", "hospital", "facility", "practice", "ward"),
    *("provider", "prescriber", "physician", "surgeon", "school", "village", "household"),
)
_CLUSTER_NAME = re.compile(
    rf"(study|trial|care|gp|health)?({'|'.join(_CLUSTER_NAMES)})(id|code|name|no|num|number)?"
)
INDEPENDENCE_PATTERNS = (
    *(*_ID_NAMES, *_IMPUTATION_NAMES, *_COUNT_NAMES, *_WEIGHT_NAMES),
    *(f"*{name}*" for name in _CLUSTER_NAMES),
)
"""Patterns for the columns that these checks read."""

_MIN_DISTINCT_ROWS = 200
_COMPARED_COLUMN_COUNT = 30
_MAX_MIXED_SHARE = 0.1  # of pairs in a cluster that are in different arms, relative to chance


def check_unique_patients(path: Path, table: pa.Table, study: Study) -> None:
    """Refuse several rows for one patient."""
    if "repeated_patients" in study.skip_checks:
        return
    for name in filter_columns(table.column_names, _IMPUTATION_NAMES):
        sizes = pc.value_counts(table[name]).field("counts")
        if 1 < len(sizes) < len(table) and len(pc.unique(sizes)) == 1:
            raise _build_repeat_error(f"{path}, column '{name}'", len(table), sizes[0].as_py())
    for name in filter_columns(table.column_names, _ID_NAMES):
        if normalize_name(name) == normalize_name(study.id or ""):
            continue
        ids = table[name].drop_null()
        # A column of a few values, such as patient or control, is no id.
        if MIN_ARM_SIZE < (count := len(pc.unique(ids))) < len(ids):
            raise _build_repeat_error(f"{path}, column '{name}'", len(ids), count)
    if not study.id:
        # Without ids, a measurement that tells nearly all distinct rows apart stands for one.
        names = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
        columns = table.select(names[:_COMPARED_COLUMN_COUNT])
        value_count = max(len(pc.unique(column)) for column in columns.columns)
        if _MIN_DISTINCT_ROWS < value_count < 0.75 * len(table):
            count = len(columns.group_by(columns.column_names).aggregate([]))
            if count < min(0.75 * len(table), value_count / 0.9):
                raise _build_repeat_error(str(path), len(table), count)


def check_unweighted_rows(path: Path, table: pa.Table, study: Study) -> None:
    """Refuse rows that stand for different numbers of patients. `table` has no role columns."""
    if "weighted_rows" in study.skip_checks:
        return
    names = _WEIGHT_NAMES if study.id else _WEIGHT_NAMES + _COUNT_NAMES
    for name in filter_columns(table.column_names, names):
        if len(pc.unique(table[name])) > 1:
            raise InputError(
                f"{path}, column '{name}': it is named as a sampling weight or a count of "
                "patients, but every row would count once. Give one row for each patient of the "
                f"whole cohort. {format_skip_hint('weighted_rows')}"
            )


def check_individual_allocation(path: Path, table: pa.Table, rows: pa.Table, study: Study) -> None:
    """Refuse arms that consist of whole sites, as in a cluster-randomised trial.

    Args:
        path: The table's file.
        table: Its columns that have no role.
        rows: The cohort's rows, as `Cohort` describes them.
        study: The study.
    """
    if "clusters" in study.skip_checks:
        return
    for name in table.column_names:
        if not _CLUSTER_NAME.fullmatch(normalize_name(name)):
            continue
        clusters = pa.table({"cluster": table[name].take(rows["source_row"])})
        counts = (
            clusters.append_column("treated", rows["treated"])
            .drop_null()
            .group_by("cluster")
            .aggregate([("treated", "count"), ("treated", "sum")])
        )
        if _is_nested(counts["treated_count"].to_numpy(), counts["treated_sum"].to_numpy()):
            raise InputError(
                f"{path}, column '{name}': patients who share a value are nearly always in one "
                "arm, as when whole sites are allocated. Confidence intervals would be too narrow. "
                "Give one row per site, with its mean as a numeric outcome. "
                f"{format_skip_hint('clusters')}"
            )


def _is_nested(sizes: np.ndarray, treated_counts: np.ndarray) -> bool:
    """Test whether the pairs of patients within clusters are almost never in different arms."""
    sizes, treated_counts = sizes[sizes > 1], treated_counts[sizes > 1].astype(float)
    if sizes.sum() < 2 * MIN_ARM_SIZE:
        return False
    share = treated_counts.sum() / sizes.sum()
    mixed = (treated_counts * (sizes - treated_counts) / (sizes - 1)).sum()
    return bool(mixed < _MAX_MIXED_SHARE * sizes.sum() * share * (1 - share))


def _build_repeat_error(subject: str, row_count: int, distinct_count: int) -> InputError:
    return InputError(
        f"{subject}: only {distinct_count:,} of {row_count:,} rows are different. The table must "
        f"have one row per patient. {format_skip_hint('repeated_patients')}"
    )
