"""What the calculator says of one patient: the calibration line, and absent combinations."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from evimart.io.settings import check_settings
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.patients.table import read_table_cohort
from evimart.responders.scoring.modification import fit_modification
from evimart.responders.scoring.support import list_absent_combinations
from evimart.responders.study import Study


def test_absent_combinations_are_those_that_the_data_rules_out(tmp_path):
    random, size = np.random.default_rng(1), 2_000
    nodes, sex = random.integers(0, 12, size), random.choice(["F", "M", "X"], size)
    table = pd.DataFrame(
        {
            **dict(zip(("arm", "cured", "noise"), random.integers(0, 2, (3, size)), strict=True)),
            "nodes": nodes,
            "many_nodes": 1 * (nodes > 4),
            "sex": sex,
            "pregnant": 1 * ((sex != "M") & (random.random(size) < 0.2)),
            # Never known together, which is no evidence against any pair of their values.
            "lab_a": np.where(np.arange(size) % 2, random.random(size), np.nan),
            "lab_b": np.where(np.arange(size) % 2, np.nan, random.random(size)),
        }
    )
    table.to_csv(tmp_path / "patients.csv", index=False)
    keys = {"table": "patients.csv", "treatment": "arm", "treated": 1, "outcome": "cured"}
    study = check_settings(Study, keys | {"success": 1, "covariates": "*"}, "study", tmp_path)
    covariates = prepare_patients(read_table_cohort(study.table, study), study).covariates
    columns = list(dict.fromkeys(covariate.definition.column for covariate in covariates))
    rows = list_absent_combinations(covariates, columns)
    found = [{key: row[key] for key in row if key != "expected_patients"} for row in rows]
    assert {(row["variable_a"], row["variable_b"]) for row in found} == {
        ("nodes", "many_nodes"),
        ("sex", "pregnant"),
    }
    assert {"variable_a": "sex", "level_a": "M", "variable_b": "pregnant", "low_b": 1} in found
    assert {"variable_a": "nodes", "high_a": 4, "variable_b": "many_nodes", "low_b": 1} in found
    assert {"variable_a": "nodes", "low_a": 5, "variable_b": "many_nodes", "high_b": 0} in found


def test_the_calibration_line_has_the_interval_of_a_robust_regression():
    random, size = np.random.default_rng(2), 6_000
    # A score that is mostly 0 is stored uncentred.
    score = random.exponential(1, size) * (random.random(size) < 0.08)
    treated = random.integers(0, 2, size)
    outcome = treated * (0.3 + score) + random.normal(0, 1 + score)
    mass = np.array([1.0 - treated, 1.0 * treated])
    outcomes = SimpleNamespace(observed=mass > 0, mass=mass, total=mass * outcome)
    line = fit_modification(outcomes, score, "difference")
    data = pd.DataFrame({"outcome": outcome, "treated": treated, "score": score})
    expected = smf.ols("outcome ~ treated * score", data).fit(cov_type="HC0")
    for value in (0, 0.5, 3):
        contrast, distance = expected.t_test([0, 1, 0, value]), value - line.center
        effect = line.central_effect.value + distance * line.slope.value
        error = np.hypot(line.central_effect.std_error, distance * line.slope.std_error)
        np.testing.assert_allclose([effect, error], [*contrast.effect, *contrast.sd.flat], 1e-6)
    np.testing.assert_allclose(line.level, expected.t_test([0, 1, 0, score.mean()]).effect[0])
