"""An entry of the study key `analyses`."""

from typing import Any

from pydantic import field_validator, model_validator

from evimart.claims.follow_up import CohortAnalysis
from evimart.errors import suggest_name
from evimart.io.settings import normalize_key

PRIMARY = "primary"


class Analysis(CohortAnalysis):
    """A name, and the study keys that it overrides. `Study` validates their values."""

    adjustment: Any = None
    estimand: Any = None
    caliper: Any = None
    match_ratio: Any = None
    strata: Any = None
    trim: Any = None
    treatment_probability: Any = None
    horizon: Any = None
    death_strategy: Any = None
    ties: Any = None
    covariates: Any = None
    exclude: Any = None
    categorical: Any = None
    squares: Any = None
    hdps: Any = None
    comparator: Any = None
    seed: Any = None

    @property
    def overrides(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude=set(CohortAnalysis.model_fields))

    @property
    def description(self) -> str:
        parts = [self.follow_up.label] if self.follow_up else []
        for key, value in self.overrides.items():
            parts.append(f"{key}: {', '.join(map(str, value)) if type(value) is list else value}")
        return "; ".join(parts)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        keys = [key for key in cls.model_fields if key != "name"]
        for key in given if isinstance(given, dict) else ():
            if normalize_key(key) not in cls.model_fields:
                suggestion = suggest_name(str(key), keys)
                raise ValueError(
                    f"an analysis can't override '{key}'. It takes `name` and any of "
                    f"{', '.join(keys)}. Anything else needs a study file of its own."
                    + (f" {suggestion}" if suggestion.startswith("Did") else "")
                )
        return given

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name.casefold() == PRIMARY:
            raise ValueError(f"'{PRIMARY}' names the study's own analysis. Choose another name")
        return name
