"""Creating the sources of the claims models in DuckDB, from a design and an extract."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from evimart.claims.codes import read_variables
from evimart.claims.columns import build_select_lists
from evimart.claims.design import Design
from evimart.claims.design_tables import build_design_tables
from evimart.claims.extract import DESIGNS, ExtractSettings
from evimart.claims.ignored_data import check_ignored_columns
from evimart.claims.layouts import LAYOUTS
from evimart.claims.locate import locate_tables
from evimart.claims.reader import open_source
from evimart.io.database import connect_in_memory
from evimart.io.settings import load_settings
from evimart.io.spellings import build_text_sql

SCHEMA = "evimart_input"


def prepare_inputs(connection: duckdb.DuckDBPyConnection, extract: ExtractSettings) -> pa.Table:
    """Replace the schema `SCHEMA`, and return the path of each source that has one.

    Every table of every layout is created, and is empty unless the extract has it.
    """
    design = load_settings(Design, extract.design_file)
    connection.execute(f"drop schema if exists {SCHEMA} cascade; create schema {SCHEMA}")
    connection.execute(f"create macro {SCHEMA}.trim_code(code) as {build_text_sql('code')}")
    claims, features = extract.get_local_claims(), list_features(extract)
    tables = locate_tables(connection, claims, extract.layout, features) if claims else {}
    design_tables = build_design_tables(connection, design, extract)
    design_tables["origins"] = _build_origins(extract, design, tables)
    for name, rows in design_tables.items():
        connection.from_arrow(rows).create(f"{SCHEMA}.{name}")

    paths = {f"{extract.layout}_{name}": path for name, path in tables.items()}
    paths |= _list_maps(design, extract)
    readers = {
        source: open_source(connection, extract, source, path, features)
        for source, path in paths.items()
    }
    for reader in readers.values():
        check_ignored_columns(reader, features)
    for source, select_list in build_select_lists(readers).items():
        found = readers.get(source)
        relation_type = "table" if found and found.has_text_dates else "view"
        from_clause = f"from {found.table.source}" if found else "where false"
        connection.execute(
            f"create {relation_type} {SCHEMA}.{source} as "
            f"select {', '.join(select_list)} {from_clause}"
        )
    return pa.table(
        {"source": list(paths), "path": list(map(str, paths.values()))},
        pa.schema({"source": pa.string(), "path": pa.string()}),
    )


def list_design_files(extract: ExtractSettings) -> list[Path]:
    """List the files, besides the claims, that decide the cohort and its covariates."""
    design = load_settings(Design, extract.design_file)
    files = [extract.design_file, *_list_maps(design, extract).values()]
    files += _find_values(design.model_dump(), "concept_set")
    for list_file in design.variables.list_files:
        files.append(list_file.path)
        if not list_file.path.is_relative_to(DESIGNS):
            with connect_in_memory() as connection:
                variables = read_variables(connection, list_file.path)
            files += [variable.concept_set for variable in variables if variable.concept_set]
    return list(dict.fromkeys(files))


def list_features(extract: ExtractSettings) -> set[str]:
    """List the features of the study for which further tables and columns are read or checked."""
    design = load_settings(Design, extract.design_file)
    conditions = [condition for rule in design.criteria for condition in rule.conditions]
    has_own_lists = any(not file.path.is_relative_to(DESIGNS) for file in design.variables.lists)
    events = [event for outcome in (design.outcome, *design.outcomes) for event in outcome.events]
    features = {
        "measurements": design.variables.measurements or any(c.reads_values for c in conditions),
        "costs": any(o.kind == "cost" for o in (*design.outcomes, *design.negative_controls)),
        "cohorts": has_own_lists or any(_find_values(design.model_dump(), "cohort")),
        "positions": "primary" in _find_values(design.model_dump(), "position")
        or any(event.code_set and event.code_set.position == "primary" for event in events),
        "synonyms": extract.layout == "plain" and "ignored_data" not in extract.skip_checks,
        "part_numbers": "complete_tables" not in extract.skip_checks,
    }
    return {feature for feature, is_used in features.items() if is_used}


def _find_values(node: object, key: str) -> Iterator[Any]:
    """Yield every non-empty value of `key` in nested dictionaries and lists."""
    if isinstance(node, dict):
        yield from [node[key]] if node.get(key) else []
        node = list(node.values())
    if isinstance(node, list):
        yield from (value for item in node for value in _find_values(item, key))


def _list_maps(design: Design, extract: ExtractSettings) -> dict[str, Path]:
    maps = {
        "drug_map": extract.drug_map or design.drug_map,
        "specialty_map": extract.specialty_map,
        "code_names": extract.code_names,
    }
    return {name: path for name, path in maps.items() if path}


def _build_origins(extract: ExtractSettings, design: Design, tables: Container[str]) -> pa.Table:
    code_sets = filter(None, (event.code_set for event in design.outcome.events))
    required_kinds = {kind for codes in code_sets if len(codes.kinds) == 1 for kind in codes.kinds}
    return pa.Table.from_pylist(
        [
            {
                "kind": kind,
                "input_table": name,
                "is_present": name in tables,
                "is_needed": kind in required_kinds,
                "is_on_demand": spec.feature is not None,
            }
            for name, spec in LAYOUTS[extract.layout].items()
            for kind in spec.row_kinds
        ]
    )
