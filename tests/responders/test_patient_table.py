"""Reading a patient table: what is accepted, and what is refused by name."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from evimart.errors import InputError
from tests.responders.studies import analyse_table, prepare_table, simulate_table

SMALL = "patient_id,treated,success,x1\n007,1,1,5\n008,0,0,6\n009,0,1,7\n"


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (SMALL, {"outcome": "sucess"}, "no column 'sucess'. Did you mean 'success'"),
        (SMALL, {"covariates": ["lab_*"]}, "lab_*"),
        (SMALL, {"treated": "drug"}, "no row holds 'drug'"),
        (SMALL, {"comparator": 2}, "no row holds '2'"),
        (SMALL, {"comparator": 1}, "are both '1'"),
        (SMALL, {"success": "cured"}, "no row holds 'cured'"),
        (SMALL, {"bootstrap": 3}, "unknown key 'bootstrap'. Did you mean 'bootstraps'"),
        (SMALL, {"treatment": None}, "needs `treatment`"),
        (SMALL, {"covariates": None}, "needs `covariates`"),
        (SMALL, {"covariates": ["success"]}, "'success' is both `outcome` and `covariates`"),
        (SMALL, {"outcome": "x1", "covariates": []}, "two values, not 3"),
        (SMALL, {"success": "higher", "effect": "odds_ratio"}, "has no odds ratio"),
        (SMALL, {"horizon": 30}, "horizon: it needs `time`"),
        (SMALL, {"time": "x1", "covariates": [], "horizon": 30}, "nobody was followed to 30"),
        (SMALL, {"split": "x1", "covariates": []}, "data row 1: `split` must hold train or test"),
        (SMALL, {"categorical": ["x2"]}, "categorical: no column matches 'x2'"),
        (SMALL + "008,1,0,1\n", {}, "data row 4: the patient id '008' is repeated"),
        (SMALL + ",1,0,1\n", {}, "data row 4: the patient id is missing"),
        (SMALL + "Total,1,2,18\n", {}, "data row 4: this row holds totals"),
        (SMALL + "010,2,0,1\n011,2,0,1\n", {}, "more than two arms"),
        (SMALL + "010,1,0,\n", {"time": "x1", "covariates": []}, "row 4: the time is missing"),
        (SMALL + "010,1,-1,1\n", {"success": "lower", "effect": "ratio"}, "negative outcomes"),
        (
            SMALL + "".join(f"{n},0,1,{n}\n" for n in range(10, 30)) + "30,,1,<5\n",
            {},
            "'x1' holds numbers and also '<5' in data row 24",
        ),
        (SMALL + "".join(f"{n},0,1,name{n}\n" for n in range(10, 99)), {}, "92 different values"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named(table, keys, message):
    with pytest.raises(InputError) as error:
        prepare_table(table, **keys)
    assert message in str(error.value)


def test_further_arms_are_counted_and_wildcards_pass_over_other_roles():
    table = "Patient ID,Arm,Well,age,note\n01,Drug A,Yes,5,\n02,drug b,no,,\n03,C,no,,\n04,,no,,a"
    keys = {"treatment": "arm", "treated": "drug a", "comparator": "Drug B", "outcome": "well"}
    results = analyse_table(table, success="yes", covariates="*", exclude="note", **keys)
    assert list(results["attrition"].patients) == [4, 3, 2]
    cohort = results["cohort"].sort_values("patient_id")
    assert cohort[["patient_id", "treated", "success"]].values.tolist() == [
        ["01", 1, 1],
        ["02", 0, 0],
    ]
    assert results["variables"][["variable", "missing"]].values.tolist() == [["age", 1]]


def test_arms_named_by_letters_stay_apart():
    table = "patient_id,treated,success\n1,F,1\n2,N,0\n3,N,1\n4,T,1\n5,Y,0\n"
    patients, _ = prepare_table(table, treated="f", comparator="N", covariates=[])
    assert (len(patients), patients.treated.sum()) == (3, 1)


def test_the_split_follows_the_id_and_the_seed_alone():
    def training(table, **keys):
        patients, _ = prepare_table(table, **keys)
        return set(patients.details["patient_id"].filter(patients.is_training).to_pylist())

    table = simulate_table(4_000)
    whole = training(table)
    assert len(whole) / len(table) == pytest.approx(0.63, abs=0.025)
    assert training(table[::-2]) == whole & set(table.patient_id[::-2])
    assert len(training(table, seed=2) & whole) / len(whole) == pytest.approx(0.63, abs=0.035)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_each_covariates_sql_gives_its_values_from_the_users_own_file(tmp_path, suffix):
    rng = np.random.default_rng(0)
    table = simulate_table(200)[["patient_id", "treated", "success"]].assign(
        x_gaps=rng.choice([0.1, 2.5, 7, np.nan], 200),
        x_answer=rng.choice(["Yes", "no", "NA"], 200),
        x_two=rng.choice(["Male", "fémale", "fe\u0301male", "MALE "], 200),
        x_code=rng.choice([1, 2, 9], 200),
        x_gene=rng.choice(["AA", "Aa", "aa"], 200),
        x_day=(pd.Timestamp("2010-01-01") + pd.to_timedelta(rng.integers(900, size=200), "D")).date,
    )
    table['x "odd" {{ 1 }}'] = rng.choice(["it's", "a  b", "=1+1", ""], 200)
    path = tmp_path / f"patients.{suffix}"
    getattr(table, f"to_{suffix}")(path, index=False)
    patients, _ = prepare_table(path, categorical="x_code", squares="x_gaps")
    names = [covariate.name for covariate in patients.covariates]
    assert names[:5] == [
        "x_gaps",
        "x_gaps squared",
        "x_gaps is missing",
        "x_answer",
        "x_answer is missing",
    ]
    assert len(names) == 17 and len(patients) == 200
    select = ", ".join(covariate.definition.build_sql() for covariate in patients.covariates)
    actual = duckdb.sql(f"select {select} from '{path}' order by patient_id").df().to_numpy(float)
    order = np.argsort(patients.details["patient_id"].to_pylist())
    np.testing.assert_allclose(actual, np.column_stack(patients.columns)[order], rtol=1e-14)
