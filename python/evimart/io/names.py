"""Matching expected column names to the spellings in a file."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from evimart.errors import InputError


@lru_cache(maxsize=50_000)
def normalize_name(name: str) -> str:
    """Return one key for `Patient ID`, `patient_id` and `PatientId`."""
    return re.sub(r"[\s_.\-\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def find_column(name: str, columns: Sequence[str]) -> str | None:
    if name in columns:
        return name
    key = normalize_name(name)
    matches = [column for column in columns if normalize_name(column) == key]
    if len(matches) > 1:
        raise InputError(f"'{name}' could be any of the columns {matches}. Rename all but one.")
    return matches[0] if matches else None


def filter_columns(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return every one of `columns` that is a spelling of one of `names`."""
    keys = set(map(normalize_name, names))
    return [column for column in columns if normalize_name(column) in keys]


def match_columns(pattern: str, columns: Sequence[str]) -> list[str]:
    """Return the column named `pattern`, else those that match it with `*` and `?` as wildcards."""
    if found := find_column(pattern, columns):
        return [found]
    # Separators stay in a pattern: `lab_*` must not take in `label`.
    wildcard = _normalize_separators(pattern).replace("[", "[[]")
    return [column for column in columns if fnmatchcase(_normalize_separators(column), wildcard)]


def select_columns(columns: Sequence[str], keep: Iterable[str] | None) -> list[str]:
    """Return the named columns that match any of `keep`, or all, in the file's order."""
    named = [column for column in columns if column]
    if keep is None:
        return named
    selected = {column for pattern in keep for column in match_columns(pattern, named)}
    return [column for column in named if column in selected]


@lru_cache(maxsize=50_000)
def _normalize_separators(name: str) -> str:
    return re.sub(r"[\s_.\-]+", " ", unicodedata.normalize("NFKC", name)).casefold()
