"""The patients in each level of the pre-specified subgroups."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError, suggest_name
from evimart.io.names import find_column, match_columns
from evimart.io.typed import normalize_value
from evimart.responders.patients.checks import explain_too_small
from evimart.responders.patients.cohort import Cohort
from evimart.responders.patients.follow_up_leaks import find_follow_up_leaks
from evimart.responders.patients.prepared import Patients, prepare_patients
from evimart.responders.patients.table import ROLES
from evimart.responders.patients.values import is_number
from evimart.responders.protocol.expressions import Comparison, Expression, parse_expression
from evimart.responders.study import Study

MAX_LEVELS = 20
_MAX_NUMERIC_LEVELS = 10
_OPERATORS = {
    **{"=": operator.eq, "!=": operator.ne},
    **{">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le},
}
# Claims give these one flag a level. The value is the level of a member who has none of the flags.
_CLAIMS_CATEGORIES = {"sex": "male"} | dict.fromkeys(
    ("payer", "state", "zip", "index_year", "change_type")
)


@dataclass(frozen=True)
class Subgroup:
    """A level of an entry of `subgroups`. A patient with a missing value is in no level."""

    variable: str
    name: str
    patient_ids: pa.Array

    def find_rows(self, patients: Patients) -> np.ndarray:
        return np.flatnonzero(pc.is_in(patients.details["patient_id"], self.patient_ids))


def read_subgroups(study: Study, read_cohort: Callable[[Study], Cohort]) -> list[Subgroup]:
    """Evaluate `study.subgroups` on the source's columns, whether or not they are covariates."""
    if not (expressions := [parse_expression(text) for text in study.subgroups]):
        return []
    names = study.subgroup_columns
    if study.table:
        _refuse_roles(study, names)
    patterns = [
        f"{name}_*" if not study.table and name.casefold() in _CLAIMS_CATEGORIES else name
        for name in names
    ]
    keys: dict[str, object] = {"covariates": patterns, "exclude": [], "categorical": []}
    keys["missing_values"] = {
        pattern: codes
        for pattern, codes in study.missing_values.items()
        if match_columns(pattern, [*names, study.outcome or ""])
    }
    try:
        cohort = read_cohort(study.model_copy(update=keys | {"negative_controls": []}))
    except InputError as error:
        raise InputError(str(error).replace("covariates: ", "subgroups: ", 1)) from None
    columns = {name: _read_column(cohort, name) for name in names}
    if study.table:
        _refuse_leaks(study, cohort)
    ids = cohort.rows["patient_id"].combine_chunks()
    return [
        Subgroup(expression.text, name, ids.filter(is_member))
        for expression in expressions
        for name, is_member in _list_levels(expression, columns)
    ]


def _refuse_roles(study: Study, names: list[str]) -> None:
    for role in ROLES:
        if (column := getattr(study, role)) and find_column(column, names):
            raise InputError(
                f"subgroups: '{column}' is the study's `{role}`. A subgroup must be defined by "
                "what was known before treatment began."
            )


def _refuse_leaks(study: Study, cohort: Cohort) -> None:
    """Check the columns of `cohort` as covariates are, since a subgroup needn't be one."""
    sources = [
        source
        for source in cohort.covariates
        if not any(match_columns(pattern, [source.name]) for pattern in study.allow_predictive)
        and (_is_ordered(source.values) or len(pc.unique(source.values)) <= MAX_LEVELS)
    ]
    if not sources:
        return
    plain_study = study.model_copy(update={"categorical": [], "squares": []})
    patients = prepare_patients(replace(cohort, covariates=sources), plain_study)
    if explain_too_small(patients, study):
        return
    for name, problem in find_follow_up_leaks(patients, is_numeric=study.is_numeric):
        raise InputError(
            f"subgroups: '{name}' {problem}. A subgroup must be defined by what was known before "
            "treatment began. If it was, list the column under `allow_predictive`."
        )


def _read_column(cohort: Cohort, name: str) -> pa.Array:
    """Return the source's column `name` for the cohort's rows."""
    sources = {source.name: source.values for source in cohort.covariates}
    if found := find_column(name, list(sources)):
        return pa.chunked_array([sources[found].take(cohort.rows["source_row"])]).combine_chunks()
    if (category := name.casefold()) not in _CLAIMS_CATEGORIES:
        raise InputError(f"subgroups: '{name}' must name one column. {suggest_name(name, sources)}")
    levels = np.full(len(cohort.rows), _CLAIMS_CATEGORIES[category], object)
    for flag in sources:
        if flag.startswith(f"{category}_"):
            levels[_read_column(cohort, flag).to_numpy() > 0] = flag.removeprefix(f"{category}_")
    values = pa.array(levels, pa.string())
    return values.cast(pa.int32()) if category == "index_year" else values


def _list_levels(
    expression: Expression, columns: dict[str, pa.Array]
) -> Iterator[tuple[str, pa.Array]]:
    """Yield each level's name and mask. A mask is null where a missing value leaves it open."""
    if not (name := expression.column):
        alternatives = (
            reduce(pc.and_kleene, (_compare(c, columns[c.column]) for c in comparisons))
            for comparisons in expression.alternatives
        )
        holds = reduce(pc.or_kleene, alternatives)
        yield from ((expression.text, holds), (expression.opposite_text, pc.invert(holds)))
        return
    values = columns[name]
    levels = pc.unique(values).drop_null().sort()
    if len(levels) > (_MAX_NUMERIC_LEVELS if is_number(values) else MAX_LEVELS):
        example = f"{name} > VALUE" if _is_ordered(values) else f"{name} = VALUE"
        raise InputError(
            f"subgroups: '{name}' has {len(levels):,} different values, too many for one subgroup "
            f'each. Give a comparison, such as "{example}".'
        )
    for level, text in zip(levels, levels.cast(pa.string()).to_pylist(), strict=True):
        yield f"{name} = {text}", pc.equal(values, level)


def _is_ordered(values: pa.Array) -> bool:
    return is_number(values) or pa.types.is_temporal(values.type)


def _parse_number(text: str) -> float:
    """Parse a finite number, or yes or no, or raise ValueError."""
    if not np.isfinite(number := float(normalize_value(text))):
        raise ValueError(text)
    return number


def _compare(comparison: Comparison, values: pa.Array) -> pa.Array:
    name, text, compare = comparison.column, comparison.value, _OPERATORS[comparison.operator]
    levels = pc.unique(values).drop_null()
    if _is_ordered(values):
        kind = "a number" if is_number(values) else "a date such as 2020-01-31"
        try:
            bound = _parse_number(text) if is_number(values) else date.fromisoformat(text)
        except ValueError:
            raise InputError(f"subgroups: compare '{name}' with {kind}, not '{text}'.") from None
        # Through text, so that a single-precision 6.1 equals the bound 6.1.
        keys = levels.cast(pa.string()).cast(pa.float64()) if is_number(values) else levels
        keys = keys if is_number(values) else keys.cast(pa.date32(), safe=False)
        results = [compare(key, bound) for key in keys.to_pylist()]
    elif compare not in (operator.eq, operator.ne):
        raise InputError(f"subgroups: '{name}' holds categories, so compare it by = or !=.")
    else:
        spellings = levels.cast(pa.string()).to_pylist()
        key, *level_keys = (normalize_value(t, is_category=True) for t in (text, *spellings))
        if key not in level_keys:
            raise InputError(
                f"subgroups: no patient has '{text}' in '{name}'. "
                + (suggest_name(text, spellings) if len(spellings) <= MAX_LEVELS else "")
            )
        results = [compare(level_key, key) for level_key in level_keys]
    return pa.array(results, pa.bool_()).take(pc.index_in(values, levels))
