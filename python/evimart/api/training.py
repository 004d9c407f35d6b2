"""Fitting the linkage model, or the gate, to labelled searches."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from evimart.errors import InputError
from evimart.io.atomic import replace_atomically
from evimart.runner.training import build_training_tables
from evimart.trials.linkage.gate import fit_gate
from evimart.trials.linkage.model import ModelFile, load_model
from evimart.trials.linkage.training import train_models
from evimart.trials.linkage.training_data import TrainingData, load_training_data
from evimart.trials.search import Search

_FEATURE_MODELS = ("int_linkage__pair_features", "int_linkage__aggregator_features")


def build_training_data(files: Sequence[Path]) -> TrainingData:
    """Build the labelled pairs of `files`, each a search, with the dbt models of any search."""
    with build_training_tables(files, _FEATURE_MODELS, has_variants=True) as connection:
        return load_training_data(
            *map(connection.table, ("int_linkage__articles", *_FEATURE_MODELS))
        )


def train_linkage(files: Sequence[Path], model_path: Path, from_scratch: bool) -> ModelFile:
    """Fit the linkage models and write them to `model_path`.

    Args:
        files: Search exports. Each file or directory is one search.
        model_path: The JSON file to write.
        from_scratch: Whether to fit without the shipped model as a prior.
    """
    _check_model_path(model_path)
    data = build_training_data(files)
    fitted_on = (
        f"{data.is_evaluated.sum():,} labelled articles in {len(set(data.searches))} searches"
        + ", from "
        + ", ".join(file.name for file in files)
        + ("" if from_scratch else ", starting from the shipped model")
    )
    model = train_models(data, fitted_on, None if from_scratch else load_model(Search()).default)
    _write_model(model, model_path)
    return model


def train_gate(files: Sequence[Path], model_path: Path) -> None:
    """Fit the model of whether an article reports a trial, and write it to `model_path`."""
    _check_model_path(model_path)
    with build_training_tables(files, ["int_linkage__gate_cues"], has_variants=False) as connection:
        cues = connection.table("int_linkage__gate_cues").order("article_id").to_arrow_table()
    _write_model(fit_gate(cues), model_path)


def _check_model_path(path: Path) -> None:
    if path.suffix != ".json":
        raise InputError(f"--out names the model file to write, so it must end in .json: {path}")
    path.parent.mkdir(parents=True, exist_ok=True)


def _write_model(model: BaseModel, path: Path) -> None:
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(model.model_dump_json(indent=1) + "\n", encoding="utf-8")
