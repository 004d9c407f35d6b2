"""Published trials tables of any version, in the current layout."""

import duckdb

from evimart.io.sql import quote_identifier

# What results of earlier versions lack, as expressions on the columns that they have.
_ADDED_COLUMNS = {
    "articles": {
        "study_id": "cluster_id",
        "is_confirmed": "false",
        "version_of_article_id": "null::varchar",
        "trial_names": "[]::varchar[]",
        "trial_series": "[]::varchar[]",
        "conditions": "[]::varchar[]",
        "mentions_platform_trial": "null::boolean",
        "centrality": "1::double",
        "is_secondary_analysis": "coalesce(regexp_matches(title, '(?i)post.?hoc|(secondary"
        "|exploratory|subgroup|interim|pooled) analys|sub.?(study|analys)|follow.?up|extension"
        "|long.term|(two|three|five|[2-9]).year|cost.?effective|economic|baseline charact"
        "|predictors'), false)",
        "reference_type": "case kind when 'registry_entry' then 'ELEC' when 'preprint' then 'UNPB' "
        "when 'conference_abstract' then 'ABST' else 'JOUR' end",
        **dict.fromkeys(
            ("screening_decision", "screening_stage", "exclusion_reason"), "null::varchar"
        ),
    },
    "trials": {
        "study_id": "cluster_id",
        "default_label": "label",
        "is_confirmed": "false",
        "is_primary_chosen": "false",
        "has_main_results": "null::boolean",
        "is_platform_trial": "null::boolean",
        "is_included": "false",
        "has_excluded_report": "false",
    },
    "decisions": {"label": "null::varchar", "reports": "[]::varchar[]"},
    "review_queue": {"expected_gain": "if(is_grouped, 1 - probability, 2 * probability)"},
}
_ADDED_TABLES = {
    "retired_studies": "study_id int, label varchar, merged_into_study_id int, "
    "article_ids varchar[]",
    "changes": "change varchar, article_id varchar, title varchar, study_id int, label varchar, "
    "previous_study_id int, previous_label varchar",
}


def create_published_views(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Create the schema `published`, with a view of each table of `results.trials`.

    Returns:
        The tables' names, or none if the results have no search.
    """
    tables = dict(
        connection.execute(
            "select table_name, list(column_name) from duckdb_columns() "
            "where database_name = 'results' and schema_name = 'trials' group by table_name"
        ).fetchall()
    )
    if not tables:
        return []
    statements = ["create schema published"]
    for table, columns in tables.items():
        added = _ADDED_COLUMNS.get(table, {}).items()
        selected = ["*", *(f"{value} as {name}" for name, value in added if name not in columns)]
        name = quote_identifier(table)
        query = f"select {', '.join(selected)} from results.trials.{name}"
        statements.append(f"create view published.{name} as {query}")
    missing = [table for table in _ADDED_TABLES if table not in tables]
    statements += [f"create table published.{table} ({_ADDED_TABLES[table]})" for table in missing]
    connection.execute(";".join(statements))
    return [*tables, *missing]
