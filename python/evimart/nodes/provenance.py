"""The versions, settings and input digests that a reader needs to repeat a run."""

import hashlib
import json
import os
import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel
lazy import pyarrow as pa

from evimart.paths import ensure_work_directory

_PACKAGES = (
    "evimart",
    "dbt-core",
    "dbt-duckdb",
    "duckdb",
    "ibis-framework",
    "numpy",
    "scikit-learn",
    "scipy",
    "statsmodels",
)


def build_run_info(
    settings: BaseModel, inputs: Iterable[Path], output_directory: Path, engine: str = "duckdb"
) -> pa.Table:
    """Return rows of kind, name and value that describe a run.

    Args:
        settings: The run's settings, all of which are recorded.
        inputs: Files and directories, whose files are recorded with their SHA-256 digests.
        output_directory: Where digests are cached.
        engine: "duckdb", or the master URL of the Spark cluster that built the cohort.
    """
    cache_directory = ensure_work_directory(output_directory) / "digests"
    packages = _PACKAGES if engine == "duckdb" else (*_PACKAGES, "dbt-spark", "pyspark")
    rows = [
        ("run", "ran_at", datetime.now(UTC).isoformat(timespec="seconds")),
        ("run", "engine", engine),
        ("version", "python", platform.python_version()),
        *(("version", package, version(package)) for package in packages),
        *(
            ("setting", key, _format_setting(value))
            for key, value in settings.model_dump(mode="json").items()
        ),
        *(
            ("input", str(file), f"sha256:{get_cached_digest(file, cache_directory)}")
            for file in dict.fromkeys(list_files(inputs))
        ),
    ]
    return pa.table(list(zip(*rows, strict=True)), names=["kind", "name", "value"])


def list_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files in `paths`, and the files that aren't hidden below its directories."""
    files = []
    for path in paths:
        candidates = [path] if path.is_file() else sorted(path.rglob("*"))
        files += [file for file in candidates if file.is_file() and not _is_hidden(file, path)]
    return files


def compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_file_state(path: Path) -> str:
    """Return a string that changes with the file. Unlike mtime, ctime can't be reset."""
    status = path.stat()
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def get_cached_digest(path: Path, cache_directory: Path) -> str:
    """Return `compute_digest(path)`, cached so that large claims are not read for each run."""
    entry = cache_directory / hashlib.sha256(os.fsencode(get_file_state(path))).hexdigest()
    if not entry.exists() or not entry.stat().st_size:  # empty if a run was killed while writing
        cache_directory.mkdir(exist_ok=True)
        entry.write_text(compute_digest(path))
    return entry.read_text()


def _is_hidden(file: Path, directory: Path) -> bool:
    return any(part.startswith(".") for part in file.relative_to(directory).parts)


def _format_setting(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
