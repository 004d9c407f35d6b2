"""The dbt-duckdb plugin that lets a hook publish results.duckdb."""

import json

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from evimart.nodes.request import RunRequest
from evimart.runner.publish import PublishedTable, publish_tables


class Plugin(BasePlugin):
    """Registers the SQL function `evimart_publish`, which macros/publish.sql calls."""

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        def publish(request_json: str, tables_json: str) -> str:
            output_directory = RunRequest.model_validate_json(request_json).output_directory
            tables = [PublishedTable(**table) for table in json.loads(tables_json)]
            return str(publish_tables(conn.cursor(), output_directory, tables))

        conn.create_function("evimart_publish", publish, side_effects=True)
