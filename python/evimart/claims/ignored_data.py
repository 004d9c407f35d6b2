"""Refusing tables and columns that would be ignored for their names, and so change the result."""

import re
from collections.abc import Collection, Container, Iterable

from evimart.claims.columns import ColumnReader, find_columns
from evimart.claims.data_checks import format_skip_hint
from evimart.errors import InputError
from evimart.io.names import normalize_name

# Patterns for normalized names in the plain layout. The other layouts are standards.
_TABLE_SYNONYMS = {
    "coverage": "enrol|eligib",
    "hospitalizations": "^(admissions?|inpatients?|(hospital)?stays)$",
}
_DEATH_TABLE = "^(deaths?|mortality)$"
_COLUMN_SYNONYMS = {
    "death_date": "death|^dod$|died|deceased",
    "benefit": "benefit|^(coverage|plan)type$",
    "position": "position|primary|principal|rank|seq|^(dx|diag(nosis)?)(order|pos|num(ber)?)$",
    "discharge_date": "^disch(arge)?(dt|on)?$|^enddate$",
}
_FILL_STATUS = "status|revers|reject|denied|void"
_CERTAINTY = "certainty|ruled?out|suspected|provisional"
_FURTHER_CODE = r"^(code|dx|diag(nosis)?|px|proc(edure)?)(code|cd)?\d+$|^secondary(code|dx|diag)"


def check_ignored_tables(names: Iterable[str], found_tables: Collection[str]) -> None:
    """Raise InputError if one of the normalized `names` means a table, or a part of one."""
    for name in names:
        for table, pattern in _TABLE_SYNONYMS.items():
            if table not in found_tables and re.search(pattern, name):
                raise _build_error(f"The table '{name}'", f"Rename it to '{table}'.")
        for table in found_tables:
            if name != table and (name.startswith(table) or name.endswith(table)):
                remedy = f"Put all the files of '{table}' in a directory of that name."
                raise _build_error(f"The table '{name}'", remedy)
        if re.search(_DEATH_TABLE, name):
            remedy = "Put its dates in the column 'death_date' of patients, and move it away."
            raise _build_error(f"The table '{name}'", remedy)


def check_ignored_columns(reader: ColumnReader, features: Container[str]) -> None:
    """Raise InputError on a synonym of an absent column, a claim's status or a further code."""
    if "synonyms" not in features or not reader.spec.row_kinds:
        return
    columns = find_columns(reader)
    absent = set(reader.spec.columns) - set(columns)
    if "positions" not in features:
        absent.discard("position")
    for name in (name for name in reader.header if name not in columns.values()):
        subject = f"{reader.name}: the column '{name}'"
        for column, pattern in _COLUMN_SYNONYMS.items():
            if column in absent and re.search(pattern, normalize_name(name)):
                raise _build_error(subject, f"If it holds the `{column}`, rename it so.")
        if "drug" in columns and re.search(_FILL_STATUS, normalize_name(name)):
            remedy = "Keep only paid fills and reversals, the latter with a negative days_supply."
            raise _build_error(subject, remedy)
        if "code" in columns and re.search(_CERTAINTY, normalize_name(name)):
            raise _build_error(subject, "Keep only the confirmed diagnoses.")
        if "code" in columns and re.search(_FURTHER_CODE, normalize_name(name)):
            raise _build_error(subject, "Give each code a row of its own, in the column 'code'.")


def _build_error(subject: str, remedy: str) -> InputError:
    return InputError(f"{subject} would be ignored. {remedy} {format_skip_hint('ignored_data')}")
