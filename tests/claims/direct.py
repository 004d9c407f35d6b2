"""The claims models run straight on DuckDB, in a fraction of the time that dbt takes to start."""

from functools import cache
from graphlib import TopologicalSorter
from types import SimpleNamespace

import duckdb
import jinja2

from evimart.claims.extract import ExtractSettings
from evimart.claims.inputs import SCHEMA, prepare_inputs
from evimart.errors import InputError
from evimart.io.settings import check_settings, load_settings
from tests.support import ROOT
lazy from evimart.responders.study import Study

COHORT_VIEW = """
    create view cohort as
    select *, end_reason = 'event' as is_event, end_reason <> 'event' as success
    from int_cohort__members join int_cohort__primary_outcomes using (member_index)
"""


@cache
def render_models(layout):
    """Return the statement that builds each model, and each model's parents."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    refs, config = [], {}
    environment.globals.update(
        ref=lambda name: refs.append(name) or name,
        source=lambda source, name: f"{SCHEMA}." + f"{source}_{name}".removeprefix("evimart_"),
        config=lambda **options: config.update(options) or "",
        target=SimpleNamespace(type="duckdb"),
        adapter=SimpleNamespace(dispatch=lambda name, _: getattr(macros, f"duckdb__{name}")),
        execute=True,
        flags=SimpleNamespace(WHICH="run"),
        run_query=lambda _: SimpleNamespace(columns=[{"layout": layout}]),
    )
    files = [ROOT / "macros/engines.sql", *(ROOT / "macros").glob("claims_*.sql")]
    macros = environment.from_string("".join(file.read_text() for file in files)).module
    names = {name: macro for name, macro in vars(macros).items() if not name.startswith("_")}
    statements, parents = {}, {}
    for file in (ROOT / "models/claims").rglob("*.sql"):
        if file.name.startswith("stg_") and file.parent.name != layout:
            continue
        refs.clear()
        config.update(materialized="view" if "staging" in file.parts else "table")
        select = environment.from_string(file.read_text()).render(names)
        relation_type = "table" if config["materialized"] == "table" else "view"
        statements[file.stem] = f"create {relation_type} {file.stem} as\n{select}"
        parents[file.stem] = set(refs) - {"int_claims__inputs"}
    return statements, parents


def build_models(**study):
    """Return a connection that holds every claims model, for these keys of a study file."""
    return _build(check_settings(ExtractSettings, study, "study"))


def build_study(study_file):
    """Build every claims model for a study file."""
    return _build(load_settings(Study, study_file))


def _build(extract):
    connection = duckdb.connect(config={"threads": 1})
    prepare_inputs(connection, extract)
    statements, parents = render_models(extract.layout)
    for name in TopologicalSorter(parents).static_order():
        try:
            connection.execute(statements[name])
        except duckdb.InvalidInputException as error:
            raise InputError(str(error).split("InputError: ")[1]) from None
    connection.execute(COHORT_VIEW)
    return connection
