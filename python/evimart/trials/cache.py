"""What a search keeps in its output directory, so that an update repeats less work."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import ipc

from evimart.io.atomic import replace_atomically
from evimart.nodes.provenance import compute_digest, list_files
from evimart.paths import PACKAGE_DIRECTORY, PROJECT_DIRECTORY, ensure_work_directory

_CODE_DIRECTORIES = (
    PROJECT_DIRECTORY / "macros",
    PROJECT_DIRECTORY / "models" / "trials",
    *(PACKAGE_DIRECTORY / name for name in ("trials", "io")),
)


def compute_cache_key(*inputs: object) -> str:
    """Hash `inputs` together with the code, so that no other version's result is reused."""
    return hashlib.sha256(repr([duckdb.__version__, _digest_code(), *inputs]).encode()).hexdigest()


@cache
def _digest_code() -> list[str]:
    return [compute_digest(file) for file in list_files(_CODE_DIRECTORIES) if file.suffix != ".pyc"]


def read_arrow_file(path: Path) -> pa.Table:
    with path.open("rb") as file:
        return ipc.open_file(file).read_all()


def write_arrow_file(path: Path, table: pa.Table) -> None:
    options = ipc.IpcWriteOptions(compression="lz4")
    with (
        replace_atomically(path) as draft,
        draft.open("wb") as sink,
        ipc.new_file(sink, table.schema, options=options) as writer,
    ):
        writer.write_table(table)


class RecordCache:
    """The parsed records of each large export. The caller holds the output directory's lock."""

    def __init__(self, output_directory: Path) -> None:
        self._directory = ensure_work_directory(output_directory) / "records"
        self._used_paths: set[Path] = set()

    def load(self, key: str, parse: Callable[[], pa.Table]) -> pa.Table:
        """Return the table stored under `key`, or else call `parse` and store its result."""
        self._used_paths.add(path := self._directory / f"{key}.arrow")
        if path.exists():
            return read_arrow_file(path)
        write_arrow_file(path, table := parse())
        return table

    def remove_unused(self) -> None:
        for path in set(self._directory.glob("*.arrow")) - self._used_paths:
            path.unlink()
