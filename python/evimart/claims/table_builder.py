"""The rows of the tables that stand for a design. _claims__sources.yml describes each table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from evimart.claims.codes import Codes
from evimart.claims.concept_sets import read_concept_set
from evimart.claims.criteria import Selection
from evimart.claims.units import get_default_unit, list_conversions, normalize_unit

_TYPES = {
    "": pa.string(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "bool": pa.bool_(),
}
_COLUMNS = {
    "steps": "step:int name description is_look_ahead:bool",
    "checks": "check_name is_skipped:bool hint",
    "findings": "finding status reason",
    "drugs": "drug_key:int drug subject arm is_nonspecific:bool",
    "lists": """list_key:int role label settings min_days:int is_primary_only:bool
        is_admission:bool reads_values:bool unit outcome_key:int""",
    "terms": "list_key:int term_kind term",
    "unlisted_names": "list_key:int word",
    "concepts": """list_key:int concept_id:bigint is_excluded:bool includes_descendants:bool
        includes_mapped:bool is_imported:bool""",
    "unit_conversions": "list_key:int unit factor:double addend:double",
    "phrases": "role phrase",
    "conditions": """rule step:int condition_key:int list_key:int first_day:int last_day:int
        min_days:int max_days:int min_value:double max_value:double reads_latest:bool""",
    "outcomes": """outcome_key:int outcome role kind measure label first_day:int horizon:int
        washout_days:int benefit includes_death:bool includes_regimen_change:bool""",
    "follow_ups": "follow_up is_on_treatment:bool grace_days:int censor_at_switch:bool",
    "requirements": "requirement kind",
    "revision_checks": "label revision first_day:int last_day:int",
    "families": "family level_label family_label",
    "labels": "variable label family",
    "list_variables": "list_key:int variable label family measure window_days:int",
    "lab_variables": "list_key:int variable first_day:int last_day:int",
    "code_families": "kind prefix family_label description window_days:int",
    "score_weights": "variable member weight_group weight:double",
    "required_variables": "variable",
    "code_sets": "position:int list_key:int role label system codes",
    "design_windows": "position:int kind label start_day:int end_day:int",
}
_MISSING_DATA = {
    "fill": "prescriptions",
    "diagnosis": "diagnoses",
    "procedure": "procedures",
    "stay": "hospital stays",
    "visit": "visits",
    "measurement": "lab values",
    "death": "deaths",
    "cost": "costs",
    "setting": "settings on its claims",
}


@dataclass
class TableBuilder:
    """Collects rows. A column that a row omits is null."""

    rows: dict[str, list[dict[str, Any]]] = field(
        default_factory=lambda: {table: [] for table in _COLUMNS}
    )

    typed_lab_codes: dict[int, list[str]] = field(default_factory=dict)
    """The lab codes of each list_key as the design spells them, such as 33914-3."""

    def add(self, table: str, **values: Any) -> None:
        self.rows[table].append(values)

    def add_tuples(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        names = _build_schema(table).names
        self.rows[table] += [dict(zip(names, row, strict=True)) for row in rows]

    def add_list(
        self,
        role: str,
        label: str,
        terms: Iterable[tuple[str, str]],
        concept_ids: Iterable[int] = (),
        concept_set: Path | None = None,
        **options: Any,
    ) -> int:
        """Add a code list, and return its list_key.

        Args:
            terms: The kind and text of each term.
            concept_ids: Concepts that match with their descendants.
            options: Further columns of the table `lists`.
        """
        key = len(self.rows["lists"])
        flags = dict.fromkeys(("is_primary_only", "is_admission", "reads_values"), False)
        self.add("lists", list_key=key, role=role, label=label, **flags | options)
        self.add_tuples("terms", ((key, *term) for term in terms))
        self.add_tuples("concepts", ((key, id_, False, True, False, False) for id_ in concept_ids))
        for item in read_concept_set(concept_set) if concept_set else ():
            self.add("concepts", list_key=key, is_imported=True, **item.model_dump())
        return key

    def add_codes(
        self, role: str, label: str, codes: Codes | None, tests: Iterable[str] = (), **options: Any
    ) -> int:
        """Add the list of a code set and of the lab codes `tests`, and return its list_key."""
        terms = [("measurement", code) for code in tests]
        if not codes:
            return self.add_list(role, label, terms, **options)
        options |= {
            "settings": " ".join(codes.setting) or None,
            "is_primary_only": codes.position == "primary",
        }
        terms += codes.list_terms()
        return self.add_list(role, label, terms, codes.omop, codes.concept_set, **options)

    def add_lab_test(self, role: str, label: str, selection: Selection) -> int:
        """Add a list whose values are read, with its unit conversions; return its list_key."""
        tests = [re.sub(r"[^A-Z0-9]", "", code.upper()) for code in selection.measurement]
        unit = selection.unit or get_default_unit(tests)
        key = self.add_codes(role, label, selection.codes, tests, reads_values=True, unit=unit)
        self.typed_lab_codes[key] = selection.measurement
        conversions = list_conversions(unit, tests) if unit else {}
        conversions |= {
            normalize_unit(name): (factor, 0.0) for name, factor in selection.conversions.items()
        }
        self.add_tuples("unit_conversions", ((key, name, *c) for name, c in conversions.items()))
        self.require(label, ["measurement"])
        return key

    def require(self, label: str, kinds: Iterable[str]) -> None:
        """Make the run fail unless the extract has data of one of `kinds`."""
        kinds = sorted(kinds)
        missing = " or ".join(_MISSING_DATA[kind] for kind in kinds)
        requirement = f"'{label}' can't be applied: the extract has no {missing}."
        self.add_tuples("requirements", ((requirement, kind) for kind in kinds))

    def require_codes(self, label: str, codes: Codes) -> None:
        if not (codes.omop or codes.concept_set or codes.cohort):
            self.require(label, codes.kinds)
        if codes.setting and "outpatient" not in codes.setting:
            self.require(label, ["setting", *["stay"] * ("inpatient" in codes.setting)])

    def check_revisions(self, label: str, code_sets: list[Codes], window: tuple[int, int]) -> None:
        """Make the run fail if `code_sets` omit an ICD revision that claims in `window` use."""
        revisions = {"icd9", "icd10"}
        omitted = revisions.difference(*(codes.model_fields_set for codes in code_sets))
        if len(omitted) == 1 and not any(codes.omop or codes.concept_set for codes in code_sets):
            self.add_tuples("revision_checks", [(label, omitted.pop(), *window)])

    def to_arrow(self) -> dict[str, pa.Table]:
        return {
            table: pa.Table.from_pylist(rows, _build_schema(table))
            for table, rows in self.rows.items()
        }


def _build_schema(table: str) -> pa.Schema:
    columns = (column.partition(":") for column in _COLUMNS[table].split())
    return pa.schema({name: _TYPES[type_name] for name, _, type_name in columns})
