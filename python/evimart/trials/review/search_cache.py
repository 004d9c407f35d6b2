"""Tables derived from one run's results, kept on disk so that a restart need not rebuild them."""

from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa

from evimart.errors import InputError
from evimart.paths import ensure_work_directory, get_work_directory
from evimart.trials.cache import compute_cache_key, read_arrow_file, write_arrow_file


class SearchCache:
    """One file per table, which is ignored if another run or another version wrote it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, output_directory: Path) -> None:
        self._output_directory = output_directory
        self._run_info = connection.sql("from published.run_info order by all").fetchall()

    def read_table(self, name: str) -> pa.Table | None:
        with suppress(OSError, pa.ArrowInvalid):
            table = read_arrow_file(self._get_path(name))
            if table.schema.metadata == self._build_metadata():
                return table.replace_schema_metadata()
        return None

    def write_table(self, name: str, table: pa.Table) -> None:
        table = table.replace_schema_metadata(self._build_metadata())
        with suppress(InputError, OSError):  # results may be read from a read-only directory
            ensure_work_directory(self._output_directory)
            write_arrow_file(self._get_path(name), table)

    def _get_path(self, name: str) -> Path:
        return get_work_directory(self._output_directory) / "review" / f"{name}.arrow"

    def _build_metadata(self) -> dict[bytes, bytes]:
        return {b"key": compute_cache_key(self._run_info).encode()}
