"""The command and its published tables."""

import json
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pytest

from benchmarks import published_numbers
from evimart.paths import PROJECT_DIRECTORY
from tests.responders.studies import KEYS, add_censoring, simulate_table
from tests.support import dbt, evimart, query


def publish(out, table, **keys):
    table.to_csv(out / "patients.csv", index=False)
    (out / "study.yml").write_text(json.dumps(KEYS | {"table": "patients.csv"} | keys))
    done = evimart("responders", out / "study.yml", "--out", out)
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    table = simulate_table(2_500)
    table = add_censoring(table, 0.5 * table.x4).assign(
        x1=table.x1.mask(table.index % 11 == 0),
        x3=table.x3.map({0: "mild", 1: "severe, it's {{ bad }}"}),
        **{f"control{period}": table.index % period == 0 for period in range(3, 8)},
    )
    table.loc[(table.success == 0) & (table.index % 5 == 0), "success"] = 2
    keys = {"time": "days", "death": 2, "negative_controls": ["control*"], "bootstraps": 2}
    keys["subgroups"] = ["x4"]
    return publish(tmp_path_factory.mktemp("study"), table, **keys)


def test_each_scores_sql_gives_its_patient_scores(study):
    for method, sql in query(study, "select method, sql from responders.score_tests").values:
        rows = query(
            study,
            f"select score, {sql} as recomputed "
            "from read_csv(?, types = {'patient_id': varchar}) "
            "join responders.patient_scores using (patient_id) where method = ?",
            [str(study / "patients.csv"), method],
        )
        assert len(rows) == 2_500 and rows.score.std() > 0
        np.testing.assert_allclose(rows.recomputed, rows.score, atol=1e-12)


def test_the_demos_sql_gives_its_patient_scores_from_the_claims_variables(demo):
    [sql] = query(demo, "select sql from responders.score_tests where is_recommended").sql
    names = query(demo, "select variable from responders.variables where is_in_score").variable
    long = query(demo, "from responders.patient_variables where variable in ?", [list(names)])
    scores = query(demo, "from responders.patient_scores where method = 'benefit'")
    wide = long.pivot(index="patient_id", columns="variable", values="value")
    wide = wide.reindex(scores.patient_id).fillna(0)
    recomputed = duckdb.from_df(wide).select(f"{sql} as score").df().score
    assert recomputed.std() > 0
    np.testing.assert_allclose(recomputed, scores.score, atol=1e-12)


def test_every_column_is_filled_by_some_study(study, demo):
    """A declared column that no stage fills would be published as null."""
    empty = set()
    for model in (PROJECT_DIRECTORY / "models/responders/marts").glob("*.sql"):
        name = model.stem.removeprefix("responders_")
        counts = sum(
            query(out, f"select count(columns(*)) from responders.{name}") for out in (study, demo)
        )
        empty |= {f"{name}.{column}" for column in counts if not counts[column][0]}
    assert empty == {
        "summary.why_not_fitted",
        "summary.treatment_probability",
        "average_effects.note",
        "estimates.note",
        "estimates.treated_mean",  # of numeric outcomes, which tests/protocol covers
        "estimates.comparator_mean",
        "absent_combinations.level_a",  # of categories, which test_prediction_limits covers
        "absent_combinations.level_b",
    }


def test_an_empty_table_is_published_with_the_reason(tmp_path):
    publish(tmp_path, simulate_table(0))
    assert query(tmp_path, "from responders.summary").why_not_fitted[0] == "The cohort is empty."
    assert query(tmp_path, "from responders.average_effects").empty


def test_the_demos_attrition_falls_to_its_cohort(demo):
    counts = query(demo, "select patients from responders.attrition order by step").patients
    assert counts.is_monotonic_decreasing
    assert counts.iloc[-1] == len(query(demo, "from responders.cohort"))


@pytest.mark.parametrize("dataset", ["nhefs", "rhc_mortality", "rhc_balance", "lalonde", "actg175"])
def test_published_numbers_are_matched(shared, dataset):
    rows = published_numbers.compare_figures(dataset)
    assert len(rows) and "NO" not in set(rows.matches), rows


def test_later_models_run_in_a_new_process_from_their_parents_tables(tmp_path):
    table = simulate_table(600)
    add_censoring(table, 0.5 * table.x4).to_csv(tmp_path / "patients.csv", index=False)
    study_file = tmp_path / "study.yml"
    study_file.write_text(json.dumps(KEYS | {"table": "patients.csv", "time": "days"}))
    run_models = partial(dbt, "run", out=tmp_path, study=study_file, cohort="none")

    def read_marts():
        [path] = (tmp_path / ".evimart").glob("*.duckdb")
        with duckdb.connect(path, read_only=True) as build:
            names = "average_effects", "hazard_ratios", "score_tests", "summary"
            return [build.sql(f"from responders.{name}").df() for name in names]

    assert run_models().returncode == 0
    expected = read_marts()
    assert run_models("--select", "int_study__effects+").returncode == 0
    for actual, frame in zip(read_marts(), expected, strict=True):
        assert len(frame)
        pd.testing.assert_frame_equal(actual, frame)

    pd.read_csv(tmp_path / "patients.csv").assign(x5=0).to_csv(tmp_path / "patients.csv")
    assert "int_study__description+" in run_models("--select", "int_study__effects").stdout
