"""The parsed dbt project, cached in the user's cache directory. It holds no user data."""

import hashlib
import pickle
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from evimart.io.atomic import replace_atomically
from evimart.paths import PROJECT_DIRECTORY

_DBT_PACKAGES = ("dbt-core", "dbt-adapters", "dbt-common", "dbt-duckdb")


def load_manifest(options: Sequence[str], parse_project: Callable[[], Any]) -> Any:
    """Return the cached manifest for dbt's `options`, or call `parse_project` and cache it."""
    directory = user_cache_path("evimart") / _hash([sys.prefix, PROJECT_DIRECTORY, *options])
    path = directory / f"{_hash_project()}.pickle"
    with suppress(OSError):
        return pickle.loads(path.read_bytes())
    manifest = parse_project()
    with suppress(OSError):  # a read-only home directory only costs time
        shutil.rmtree(directory, ignore_errors=True)  # manifests of other versions
        directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_atomically(path, is_private=True) as temporary_path:
            temporary_path.write_bytes(pickle.dumps(manifest))
    return manifest


def _hash_project() -> str:
    files: list[Path] = [PROJECT_DIRECTORY / "dbt_project.yml", PROJECT_DIRECTORY / "profiles.yml"]
    for name in ("macros", "models"):
        paths = sorted((PROJECT_DIRECTORY / name).rglob("*"))
        files += [path for path in paths if path.suffix in (".sql", ".py", ".yml", ".md")]
    return _hash([*map(version, _DBT_PACKAGES), *((file, file.read_bytes()) for file in files)])


def _hash(values: list[Any]) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
