"""Scoring the members of a cohort that was built from claims."""

import duckdb
import numpy as np
import pyarrow as pa

from evimart.responders.portable.application import check_columns, check_design, score_rows
from evimart.responders.portable.score_file import load_score_file
from evimart.responders.study import Study


def score_cohort(connection: duckdb.DuckDBPyConnection, study: Study, method: str) -> pa.Table:
    """Apply `method` of `study.score` to the cohort in the schema `claims` of `connection`."""
    assert study.score
    file = load_score_file(study.score)
    check_design(file, study)
    fit = file.get_score(method)
    names = [column.name for column in file.list_columns(fit)]
    available = connection.table("claims.int_cohort__covariate_definitions").select("variable")
    check_columns("The cohort from claims", names, [name for (name,) in available.fetchall()])
    members = connection.table("claims.int_cohort__members").order("member_index")
    ids = members.select("cast(patient_id as varchar)").to_arrow_table()[0]
    columns = {}
    for name in names:
        rows = connection.sql(
            "select member_index, value from claims.int_cohort__covariates where variable = ?",
            params=[name],
        ).to_arrow_table()
        values = np.zeros(len(ids))  # an absent row is 0, and a null value is missing
        values[rows["member_index"].to_numpy()] = rows["value"].to_numpy()
        columns[name] = pa.array(values, from_pandas=True)
    return score_rows(file, fit, ids, columns)
