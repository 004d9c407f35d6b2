"""The studies of the results that a run is about to replace."""

from pathlib import Path

import pyarrow as pa

from evimart.paths import get_results_path
from evimart.trials.review.reviewed import open_reviewed
from evimart.trials.studies.queries import build_query

SCHEMA = pa.schema(
    {
        "study_id": pa.int32(),
        "default_label": pa.string(),
        "previous_article_id": pa.string(),
        "identifiers": pa.list_(pa.string()),
        "was_primary": pa.bool_(),
        "is_retired": pa.bool_(),
        "title": pa.string(),
        "published_study_id": pa.int32(),
        "published_label": pa.string(),
    }
)


def read_previous_reports(output_directory: Path, is_simulated: bool) -> pa.Table:
    """Read one row per report of a current or retired study, or none on a first run.

    `study_id` follows the decisions made since those results were published, so that a study keeps
    the id under which the reviewer last saw it. Simulated and real searches share no studies.
    """
    if not get_results_path(output_directory).exists():
        return SCHEMA.empty_table()
    search = open_reviewed(output_directory, ["retired_studies"])
    with search.connection as connection:
        if not search.table_names:
            return SCHEMA.empty_table()
        [(was_simulated,)] = connection.sql(
            "select count(*) > 0 from trials.run_info where name = 'simulated' and value = 'true'"
        ).fetchall()
        if was_simulated != is_simulated:
            return SCHEMA.empty_table()
        reports = build_query(
            "registered_reports",
            articles="from trials.articles",
            studies="from trials.trials",
            retired_studies="from trials.retired_studies",
        )
        return (
            connection.sql(f"""
                select reports.*, articles.title, articles.study_id, studies.label
                from ({reports}) as reports
                left join published.articles as articles
                    on reports.previous_article_id = articles.article_id and not reports.is_retired
                left join published.trials as studies on articles.study_id = studies.study_id
            """)
            .to_arrow_table()
            .rename_columns(SCHEMA.names)
            .cast(SCHEMA)
        )
