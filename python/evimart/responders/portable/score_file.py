"""The format of score.json. docs/scoring.md describes each field."""

import json
from pathlib import Path
from typing import Final, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from evimart.errors import InputError, suggest_name
from evimart.io.text import decode
from evimart.responders.patients.definitions import ColumnDefinition, CovariateDefinition
from evimart.responders.portable.fitted_score import RECOMMENDED_METHOD, FittedScore, Method

_FORMAT: Final = "evimart score"
_VERSION: Final = 1
_MAX_BYTES = 20_000_000


class _Document(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, ser_json_inf_nan="strings")


class Origin(_Document):
    """The study that fitted the scores, and the question that they answer."""

    name: str
    is_simulated: bool
    treated_label: str
    comparator_label: str
    outcome_label: str
    is_numeric: bool
    direction: Literal[-1, 1]
    time_label: str | None
    time_column: str | None
    horizon: float | None
    death_strategy: str | None
    covariate_digest: str | None  # of the design, if the study read claims
    training_patients: int


class ScoreFile(_Document):
    """A study's scores. A term's `column` is an index into `covariates`."""

    format: Literal["evimart score"] = _FORMAT
    version: Literal[1] = _VERSION
    study: Origin
    recommended_method: Method = RECOMMENDED_METHOD
    covariates: tuple[CovariateDefinition, ...]
    scores: tuple[FittedScore, ...]

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        for fit in self.scores:
            if not fit.columns | fit.card.score.columns <= set(range(len(self.covariates))):
                raise ValueError(f"a term of {fit.method} has a `column` outside `covariates`")
        return self

    def get_score(self, method: str | None = None) -> FittedScore:
        """Return the score of `method`, by default the recommended one."""
        scores: dict[str, FittedScore] = {fit.method: fit for fit in self.scores}
        if (method := method or self.recommended_method) not in scores:
            raise InputError(f"method: there is no '{method}'. {suggest_name(method, scores)}")
        return scores[method]

    def list_columns(self, *scores: FittedScore) -> list[ColumnDefinition]:
        """List the user's columns that `scores` read."""
        indices = sorted({index for fit in scores for index in fit.columns})
        return list(dict.fromkeys(self.covariates[index].column for index in indices))


def load_score_file(path: Path) -> ScoreFile:
    """Read and validate `path`. It holds only data: no SQL or code in it is run."""
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file.")
    not_score_file = InputError(f"{path} is not a score.json that `evimart responders` wrote.")
    if path.stat().st_size > _MAX_BYTES:
        raise not_score_file
    try:
        document = json.loads(decode(path.read_bytes(), path))
    except ValueError, RecursionError:
        raise not_score_file from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise not_score_file
    if isinstance(version := document.get("version"), int) and version > _VERSION:
        raise InputError(
            f"{path} has format version {version}, and this evimart reads version "
            f"{_VERSION}. Upgrade evimart."
        )
    try:
        return ScoreFile.model_validate(document)
    except ValidationError as error:
        detail = error.errors()[0]
        field = ".".join(map(str, detail["loc"]))
        raise InputError(f"{path} is damaged: {field}: {detail['msg']}.") from None
