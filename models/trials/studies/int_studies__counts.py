from typing import Any

import duckdb

from evimart.trials.studies.queries import build_query


def model(dbt: Any, session: Any) -> duckdb.DuckDBPyRelation:
    return session.sql(build_query("counts", studies=dbt.ref("trials_trials")))
