"""Simulated cohort tables with a known truth, as the claims models hand them to a study."""

from dataclasses import dataclass
from functools import cache, partial

import duckdb
import jinja2
import numpy as np
import pyarrow as pa
from scipy.special import expit

from evimart.io.settings import check_settings
from evimart.responders.analysis import run_analysis
from evimart.responders.patients.claims import read_claims_cohort
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.protocol.analyses import Sources
from evimart.responders.protocol.outcomes import ClaimsOutcomes
from evimart.responders.study import Study
from tests.responders.studies import Marts
from tests.support import ROOT

HORIZON = 365
ON_TREATMENT = {"name": "on_treatment", "follow_up": {"strategy": "on_treatment"}}


@dataclass(frozen=True)
class Simulation:
    """The treatment multiplies the primary hazard by `hazard_ratio` only while it is taken.

    High-risk patients stop the treatment sooner, and the comparator later, always at a refill.

    Attributes:
        secondary_ratios: The hazard ratio of each secondary outcome, whatever is taken.
        hidden_effect: The log hazard ratio, for every outcome, of an unrecorded confounder.
        female_factor: Multiplies `hazard_ratio` in women.
    """

    patient_count: int = 4_000
    code_count: int = 6
    hazard_ratio: float = 0.5
    yearly_hazard: float = 0.08
    secondary_ratios: tuple[float, ...] = ()
    control_count: int = 0
    hidden_effect: float = 0
    female_factor: float = 1
    has_costs: bool = False
    horizon: int | None = HORIZON
    follow_up: str = "intention_to_treat"


def simulate_cohort(simulation, seed=0):
    """Return a connection that holds the `int_cohort__` tables that a study reads."""
    rng, count = np.random.default_rng(seed), simulation.patient_count
    members = np.arange(count)
    covariates = {"age": rng.normal(62, 10, count).round(), "sex_female": rng.random(count) < 0.5}
    covariates["severity"] = rng.normal(size=count)
    risk = 0.03 * (covariates["age"] - 62) + 0.5 * covariates["severity"]
    logit = 0.02 * (covariates["age"] - 62) + 0.4 * covariates["severity"] - 0.3
    for j in range(simulation.code_count):
        share = 0.2 if j < 2 else 0.01 * 25 ** (rng.random() ** 2)
        covariates[f"any_code_{j}"] = flag = rng.random(count) < share
        if j < 2 or j % 15 == 0:
            risk, logit = risk + 0.4 * (flag - share), logit + 0.5 * (flag - share)
    hidden = (rng.random(count) < 0.5) - 0.5
    treated = rng.random(count) < expit(logit + 1.5 * hidden * bool(simulation.hidden_effect))

    def draw_days(yearly_hazards):
        return rng.exponential(365.25 / yearly_hazards, count)

    stop_day = 30 + 30 * rng.geometric(expit(-2.3 + np.where(treated, 0.8, -0.4) * risk))
    death_day = np.ceil(draw_days(0.005 * np.exp(risk)))
    end_day = np.minimum(np.ceil(draw_days(0.2)), 1_000)
    hazards = simulation.yearly_hazard * np.exp(risk + simulation.hidden_effect * hidden)
    ratios = simulation.hazard_ratio * simulation.female_factor ** covariates["sex_female"]
    ratios, untreated_days = ratios**treated, draw_days(hazards)
    days = np.minimum(untreated_days / ratios, stop_day) + (
        untreated_days - ratios * stop_day
    ).clip(0)
    first_events = {("primary", "primary"): days}
    for j, ratio in enumerate(simulation.secondary_ratios):
        first_events[f"secondary_{j}", "secondary"] = draw_days(hazards * ratio**treated)
    for j in range(simulation.control_count):
        predictor = (
            rng.uniform(0, 1) * risk + simulation.hidden_effect * rng.normal(1, 0.3) * hidden
        )
        days = draw_days(rng.uniform(0.02, 0.1) * np.exp(predictor))
        first_events[f"control_{j}", "negative_control"] = days
    events = {
        (*key, "first_event"): (members[days < 1_000], np.ceil(days[days < 1_000]), 1.0)
        for key, days in first_events.items()
    }
    if simulation.has_costs:  # the treatment adds one visit a year, and each visit costs 100
        rows = np.repeat(members, rng.poisson(3 * (np.exp(risk) + treated)))
        days = rng.integers(1, 3 * HORIZON + 1, len(rows))
        events["visits", "secondary", "count"] = rows, days, 1.0
        events["spending", "secondary", "cost"] = rows, days, 100.0

    windows = []
    for name, stop in ("intention_to_treat", np.inf), ("on_treatment_30", stop_day):
        end = np.minimum(np.minimum(death_day, end_day), stop)
        reason = np.select([end == death_day, end == end_day], [0, 1], 2)
        reason = pa.array(["death", "coverage_end", "discontinuation"]).take(reason)
        columns = {"member_index": members, "end_day": end.astype(np.int32), "end_reason": reason}
        windows.append(_build_table(columns, follow_up=name, benefit="medical"))
    tables = {
        "members": pa.table({"member_index": members, "treated": treated * 1}),
        "risk_windows": pa.concat_tables(windows),
        **_build_covariate_tables(covariates),
        **_build_outcome_tables(events, simulation.horizon),
    }
    return _load_tables(tables, simulation.follow_up)


def _build_table(columns, **constants):
    count = len(next(iter(columns.values())))
    return pa.table(columns | {name: pa.repeat(value, count) for name, value in constants.items()})


def _build_covariate_tables(covariates):
    rows = {name: np.flatnonzero(values) for name, values in covariates.items()}
    values = [
        _build_table({"member_index": rows[n], "value": v[rows[n]] * 1.0}, variable=n)
        for n, v in covariates.items()
    ]
    families = ["All diagnoses" if "code" in name else "Demographics" for name in covariates]
    definitions = {"variable": list(covariates), "label": list(covariates), "family": families}
    return {"covariates": pa.concat_tables(values), "covariate_definitions": pa.table(definitions)}


def _build_outcome_tables(events, horizon):
    definitions, outcomes = [], []
    for key, ((name, role, measure), (rows, days, value)) in enumerate(events.items()):
        label = "No stroke" if role == "primary" else name
        definitions.append(
            {"outcome_key": key, "outcome": name, "role": role, "measure": measure, "label": label}
            | {"first_day": 1, "horizon": horizon, "benefit": "medical", "includes_death": False}
        )
        columns = {"member_index": rows, "event_day": days.astype(np.int32)}
        outcomes.append(_build_table(columns, outcome_key=key, value=value, is_prior=False))
    return {
        "outcome_definitions": pa.Table.from_pylist(definitions),
        "outcomes": pa.concat_tables(outcomes),
    }


def _load_tables(tables, follow_up):
    connection = duckdb.connect(config={"threads": 1})
    extra = {
        "members": ", 'p' || member_index as patient_id, date '2020-01-01' as index_date, "
        "'drug' as index_drug, null::varchar as change_type"
    }
    for name, table in tables.items():
        connection.register("simulated", table)
        select = f"select *{extra.get(name, '')} from simulated"
        connection.execute(f"create table int_cohort__{name} as {select}")
    connection.unregister("simulated")
    connection.execute(f"""
        create table int_cohort__design as
        select 'Simulated' as name, 'A' as treated_label, 'B' as comparator_label,
            '{follow_up}' as follow_up, true as has_deaths;
        create table int_cohort__attrition as
        select 1 as step, 'Simulated' as rule, count(*) as patients, true as is_applied,
            false as is_look_ahead
        from int_cohort__members;
        create view int_cohort__primary_outcomes as {render_model("int_cohort__primary_outcomes")}
    """)
    return connection


@cache
def render_model(name):
    [path] = (ROOT / "models").rglob(f"{name}.sql")
    context = {"ref": str, "var": lambda _, default: default, "config": lambda **_: ""}
    return jinja2.Template(path.read_text()).render(context)


def read_sources(connection):
    """Return the protocol's sources, from a connection that holds the claims models."""
    cohort, covariates, outcomes = (
        connection.sql(render_model(f"int_study__claims_{name}"))
        for name in ("cohort", "covariates", "outcomes")
    )
    read_cohort = partial(read_claims_cohort, cohort=cohort, covariates=covariates)
    return Sources(read_cohort, ClaimsOutcomes(outcomes))


def analyse_cohort(connection, with_scores=False, **keys):
    """Return the published tables of a study with these keys, as frames by name."""
    study, sources = check_settings(Study, keys, "study.yml"), read_sources(connection)
    patients = prepare_patients(sources.read_cohort(study), study)
    return Marts(run_analysis(patients, study, with_scores=with_scores, sources=sources))


def get_estimate(
    results, measure="hazard_ratio", outcome="primary", analysis="primary", subgroup="all"
):
    keys = ["measure", "outcome", "analysis", "subgroup"]
    return results["estimates"].set_index(keys).loc[measure, outcome, analysis, subgroup]
