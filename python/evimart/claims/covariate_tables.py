"""The tables that define a design's covariates."""

import hashlib
import json
from collections import Counter

import duckdb

from evimart.claims.codes import ListedVariable, read_variables
from evimart.claims.design import Design
from evimart.claims.extract import ExtractSettings
from evimart.claims.labels import (
    describe_window,
    get_level_labels,
    list_code_families,
    list_fixed_labels,
    slugify,
)
from evimart.claims.table_builder import TableBuilder
from evimart.claims.variables import ListFile, Variables
from evimart.errors import InputError
from evimart.io.database import connect_in_memory
from evimart.io.settings import load_settings


def add_covariates(
    tables: TableBuilder,
    connection: duckdb.DuckDBPyConnection,
    design: Design,
    extract: ExtractSettings,
) -> dict[str, ListedVariable]:
    """Add the covariates of `design` to `tables`, and return those of its lists by name."""
    variables, level_labels = design.variables, get_level_labels(design)
    tables.add_tuples(
        "families",
        ((name, *level_labels.get(name, (None, None))) for name in sorted(set(variables.families))),
    )
    tables.add_tuples("code_families", list_code_families(design))
    tables.add_tuples("labels", list_fixed_labels(design))
    tables.add_tuples("required_variables", zip(set(extract.required_variables)))
    listed_variables = {}
    for list_file in variables.list_files:
        for listed in read_variables(connection, list_file.path):
            _add_listed_variable(tables, variables, list_file, listed)
            listed_variables[listed.variable] = listed
        if score := list_file.score:
            tables.add_tuples("labels", [(slugify(score), score, list_file.family_label)])
    for lab in variables.measurements:
        key = tables.add_lab_test("lab_variable", lab.name, lab)
        window = lab.window or (-variables.baseline_days, design.last_covariate_day)
        label = (lab.label or lab.name) + (f" ({lab.unit})" if lab.unit else "")
        tables.add_tuples("lab_variables", [(key, lab.name, *window)])
        tables.add_tuples("labels", [(lab.name, f"Latest {label}", "Lab values")])
    rows = tables.rows["list_variables"] + tables.rows["lab_variables"]
    counts = Counter(row["variable"].lower() for row in rows)
    if duplicate := next((name for name, count in counts.items() if count > 1), None):
        raise InputError(
            f"{extract.design_file}: its lists define the variable '{duplicate}' twice. "
            "Put all of a variable's codes in one row, separated by spaces."
        )
    return listed_variables


def compute_covariate_digest(extract: ExtractSettings) -> str:
    """Return a digest of what defines the covariates, whatever the layout, paths and labels."""
    design, tables = load_settings(Design, extract.design_file), TableBuilder()
    with connect_in_memory() as connection:
        add_covariates(tables, connection, design, extract)
    ignored = {"label", "level_label", "family_label", "description"}
    definitions = {
        table: [{key: row[key] for key in row.keys() - ignored} for row in rows]
        for table, rows in tables.rows.items()
        if rows and table not in ("labels", "required_variables", "requirements")
    }
    for row in definitions.get("list_variables", []):
        del row["family"]
    windows = design.variables.baseline_days, design.last_covariate_day
    return hashlib.sha256(json.dumps([definitions, windows], sort_keys=True).encode()).hexdigest()


def _add_listed_variable(
    tables: TableBuilder, variables: Variables, list_file: ListFile, listed: ListedVariable
) -> None:
    key = tables.add_codes("variable", listed.variable, listed)
    windows = {listed.variable: variables.baseline_days}
    if list_file.recent:
        windows[f"{listed.variable}_recent"] = min(variables.recent_days, variables.baseline_days)
    for name, days in windows.items():
        label = f"{listed.label or listed.variable} in {describe_window(days)}"
        row = key, name, label, list_file.family_label, listed.measure, days
        tables.add_tuples("list_variables", [row])
    if list_file.score:
        group = listed.group or f"only {listed.variable}"
        weight = slugify(list_file.score), listed.variable, group, listed.weight
        tables.add_tuples("score_weights", [weight])
