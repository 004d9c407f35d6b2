"""Building training data with the dbt models that serve a search."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from evimart.io.database import connect_in_memory
from evimart.io.sql import quote_literal
from evimart.paths import ensure_work_directory
from evimart.runner.client import run_task


@contextmanager
def build_training_tables(
    files: Sequence[Path], models: Sequence[str], has_variants: bool
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a read-only connection in which `models` and their ancestors are built.

    Args:
        files: Search exports. Each file or directory is a separate search.
        models: The names of dbt models of the trials job.
        has_variants: Whether to add the article variants that the linkage model is trained on.
    """
    search = {"files": [str(file) for file in files], "topic_per_file": True}
    arguments = {"search": search, "models": list(models), "has_variants": has_variants}
    with tempfile.TemporaryDirectory() as directory, connect_in_memory() as connection:
        output_directory = Path(directory).resolve()
        run_task("build_training_tables", output_directory, arguments)
        database = quote_literal(ensure_work_directory(output_directory) / "build.duckdb")
        connection.execute(f"attach {database} as build (read_only); use build.trials_work")
        yield connection
