from typing import Any

import duckdb

from evimart.trials.studies.queries import build_query


def model(dbt: Any, session: Any) -> duckdb.DuckDBPyRelation:
    articles, groups = dbt.ref("int_studies__articles"), dbt.ref("int_studies__groups")
    return session.sql(build_query("summaries", articles=articles, groups=groups))
