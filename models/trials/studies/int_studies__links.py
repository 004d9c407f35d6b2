from typing import Any

import duckdb

from evimart.trials.studies.queries import build_query


def model(dbt: Any, session: Any) -> duckdb.DuckDBPyRelation:
    query = build_query(
        "links",
        groups=dbt.ref("int_studies__groups"),
        articles=dbt.ref("int_studies__articles"),
        pairs=dbt.ref("trials_pairs"),
    )
    return session.sql(query)
