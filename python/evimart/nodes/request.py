"""The inputs of a run, as the model `run_request` stores them."""

from pathlib import Path
from typing import Any, Literal

import duckdb
from pydantic import BaseModel, ConfigDict

from evimart.io.settings import Settings, check_settings, load_settings

REQUEST_VARIABLE = "EVIMART_REQUEST"
"""The environment variable in which the runner passes the request, in place of dbt's vars."""


class RunRequest(BaseModel):
    """The vars that docs/commands.md lists, and the fields that only the runner sets."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    study: str | None = None
    search: Any = None
    out: str | None = None
    memory_limit: str | None = None
    cohort: Literal["build", "none", "saved"] = "build"
    study_keys: dict[str, Any] = {}
    """Keys that override those of the study file, or stand in for it."""
    training: bool = False
    """Whether to add the article variants that the linkage model is trained on."""

    @property
    def output_directory(self) -> Path:
        return Path(self.out or ".").resolve()

    def load_study[T: Settings](self, settings_type: type[T]) -> T:
        """Validate the study file and `study_keys` as `settings_type`."""
        if self.study:
            return load_settings(settings_type, Path(self.study), self.study_keys)
        return check_settings(settings_type, self.study_keys, "the study")


def read_request(relation: duckdb.DuckDBPyRelation) -> RunRequest:
    """Deserialize the row of `dbt.ref("run_request")`."""
    [(request,)] = relation.select("request").fetchall()
    return RunRequest.model_validate_json(request)
