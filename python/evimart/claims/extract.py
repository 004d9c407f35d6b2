"""The keys of a study file that decide a cohort from claims."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import duckdb
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)

from evimart.claims.data_checks import CheckName
from evimart.claims.fields import Days, Lower, Spaced, accept_name_or_path, list_built_in_files
from evimart.claims.follow_up import CohortAnalysis
from evimart.claims.layouts import LAYOUTS
from evimart.errors import InputError, suggest_name
from evimart.io.conventions import Conventions
from evimart.io.settings import ExistingPath
from evimart.paths import PROJECT_DIRECTORY

CATALOG = "catalog:"
DESIGNS = PROJECT_DIRECTORY / "designs"


def _validate_claims_location(location: object, info: ValidationInfo) -> Path | str:
    """Return a local path or, as text, a URL or catalog schema that only Spark can read."""
    if isinstance(location, str) and re.match(rf"{CATALOG}|[a-z][a-z\d]+://", location):
        return location
    return TypeAdapter(ExistingPath).validate_python(location, context=info.context)


def _check_layout(layout: str) -> str:
    if layout not in LAYOUTS:
        raise ValueError(f"'{layout}' is not a layout. {suggest_name(layout, LAYOUTS)}")
    return layout


class ExtractSettings(Conventions):
    claims: Annotated[Path | str, PlainValidator(_validate_claims_location)] | None = None
    layout: Annotated[str, Lower, AfterValidator(_check_layout)] = "plain"
    design: Annotated[str, accept_name_or_path(DESIGNS, ".yml")] = "epilepsy"
    drug_map: ExistingPath | None = None
    specialty_map: ExistingPath | None = None
    code_names: ExistingPath | None = None
    data_start: date | None = None
    data_end: date | None = None
    observation_end: Annotated[Literal["last_claim", "data_end"], Lower] | None = None
    """How long a patient is observed, where the extract has no coverage."""
    death_grace_days: Days = 60
    count_patients: bool = False
    """Whether to count the patients that each code set matches, which takes another scan."""
    negative_controls: Annotated[
        list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
    ] = []
    skip_checks: Annotated[list[Annotated[CheckName, Lower]], Spaced] = []
    analyses: list[CohortAnalysis] = []
    required_variables: list[str] = []
    """Covariates to keep however rare they are, as a frozen score needs."""

    @model_validator(mode="after")
    def _check_date_range(self) -> Self:
        if self.data_start and self.data_end and self.data_start > self.data_end:
            raise ValueError("data_start can't come after data_end")
        return self

    def get_local_claims(self) -> Path | None:
        if isinstance(self.claims, str):
            raise InputError(f"claims: {self.claims} needs Spark. Run with --spark MASTER_URL.")
        return self.claims

    @property
    def design_file(self) -> Path:
        return list_built_in_files(DESIGNS, ".yml").get(self.design, Path(self.design))


def read_extract_settings(relation: duckdb.DuckDBPyRelation) -> ExtractSettings:
    """Deserialize the keys of `dbt.ref("study_settings")` that decide the cohort."""
    [(settings,)] = relation.select("settings").fetchall()
    keys = _select_keys(json.loads(settings), ExtractSettings)
    keys["analyses"] = [_select_keys(entry, CohortAnalysis) for entry in keys.get("analyses", [])]
    return ExtractSettings(**keys)


def _select_keys(keys: dict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key in model.model_fields}
