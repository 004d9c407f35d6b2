"""A cohort from the claims models' tables."""

import duckdb
import numpy as np
import pyarrow as pa

from evimart.responders.patients.cohort import (
    AttritionStep,
    Cohort,
    Labels,
    Measurement,
    SourceColumn,
    select_covariates,
)
from evimart.responders.patients.labels import remove_period
from evimart.responders.patients.values import downcast_values
from evimart.responders.study import Study


def read_claims_cohort(
    study: Study, cohort: duckdb.DuckDBPyRelation, covariates: duckdb.DuckDBPyRelation
) -> Cohort:
    """Read the models `int_study__claims_cohort` and `int_study__claims_covariates`."""
    cohort_row = cohort.to_arrow_table()
    rows = pa.Table.from_struct_array(cohort_row["members"][0].values)
    [design] = cohort_row.drop_columns("members").to_pylist()
    variables = covariates.to_arrow_table()
    indices = {name: index for index, name in enumerate(variables["variable"].to_pylist())}
    names = sorted(indices)

    def read_column(name: str) -> SourceColumn:
        row = {column: variables[column][indices[name]] for column in variables.column_names}
        values = np.zeros(len(rows))
        if row["member_indices"].is_valid:
            nonzero = row["member_values"].values.to_numpy(zero_copy_only=False)
            values[row["member_indices"].values.to_numpy()] = nonzero
        column = pa.array(downcast_values(values), from_pandas=True)
        return SourceColumn(name, row["label"].as_py(), row["family"].as_py(), column)

    covariate_names = select_covariates(study, names, []) if names else []
    period_free, mortality = remove_period(design["outcome_label"]), None
    if design["has_deaths"] and len(rows):
        mortality = Measurement(rows["is_dead"].to_numpy() * 1.0, rows["end_day"].to_numpy() * 1.0)
    return Cohort(
        rows.drop_columns(["is_dead", "end_day", *([] if design["has_deaths"] else ["is_death"])]),
        [read_column(name) for name in covariate_names],
        {},  # negative controls from claims are outcomes of the protocol
        [AttritionStep(**step) for step in design["attrition"]],
        Labels(
            design["name"],
            design["treated_label"],
            design["comparator_label"],
            design["outcome_label"],
            "Days",
            period_free[3:] if period_free.casefold().startswith("no ") else "failure",
        ),
        design["horizon"],
        mortality,
    )
