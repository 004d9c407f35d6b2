from typing import Any

import duckdb

from evimart.trials.studies.queries import build_query


def model(dbt: Any, session: Any) -> duckdb.DuckDBPyRelation:
    questions = build_query(
        "review_queue",
        articles=dbt.ref("trials_articles"),
        groups=dbt.ref("int_studies__groups"),
        pairs=dbt.ref("trials_pairs"),
        decisions=dbt.ref("trials_decisions"),
    )
    return session.sql(build_query("ranked_queue", questions=questions))
