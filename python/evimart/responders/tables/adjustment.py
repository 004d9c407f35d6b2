"""Nuisance predictions and weights as tables, and back."""

from dataclasses import fields

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.responders.adjustment.population import Adjuster, Weights
from evimart.responders.adjustment.predictions import Predictions
from evimart.responders.fitted import FittedStudy
from evimart.responders.nuisance import Nuisance
from evimart.responders.tables.rows import (
    DOUBLE,
    INTEGER,
    TEXT,
    Row,
    build_from_columns,
    concat_tables,
)
from evimart.stats.weighting import compute_preference

_NUISANCE_COLUMNS = {
    "quantity": TEXT,
    "patient_index": INTEGER,
    "covariate_index": INTEGER,
    "value": DOUBLE,
}
_WEIGHT_COLUMNS = {
    "population": TEXT,
    "patient_index": INTEGER,
    **dict.fromkeys(("propensity", "preference", "weight"), DOUBLE),
    **dict.fromkeys(("recorded_weight", "censoring_weight", "imputed_outcome"), DOUBLE),
    "interval_weights": pa.list_(DOUBLE),
}


def build_nuisance_table(predictions: Predictions | None) -> pa.Table:
    """Return one row per quantity and patient, or a quantity and covariate."""
    quantities = vars(predictions.nuisance) | predictions.risks if predictions else {}
    tables = []
    for name, values in quantities.items():
        key = "covariate_index" if name.endswith("_evidence") else "patient_index"
        columns = {"quantity": name, key: np.arange(len(values)), "value": values}
        tables.append(build_from_columns(_NUISANCE_COLUMNS, columns))
    return concat_tables(_NUISANCE_COLUMNS, tables)


def read_predictions(table: pa.Table) -> Predictions:
    groups = _split_table(table, "quantity", ["patient_index", "covariate_index"])
    arrays = {name: rows["value"].to_numpy() for name, rows in groups.items()}
    nuisance = Nuisance(*(arrays.pop(field.name, np.zeros(0)) for field in fields(Nuisance)))
    return Predictions(nuisance, arrays)


def build_weights_table(fitted: FittedStudy | None) -> pa.Table:
    """Return one row per population and patient."""
    tables = []
    for name, population in fitted.populations.items() if fitted else ():
        weights = population.weights
        values: Row = {
            "population": name,
            "patient_index": weights.rows,
            "propensity": weights.propensity,
            "preference": compute_preference(weights.propensity, population.treated),
            "weight": weights.treatment,
            "recorded_weight": weights.outcome,
            "censoring_weight": weights.censoring,
            "imputed_outcome": weights.imputed,
        }
        if (by_interval := weights.by_interval) is not None:
            values["interval_weights"] = pa.FixedSizeListArray.from_arrays(
                by_interval.T.ravel(), len(by_interval)
            )
        tables.append(build_from_columns(_WEIGHT_COLUMNS, values))
    return concat_tables(_WEIGHT_COLUMNS, tables)


def read_populations(table: pa.Table, adjuster: Adjuster) -> FittedStudy:
    populations = {}
    for name, rows in _split_table(table, "population", ["patient_index"]).items():
        by_interval = pc.list_flatten(rows["interval_weights"]).to_numpy().reshape(len(rows), -1).T
        weights = Weights(
            rows=rows["patient_index"].to_numpy(),
            propensity=rows["propensity"].to_numpy(),
            treatment=rows["weight"].to_numpy(),
            outcome=rows["recorded_weight"].to_numpy(),
            censoring=rows["censoring_weight"].to_numpy(),
            imputed=rows["imputed_outcome"].to_numpy(),
            by_interval=by_interval if len(by_interval) else None,
        )
        populations[name] = adjuster.build_population(weights)
    return FittedStudy(adjuster, populations)


def _split_table(table: pa.Table, key: str, order: list[str]) -> dict[str, pa.Table]:
    """Return the rows with each value of the column `key`, sorted by the columns `order`."""
    return {
        value: table.filter(pc.field(key) == value).sort_by([(name, "ascending") for name in order])
        for value in pc.unique(table[key]).to_pylist()
    }
