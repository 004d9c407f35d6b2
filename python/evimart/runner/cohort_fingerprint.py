"""Digests of everything that a cohort depends on. If they are unchanged, so is the cohort."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from evimart.claims.extract import ExtractSettings
from evimart.claims.inputs import list_design_files, list_features
from evimart.claims.locate import locate_tables
from evimart.io.database import connect_in_memory
from evimart.io.formats import list_table_files
from evimart.io.names import normalize_name
from evimart.nodes.provenance import compute_digest, get_file_state, list_files
from evimart.paths import PACKAGE_DIRECTORY, PROJECT_DIRECTORY

_CODE_DIRECTORIES = (
    PROJECT_DIRECTORY / "macros",
    PROJECT_DIRECTORY / "models" / "claims",
    *(PACKAGE_DIRECTORY / name for name in ("claims", "io", "runner")),
)


@dataclass(frozen=True)
class Fingerprint:
    rules: str
    """The study's keys for claims, its design, lists and maps, and the code that applies them."""
    claims: str | None
    """The state of the claims files, or None if a change to the claims can't be detected."""


def compute_fingerprint(extract: ExtractSettings) -> Fingerprint:
    code_files = (file for file in list_files(_CODE_DIRECTORIES) if file.suffix != ".pyc")
    rules = [
        duckdb.__version__,
        extract.model_dump_json(include=set(ExtractSettings.model_fields) - {"analyses"}),
        *sorted({analysis.follow_up.name for analysis in extract.analyses if analysis.follow_up}),
        *map(compute_digest, [*list_files(list_design_files(extract)), *code_files]),
    ]
    claims = extract.claims
    return Fingerprint(
        _hash_lines(rules), _hash_claims(claims, extract) if isinstance(claims, Path) else None
    )


def _hash_claims(claims: Path, extract: ExtractSettings) -> str | None:
    with connect_in_memory() as connection:
        tables = locate_tables(connection, claims, extract.layout, list_features(extract))
        if claims.is_dir():
            files = [file for path in tables.values() for file in list_table_files(path)]
        elif _has_views(connection, tables):
            return None  # a view can read any file
        else:
            files = [file for file in (claims, Path(f"{claims}.wal")) if file.exists()]
    return _hash_lines(map(get_file_state, files))  # claims are too large to read for each run


def _has_views(connection: duckdb.DuckDBPyConnection, table_names: Iterable[str]) -> bool:
    views = connection.sql("select view_name from duckdb_views() where not internal").fetchall()
    return bool({normalize_name(view) for (view,) in views} & set(map(normalize_name, table_names)))


def _hash_lines(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()
