"""The `variables` section of a design, which defines the covariates."""

from pathlib import Path
from typing import Annotated, Literal

from evimart.claims.criteria import LabCovariate
from evimart.claims.extract import DESIGNS
from evimart.claims.fields import (
    MAX_DAYS,
    Lower,
    PositiveDays,
    Share,
    Spaced,
    accept_name_or_path,
    list_built_in_files,
)
from evimart.io.settings import Settings

Family = Literal[
    "age",
    "sex",
    "change_type",
    "study_drugs",
    "payer",
    "state",
    "zip",
    "specialty",
    "index_year",
    "index_date",
    "healthcare_use",
    "all_diagnoses",
    "all_drugs",
    "all_procedures",
    "all_observations",
    "ever_diagnoses",
]


class ListFile(Settings):
    file: Annotated[str, accept_name_or_path(DESIGNS / "codes", ".csv")]
    family: str | None = None
    recent: bool = False
    score: str | None = None

    @property
    def family_label(self) -> str:
        return self.family or self.path.stem

    @property
    def path(self) -> Path:
        return list_built_in_files(DESIGNS / "codes", ".csv").get(self.file, Path(self.file))


class Variables(Settings):
    baseline_days: PositiveDays = 365
    recent_days: PositiveDays = 30
    families: Annotated[list[Annotated[Family, Lower]], Spaced] = [
        "age",
        "sex",
        "index_date",
        "healthcare_use",
        "all_diagnoses",
        "all_drugs",
        "all_procedures",
        "all_observations",
        "ever_diagnoses",
    ]
    min_share: Share = 0.01
    lists: list[ListFile] = []
    measurements: list[LabCovariate] = []
    include_day_0: bool | None = None

    @property
    def list_files(self) -> list[ListFile]:
        """`lists`, and the built-in list that defines the family healthcare_use."""
        if "healthcare_use" not in self.families:
            return self.lists
        return [*self.lists, ListFile(file="healthcare_use", family="Healthcare use")]

    @property
    def history_days(self) -> int:
        """How far back any variable reads."""
        return MAX_DAYS if "ever_diagnoses" in self.families else self.baseline_days
