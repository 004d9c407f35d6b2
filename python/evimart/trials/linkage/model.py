"""A fitted model of which articles report the same trial, and its JSON file."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from evimart.errors import InputError
from evimart.trials.linkage.logistic import Logistic
from evimart.trials.search import Search

SHIPPED_DIRECTORY = Path(__file__).with_name("shipped")
AGGREGATOR_THRESHOLD = 0.5


class TwoPassModel(BaseModel):
    """The default model: a pair on its own, then with the pairs around it."""

    first: Logistic
    second: Logistic
    threshold: float = Field(gt=0, le=1)


class Measures(BaseModel):
    """How one model grouped one set of searches that it was not fitted on."""

    model: str
    searches: str
    articles: int
    balanced_pair_f1: float
    split: float
    purity: float
    cluster_f1: float
    link_precision: float
    link_f1: float


class CalibrationBin(BaseModel):
    """The held-out pairs that one model gave a probability from `low` up to `high`."""

    model: str
    low: float
    high: float
    same_trial_pairs: int
    different_trial_pairs: int
    mean_probability: float | None
    observed_share: float | None
    share_of_balanced_same: float
    share_of_balanced_different: float


class ModelFile(BaseModel):
    format: Literal[1] = 1
    fitted_on: str
    default: TwoPassModel
    aggregator: Logistic
    measures: list[Measures]
    bands: list[CalibrationBin]


def get_model_path(search: Search) -> Path:
    return search.model if isinstance(search.model, Path) else SHIPPED_DIRECTORY / "linkage.json"


def load_model(search: Search) -> ModelFile:
    path = get_model_path(search)
    try:
        return ModelFile.model_validate_json(path.read_bytes())
    except (ValidationError, IsADirectoryError) as error:
        raise InputError(
            f"{path} is not a model that this version's `evimart train` wrote. Train it again, "
            "or choose the model `default` or `aggregator`."
        ) from error


def get_threshold(search: Search) -> float:
    """Return the lowest mean probability at which groups of articles merge."""
    if search.threshold is not None:
        return search.threshold
    if search.model == "aggregator":
        return AGGREGATOR_THRESHOLD
    return load_model(search).default.threshold
