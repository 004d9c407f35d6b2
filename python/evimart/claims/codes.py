"""Code sets, which select claims, and the tables that list them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

import duckdb
from pydantic import AfterValidator, BeforeValidator, model_validator

from evimart.claims.fields import Identifiers, Lower, Number, Spaced
from evimart.io.conventions import Conventions
from evimart.io.names import normalize_name
from evimart.io.settings import ExistingPath, Settings, check_settings
from evimart.io.tables import open_table

MAX_RANGE = 10_000
KINDS = {
    "prescriptions": ("fill",),
    "diagnoses": ("diagnosis",),
    "procedures": ("procedure",),
    "hospitalizations": ("stay",),
    "visits": ("diagnosis", "procedure", "stay", "visit"),
}
"""The values of the key `claims`, and the kinds of claim that each selects."""


def expand_codes(codes: list[str]) -> list[str]:
    """Remove dots, and expand each range such as `C18-C21`."""
    expanded = []
    for entry in codes:
        code = re.sub(r"\.[xX]+$|\*$", "", entry).replace(".", "").upper()
        if re.fullmatch(r"[A-Z0-9]+", code):
            expanded.append(code)
            continue
        ends = re.fullmatch(r"([A-Z]*)(\d+)-\1(\d+)", code)
        if not ends or len(ends[2]) != len(ends[3]) or ends[2] > ends[3]:
            raise ValueError(f"'{entry}' is neither a code nor a range such as C18-C21")
        numbers = range(int(ends[2]), int(ends[3]) + 1)
        if len(numbers) > MAX_RANGE:
            raise ValueError(f"the range '{entry}' holds more than {MAX_RANGE:,} codes")
        expanded += [f"{ends[1]}{number:0{len(ends[2])}}" for number in numbers]
    return expanded


def _require_pattern(pattern: str, system: str) -> AfterValidator:
    def check(codes: list[str]) -> list[str]:
        if invalid := next((code for code in codes if not re.fullmatch(pattern, code)), None):
            raise ValueError(f"'{invalid}' is not the start of an {system} code (lost a zero?)")
        return codes

    return AfterValidator(check)


def _expand_procedures(codes: list[str]) -> list[str]:
    """Expand `codes`, keeping the `*` that marks a prefix."""
    return [code + "*" * entry.endswith("*") for entry in codes for code in expand_codes([entry])]


CodeList = Annotated[list[str], Spaced, AfterValidator(expand_codes)]
ClaimTable = Literal["prescriptions", "diagnoses", "procedures", "hospitalizations", "visits"]
Setting = Literal["inpatient", "emergency", "outpatient"]
Position = Annotated[
    Literal["primary", "any"],
    BeforeValidator(lambda position: "primary" if str(position) == "1" else position),
    Lower,
]


class Codes(Settings):
    """The claims that have any of these codes, in any of these settings."""

    icd9: Annotated[CodeList, _require_pattern(r"\d{3,5}|[EV]\d{1,4}", "ICD-9")] = []
    icd10: Annotated[CodeList, _require_pattern(r"[A-Z](\d[A-Z0-9]{0,5})?", "ICD-10")] = []
    procedures: Annotated[list[str], Spaced, AfterValidator(_expand_procedures)] = []
    drugs: Annotated[list[str], Spaced] = []
    omop: Identifiers = []
    concept_set: ExistingPath | None = None
    cohort: Identifiers = []
    claims: Annotated[list[Annotated[ClaimTable, Lower]], Spaced] = []
    setting: Annotated[list[Annotated[Setting, Lower]], Spaced] = []
    position: Position | None = None

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (any(self.list_terms()) or self.omop or self.concept_set):
            raise ValueError(
                "give at least one of icd9, icd10, procedures, drugs, omop, concept_set, cohort "
                "or claims"
            )
        return self

    @property
    def kinds(self) -> set[str]:
        """The kinds of claim that these codes are known to be on."""
        codes_by_kind = {
            "diagnosis": self.icd9 + self.icd10,
            "procedure": self.procedures,
            "fill": self.drugs,
        }
        table_kinds = {kind for table in self.claims for kind in KINDS[table]}
        return {kind for kind, codes in codes_by_kind.items() if codes} | table_kinds

    def list_terms(self) -> Iterator[tuple[str, str]]:
        """Yield each code other than a concept, after the kind of term that it matches as."""
        yield from (("icd9", code) for code in self.icd9)
        yield from (("icd10", code) for code in self.icd10)
        for code in self.procedures:
            yield "procedure_prefix" if code.endswith("*") else "procedure", code.rstrip("*")
        yield from (("name", name) for name in self.drugs)
        yield from (("cohort", str(cohort)) for cohort in self.cohort)
        yield from (("kind", kind) for table in self.claims for kind in KINDS[table])


class ListedVariable(Codes):
    """A row of a table of code lists."""

    variable: str
    label: str | None = None
    measure: Annotated[Literal["any", "days", "monthly"], Lower] = "any"
    weight: Number = 1
    group: str | None = None


def read_variables(connection: duckdb.DuckDBPyConnection, path: Path) -> list[ListedVariable]:
    fields = {normalize_name(field): field for field in ListedVariable.model_fields}
    table = open_table(connection, path, Conventions(), expect=["variable"])
    table.require_column("variable")
    keys = [fields.get(normalize_name(column), column) for column in table.columns]
    cells = ", ".join(
        table.build_number_sql(column) if key == "weight" else table.build_text_sql(column)
        for key, column in zip(keys, table.columns, strict=True)
    )
    rows = connection.execute(f"select {cells} from {table.source}").fetchall()
    records = [
        {key: cell for key, cell in zip(keys, row, strict=True) if cell is not None} for row in rows
    ]
    return [
        check_settings(
            ListedVariable, row, f"{path}, variable '{row.get('variable', '')}'", path.parent
        )
        for row in records
        if row
    ]
