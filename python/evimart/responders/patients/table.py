"""A cohort from a ready table with one row per patient."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError, suggest_name
from evimart.io.names import find_column
from evimart.io.tables import read_table
from evimart.io.typed import normalize_value
from evimart.responders.patients.cohort import (
    AttritionStep,
    Cohort,
    Labels,
    SourceColumn,
    match_names,
    select_covariates,
)
from evimart.responders.patients.independence import (
    INDEPENDENCE_PATTERNS,
    check_individual_allocation,
    check_unique_patients,
    check_unweighted_rows,
)
from evimart.responders.patients.missing_codes import resolve_missing_codes
from evimart.responders.patients.unused_follow_up import (
    FOLLOW_UP_PATTERNS,
    check_unused_deaths,
    check_unused_follow_up,
)
from evimart.responders.patients.values import find_stray_text, is_number, to_floats
from evimart.responders.study import Study

ROLES = ("id", "treatment", "outcome", "time", "split")
_MAX_OUTCOME_VALUES = 20  # with `death`, which allows several kinds of event
_GENERIC_NAMES = ("outcome", "event", "status", "cens", "y")
_TOTAL = "^((grand )?totals?|sum|mean|average):?$"


@dataclass(frozen=True)
class _Column:
    """The values of a column in some rows of the file."""

    path: Path
    name: str
    all_values: pa.ChunkedArray
    rows: np.ndarray

    @property
    def values(self) -> pa.ChunkedArray:
        return self.all_values.take(self.rows)

    def build_error(self, problem: str, is_invalid: np.ndarray | None = None) -> InputError:
        row = "" if is_invalid is None else f", data row {self.rows[is_invalid.argmax()] + 1}"
        return InputError(f"{self.path}, column '{self.name}'{row}: {problem}")

    def normalize(self, value: object) -> str:
        return normalize_value(value, is_category=not is_number(self.all_values))

    def encode_values(self) -> tuple[np.ndarray, dict[str, str]]:
        """Return each row's normalised value ('' if missing), and a spelling of each value."""
        encoded = self.values.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
        spellings = encoded.dictionary.to_pylist()
        keys = [self.normalize(spelling) for spelling in spellings]
        pairs = sorted(zip(keys, spellings, strict=True), reverse=True)
        observed = {key: spelling for key, spelling in pairs if key}
        return np.array(keys, object)[encoded.indices.to_numpy()], dict(sorted(observed.items()))

    def build_absent_error(self, key: str, value: str, observed: dict[str, str]) -> InputError:
        return self.build_error(
            f"no row holds '{value}' (`{key}`). {suggest_name(value, observed.values())}"
        )

    def to_floats(self) -> np.ndarray:
        if not is_number(self.values):
            word = find_stray_text(self.all_values)
            raise self.build_error(f"it must hold numbers{f', not {word}' if word else ''}.")
        return to_floats(self.values, self.name)


def read_table_cohort(path: Path, study: Study) -> Cohort:
    roles = {role: name for role in ROLES if (name := getattr(study, role))}
    table = read_table(
        path,
        study,
        expect=list(roles.values()),
        text=[
            *filter(None, [study.id]),
            *study.exclude,
        ],  # so that their spelling can't stop the run
        keep=[*roles.values(), *study.covariates, *study.exclude, *study.negative_controls],
        optional=[*INDEPENDENCE_PATTERNS, *FOLLOW_UP_PATTERNS],
    )
    check_unique_patients(path, table, study)
    names = table.column_names
    roles = {role: find_column(name, names) or name for role, name in roles.items()}
    _check_roles(study, roles, names)
    controls = match_names("negative_controls", study.negative_controls, names)
    covariates = select_covariates(study, names, [*roles.values(), *controls])
    table = resolve_missing_codes(table, path, study, roles, covariates)

    def get_column(role: str, rows: np.ndarray) -> _Column:
        return _Column(path, roles[role], table[roles[role]], rows)

    all_rows = np.arange(len(table))
    ids = (
        _read_ids(get_column("id", all_rows))
        if study.id
        else pa.array(all_rows + 1).cast(pa.string())
    )
    arms, spellings = get_column("treatment", all_rows).encode_values()
    treated, comparator = _resolve_arms(study, get_column("treatment", all_rows), spellings)
    arm_rows = np.flatnonzero((arms == treated) | (arms == comparator))
    outcome = _read_outcome(study, get_column("outcome", arm_rows))
    rows = {
        "patient_id": ids.take(arm_rows),
        "treated": arms[arm_rows] == treated,
        "outcome": outcome,
        "source_row": arm_rows,
    }
    if study.death is not None:
        rows["is_death"] = is_death = _read_deaths(study, get_column("outcome", all_rows))[arm_rows]
        outcome[is_death] = 1
    if study.time:
        rows["time"] = _read_time(get_column("time", arm_rows), outcome)
    if study.split:
        rows["is_training"] = _read_split(get_column("split", arm_rows))
    cohort_rows, other_columns = pa.table(rows), table.drop_columns(list(roles.values()))
    check_unweighted_rows(path, other_columns, study)
    for check in (check_individual_allocation, check_unused_follow_up, check_unused_deaths):
        check(path, other_columns, cohort_rows, study)

    def get_arm_label(key: str | None) -> str:
        value = spellings.get(key or "", "other")
        is_word = len(value) > 2 and value[0].isalpha() and key not in ("0", "1")
        return value if is_word else f"the {roles['treatment']} = {value} arm"

    success, event = _name_outcome(study, get_column("outcome", arm_rows))
    return Cohort(
        cohort_rows,
        [SourceColumn(name, name, None, table[name]) for name in covariates],
        {name: _read_control(name, table[name]) for name in controls},
        [
            AttritionStep("Rows in the table", len(table)),
            AttritionStep("Treatment is recorded", int((arms != "").sum())),
            AttritionStep("In one of the two arms", len(arm_rows)),
        ],
        Labels(
            path.stem,
            get_arm_label(treated),
            get_arm_label(comparator),
            success,
            roles.get("time"),
            event,
        ),
        None,
    )


def _check_roles(study: Study, roles: dict[str, str], names: list[str]) -> None:
    listed = {find_column(name, names): "covariates" for name in study.covariates}
    listed |= {find_column(name, names): "negative_controls" for name in study.negative_controls}
    for role, name in roles.items():
        if name not in names:
            raise InputError(f"{role}: '{name}' must name one column. {suggest_name(name, names)}")
        if name in listed:
            raise InputError(f"The column '{name}' is both `{role}` and `{listed[name]}`.")
        listed[name] = role


def _read_ids(column: _Column) -> pa.ChunkedArray:
    ids = column.values.cast(pa.string())
    if ids.null_count:
        raise column.build_error(
            "the patient id is missing. Delete the row if it holds totals, units or notes.",
            ids.is_null().to_numpy(),
        )
    is_total = pc.match_substring_regex(ids, _TOTAL, ignore_case=True).to_numpy()
    if is_total.any():
        raise column.build_error("this row holds totals, not a patient. Delete it.", is_total)
    codes = ids.combine_chunks().dictionary_encode().indices.to_numpy()
    if (is_repeat := codes != column.rows).any():  # codes count up until the first repeat
        row = int(is_repeat.argmax())
        raise column.build_error(
            f"the patient id '{ids[row]}' is repeated (first in data row {codes[row] + 1}). "
            "The table must have one row per patient.",
            is_repeat,
        )
    return ids


def _resolve_arms(
    study: Study, column: _Column, observed: dict[str, str]
) -> tuple[str, str | None]:
    for key, value in (("treated", study.treated), ("comparator", study.comparator)):
        if len(column.rows) and value is not None and column.normalize(value) not in observed:
            raise column.build_absent_error(key, value, observed)
    treated = column.normalize(study.treated)
    others = [key for key in observed if key != treated]
    if study.comparator is not None:
        if column.normalize(study.comparator) == treated:
            raise InputError(f"`treated` and `comparator` are both '{study.treated}'.")
        return treated, column.normalize(study.comparator)
    if len(others) > 1:
        keys, _ = column.encode_values()
        if len(others) == 2 and keys[-1] in others and (keys == keys[-1]).sum() == 1:
            raise column.build_error(
                f"only this last row holds '{observed[keys[-1]]}'. Delete it if it holds totals; "
                "otherwise set `comparator`.",
                keys == keys[-1],
            )
        choices = suggest_name("", [observed[key] for key in others])
        raise column.build_error(f"it has more than two arms, so set `comparator`. {choices}")
    return treated, others[0] if others else None


def _read_outcome(study: Study, column: _Column) -> np.ndarray:
    if study.is_numeric:
        values = column.to_floats()
        if study.measure == "ratio" and (values < 0).any():
            raise column.build_error(
                "a ratio can't take negative outcomes. Use difference.", values < 0
            )
        return values
    keys, observed = column.encode_values()
    if len(observed) > (2 if study.death is None else _MAX_OUTCOME_VALUES):
        remedy = "For a numeric outcome set `success: higher` or `success: lower`."
        if not is_number(column.values):
            remedy = (
                f"Recode these, leaving unknown ones empty: {', '.join([*observed.values()][:9])}."
            )
        if len(observed) == 3:
            remedy += " If one value marks death, give it as `death`."
        raise column.build_error(
            f"a binary outcome has two values, not {len(observed):,}. {remedy}"
        )
    if len(observed) >= 2 and column.normalize(study.success) not in observed:
        raise column.build_absent_error("success", str(study.success), observed)
    return np.where(keys == "", np.nan, keys == column.normalize(study.success)).astype(float)


def _read_deaths(study: Study, column: _Column) -> np.ndarray:
    keys, observed = column.encode_values()
    if (death := column.normalize(study.death)) == column.normalize(study.success):
        raise InputError(f"`success` and `death` are both '{study.death}'.")
    if len(keys) and death not in observed:
        raise column.build_absent_error("death", str(study.death), observed)
    return keys == death


def _name_outcome(study: Study, column: _Column) -> tuple[str, str]:
    """Return success and the outcome event in words."""
    if study.is_numeric:
        return f"{str(study.success).capitalize()} {column.name}", "failure"
    reserved = [column.normalize(value) for value in (study.success, study.death or study.success)]
    events = {key: text for key, text in column.encode_values()[1].items() if key not in reserved}
    if reserved[0] == "0" and list(events) == ["1"]:  # a flag, which its column names
        if column.name.casefold() in _GENERIC_NAMES:
            return "No event", "the event"
        return f"No {column.name}", column.name
    is_named = len(events) == 1 and all(
        text[0].isalpha() and len(text) > 3 for text in events.values()
    )
    event = next(iter(events.values())) if is_named and "0" not in events else "failure"
    return f"{column.name} = {study.success}", event if event == "failure" else f"'{event}'"


def _read_control(name: str, values: pa.ChunkedArray) -> np.ndarray:
    if not is_number(values):
        raise InputError(f"negative_controls: '{name}' must hold numbers, or yes and no.")
    return to_floats(values, name)


def _read_time(column: _Column, outcome: np.ndarray) -> np.ndarray:
    time = column.to_floats()
    if (time < 0).any():
        raise column.build_error("the time is negative.", time < 0)
    if (is_missing := np.isnan(time) & ~np.isnan(outcome)).any():
        raise column.build_error(
            "the time is missing. Give the time of the outcome event, or else the length of "
            "follow-up. If neither is known, leave the outcome empty too.",
            is_missing,
        )
    return time


def _read_split(column: _Column) -> np.ndarray:
    keys, _ = column.encode_values()
    if (is_other := (keys != "train") & (keys != "test")).any():
        observed = pc.fill_null(column.values.cast(pa.string()), "")[int(is_other.argmax())]
        raise column.build_error(f"`split` must hold train or test, not '{observed}'.", is_other)
    return keys == "train"
