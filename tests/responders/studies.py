"""Studies run without dbt, and simulated tables to run them on."""

import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import duckdb
import jinja2
import numpy as np
import pandas as pd
from scipy.special import expit

from evimart.io.settings import check_settings
from evimart.paths import PROJECT_DIRECTORY
from evimart.responders.analysis import run_analysis
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.patients.table import read_table_cohort
from evimart.responders.study import Study
from tests.support import SHARED

MART_PATHS = {
    path.stem.removeprefix("responders_"): path
    for path in sorted((PROJECT_DIRECTORY / "models/responders/marts").glob("*.sql"))
}
INLINED_PATHS = {
    path.stem: path
    for path in (
        *MART_PATHS.values(),
        PROJECT_DIRECTORY / "models/responders/study/int_study__verdicts.sql",
    )
}
KEYS = {
    "id": "patient_id",
    "treatment": "treated",
    "treated": 1,
    "outcome": "success",
    "success": 1,
    "covariates": ["x*"],
    "bootstraps": 0,
}


def prepare_table(table, **keys):
    """Read `table`: a frame, the text of a CSV file, or a path. A key set to None is omitted."""
    with tempfile.TemporaryDirectory() as directory:
        path = table
        if isinstance(table, pd.DataFrame):
            table.to_parquet(path := Path(directory, "patients.parquet"), index=False)
        elif isinstance(table, str):
            (path := Path(directory, "patients.csv")).write_text(table)
        given = {key: value for key, value in (KEYS | keys).items() if value is not None}
        study = check_settings(Study, given | {"table": path}, "study.yml")
        return prepare_patients(read_table_cohort(path, study), study), study


def analyse_table(table, with_scores=True, **keys):
    """Return the study's published tables as frames, by name."""
    return Marts(run_analysis(*prepare_table(table, **keys), with_scores=with_scores))


class Marts(Mapping):
    """Runs a mart's own SQL on the stages' tables when it is first read."""

    def __init__(self, stages):
        self.stages, self._frames = stages, {}

    def __getitem__(self, name):
        if name not in self._frames:
            with duckdb.connect(config={"threads": 1}) as connection:
                for stage, table in self.stages.items():
                    connection.register(f"int_study__{stage}", table)
                rows = connection.sql(render_mart(name)).to_arrow_table()
                self._frames[name] = rows.to_pandas()
        return self._frames[name]

    def __iter__(self):
        return (n for n in MART_PATHS if "int_study__" in MART_PATHS[n].read_text())

    def __len__(self):
        return len(list(iter(self)))


def render_mart(name):
    return render_model(MART_PATHS[name])


@cache
def render_model(path):
    def ref(model):
        return f"({render_model(INLINED_PATHS[model])})" if model in INLINED_PATHS else model

    macros = jinja2.Template((PROJECT_DIRECTORY / "macros/study.sql").read_text()).module
    return jinja2.Template(path.read_text()).render(ref=ref, evimart=macros, config=lambda **_: "")


def get_effect(results, estimator, population="all", table="average_effects"):
    return results[table].set_index(["population", "estimator"]).loc[population, estimator]


def simulate_table(patients=1_500, seed=0, modification=1.0):
    """Simulate confounding by x1, x2 and x4. The benefit rises with x1 and falls with x3."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient_id": [f"{number:05d}" for number in range(patients)],
            "x1": rng.normal(50, 10, patients),
            "x2": rng.poisson(2, patients),
            "x3": rng.binomial(1, 0.4, patients),
            "x4": rng.binomial(1, 0.15, patients),
            "x5": rng.normal(0, 1, patients),
        }
    )
    age = (table.x1 - 50) / 10
    table["propensity"] = expit(0.5 * age + 0.25 * (table.x2 - 2) - 0.6 * table.x4)
    table["treated"] = rng.binomial(1, table.propensity)
    baseline = 0.3 * age - 0.3 * (table.x2 - 2) - 0.6 * table.x3 + 0.9 * table.x4 + 0.4 * table.x5
    benefit = 0.4 + modification * (0.7 * age - (table.x3 - 0.4))
    table["p0"], table["p1"] = expit(baseline), expit(baseline + benefit)
    table["success"] = rng.binomial(1, np.where(table.treated, table.p1, table.p0))
    table["amount"] = 20 + 2 * (baseline + table.treated * benefit) + rng.normal(0, 2, patients)
    return table


def add_censoring(table, risk, seed=0):
    """Give failures a day within the year, and censor sooner where `risk` is high."""
    rng = np.random.default_rng([seed, 99])
    failure = np.where(table.success, np.inf, rng.uniform(0, 365, len(table)))
    loss = np.minimum(rng.exponential(900 / np.exp(risk)), 365)
    return table.assign(days=np.minimum(failure, loss), success=(failure > loss).astype(int))


def simulate_known_truth(*arguments, **keys):
    """Return the yardstick's patient table and its truth."""
    sys.path.append(str(SHARED / "yardsticks"))
    from known_truth import simulate

    return simulate(*arguments, **keys)
