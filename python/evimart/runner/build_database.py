"""The dbt-duckdb plugin of evimart's own profile, which keeps the build database private."""

import os
import tempfile
from pathlib import Path
from typing import Any, ClassVar

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags

from evimart.io.atomic import PRIVATE_MODE
from evimart.io.results_file import connect_results
from evimart.nodes.request import REQUEST_VARIABLE, RunRequest
from evimart.paths import get_results_path
from evimart.runner.workspace import acquire_workspace


class Plugin(BasePlugin):
    """Locks the output directory, and puts the database and temporary files inside it."""

    connection: ClassVar[duckdb.DuckDBPyConnection]
    """The latest connection to the build database."""

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        if request_json := os.environ.get(REQUEST_VARIABLE):
            self.request = RunRequest.model_validate_json(request_json)
        else:  # var() in the profile would render a path that contains braces
            self.request = RunRequest.model_validate(get_flags().VARS or {})
        self.workspace = acquire_workspace(self.request.output_directory)
        tempfile.tempdir = str(self.workspace.scratch_directory)
        if get_results_path(self.request.output_directory).exists():
            connect_results(self.request.output_directory).close()  # fail before the build

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        config["temp_directory"] = str(self.workspace.scratch_directory / "spill")
        if self.request.memory_limit:
            config["memory_limit"] = self.request.memory_limit
        if creds.path != ":memory:":
            creds.path = str(self.workspace.work_directory / creds.path)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        Plugin.connection = conn
        if self.creds and self.creds.path != ":memory:":
            Path(self.creds.path).chmod(PRIVATE_MODE)
