"""The tables and columns that are read from each layout. No other column is ever selected."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import yaml

from evimart.paths import PROJECT_DIRECTORY

type ColumnKind = Literal["patient", "text", "code", "number", "result", "integer", "date", "birth"]
"""A `code` is text that stays untrimmed until int_claims__codes has found its distinct values.
A `result` is a number that may follow a comparison sign, as in `>60`."""


@dataclass(frozen=True)
class TableSpec:
    """The `meta` of a table in a layout's sources file. `code_1..3` stands for three columns."""

    required: Mapping[str, ColumnKind]
    optional: Mapping[str, ColumnKind] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    row_kinds: Sequence[str] = ()
    """The kinds of row in the input layer that come from this table."""
    is_optional: bool = False
    is_vocabulary: bool = False
    """Whether Athena distributes the table, as tab-separated text without quoting."""
    feature: str | None = None
    """The feature of a design without which the table is not read."""
    feature_columns: Mapping[str, Mapping[str, ColumnKind]] = field(default_factory=dict)
    """Optional columns that are read only for a design with the feature."""

    @cached_property
    def columns(self) -> dict[str, ColumnKind]:
        groups = self.required, self.optional, *self.feature_columns.values()
        return {
            name: group[key] for group in groups for key in group for name in _expand_range(key)
        }

    def restrict(self, features: Container[str]) -> TableSpec:
        """Return the spec without the columns of other features than `features`."""
        columns = {name: group for name, group in self.feature_columns.items() if name in features}
        return replace(self, feature_columns=columns)


def _expand_range(key: str) -> list[str]:
    if match := re.fullmatch(r"(\D+)(\d+)\.\.(\d+)", key):
        return [f"{match[1]}{number}" for number in range(int(match[2]), int(match[3]) + 1)]
    return [key]


def _read_layout(sources_file: Path) -> dict[str, TableSpec]:
    [source] = yaml.load(sources_file.read_bytes(), yaml.CSafeLoader)["sources"]
    return {table["name"]: TableSpec(**table["config"]["meta"]) for table in source["tables"]}


LAYOUTS = {
    file.parent.name: _read_layout(file)
    for file in sorted(PROJECT_DIRECTORY.glob("models/claims/staging/*/_*__sources.yml"))
}

MAPS = {
    "drug_map": TableSpec(
        {"code": "text", "drug": "text"},
        aliases={"code": ("ndc", "ndc_code"), "drug": ("drug_name", "name", "ingredient")},
    ),
    "specialty_map": TableSpec({"npi": "text", "specialty": "text"}),
    "code_names": TableSpec(
        {"code": "text", "name": "text"},
        {"code_system": "text"},
        aliases={"name": ("description", "label", "concept_name"), "code": ("concept_code",)},
    ),
}

SOURCES = {
    f"{layout}_{name}": spec for layout, specs in LAYOUTS.items() for name, spec in specs.items()
} | MAPS
"""Every table that comes from the user's files, by its name in the input schema."""
