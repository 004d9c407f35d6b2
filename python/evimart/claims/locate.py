"""Finding a layout's tables in a user's directory or database."""

from collections.abc import Container, Iterable
from difflib import get_close_matches
from pathlib import Path

import duckdb

from evimart.claims.ignored_data import check_ignored_tables
from evimart.claims.layouts import LAYOUTS
from evimart.claims.table_parts import check_part_numbers, check_stray_parts
from evimart.errors import InputError
from evimart.io.formats import TABLE_SUFFIXES, list_database_tables
from evimart.io.names import normalize_name
from evimart.io.tables import DATABASE_SUFFIXES


def locate_tables(
    connection: duckdb.DuckDBPyConnection, claims: Path, layout: str, features: Container[str] = ()
) -> dict[str, Path]:
    """Return the path of each of the layout's tables, omitting absent optional ones.

    Args:
        features: The features of the design. Tables that only others need are omitted.
    """
    tables = choose_tables(_list_entries(connection, claims), claims, layout, features)
    if "part_numbers" in features:
        for path in tables.values():
            check_part_numbers(path)
    return tables


def choose_tables[Location](
    entries: Iterable[tuple[str, Location]],
    claims: object,
    layout: str,
    features: Container[str] = (),
) -> dict[str, Location]:
    """Select the layout's tables from `entries`, the names and locations in `claims`."""
    present: dict[str, list[Location]] = {}
    for name, location in entries:
        present.setdefault(normalize_name(name), []).append(location)
    locations = {}
    for name, table in LAYOUTS[layout].items():
        if table.feature and table.feature not in features:
            continue
        paths = present.get(normalize_name(name), [])
        if len(set(paths)) > 1:
            raise InputError(f"{paths[0]} and {paths[1]} are both the table '{name}'. Keep one.")
        check_stray_parts(claims, name, present)
        if paths:
            locations[name] = paths[0]
        elif not table.is_optional:
            raise InputError(
                f"{claims} has no table '{name}'. {_describe_required_tables(layout, present)}"
            )
        # Ignoring a misnamed coverage table would change the cohort. The other layouts have many
        # tables of their own with similar names.
        elif layout == "plain" and (similar_names := get_close_matches(name, present, cutoff=0.8)):
            raise InputError(
                f"{claims} has no table '{name}', but has '{similar_names[0]}'. "
                f"Rename that to '{name}', or move it away."
            )
    if "synonyms" in features:
        check_ignored_tables(present, locations)
    return locations


def _list_entries(connection: duckdb.DuckDBPyConnection, claims: Path) -> list[tuple[str, Path]]:
    if claims.is_dir():
        return [
            (entry.name.split(".")[0], entry)
            for entry in sorted(claims.iterdir())
            if entry.is_dir() or entry.suffix.lower() in TABLE_SUFFIXES
        ]
    if claims.suffix.lower() in DATABASE_SUFFIXES:
        return [(name, claims) for name, _ in list_database_tables(connection, claims)]
    raise InputError(f"claims: {claims} must be a directory of tables, or a .duckdb file.")


def _describe_required_tables(layout: str, present: Container[str]) -> str:
    needs = {
        option: [name for name, table in tables.items() if not table.is_optional]
        for option, tables in LAYOUTS.items()
    }
    for option, names in needs.items():
        if all(normalize_name(name) in present for name in names):
            return f"Its tables are those of `layout: {option}`."
    return f"`layout: {layout}` needs {', '.join(needs[layout])}."
