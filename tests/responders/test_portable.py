"""A score outside its study: its stored SQL, score.json, `score` and `validate`."""

import json
import re
import stat

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import evimart
from evimart.cli import evimart as command
from evimart.errors import InputError
from evimart.responders.patients.definitions import ColumnDefinition, CovariateDefinition
from tests.responders.studies import analyse_table
from tests.support import query

KEYS = {"outcome": "y", "success": "higher", "covariates": ["*"], "exclude": ["gain"]}


def simulate_clinic(seed=0, row_count=1_200, effect=1.0):
    """Simulate a table with a column of each kind, each of which modifies the effect."""
    rng = np.random.default_rng(seed)
    cost, days = rng.integers(200, 9_000, row_count), rng.integers(0, 3_000, row_count)
    has_cost, smoker = rng.random(row_count) > 0.1, rng.choice(["Yes", "No", "Unknown"], row_count)
    site = np.where(np.arange(row_count) < 9, "Hillside", rng.choice(["A", "B"], row_count))
    treated, is_insured = rng.integers(2, size=(2, row_count))
    gain = cost * has_cost / 3_000 + 2 * (smoker == "Yes") + (site != "A") - is_insured + days / 2e3
    gain = effect * (gain + 9 * (site == "Hillside"))
    return pd.DataFrame(
        {
            "patient_id": [f"{number:05}" for number in range(row_count)],
            "treated": treated,
            "y": days / 500 + treated * gain + rng.normal(0, 0.5, row_count),
            "cost": np.where(has_cost, [f"${value:,}" for value in cost], "NA"),
            "smoker": smoker,
            "site": site,
            "v": np.array(["no", "yes"])[is_insured],
            "entry date": (np.datetime64("2012-01-01") + days.astype("timedelta64[D]")).astype(str),
            "gain": gain,
        }
    )


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """The directory of patients.csv and score.json, and the study's results."""
    directory = tmp_path_factory.mktemp("clinic")
    simulate_clinic().to_csv(directory / "patients.csv", index=False)
    results = analyse_table(directory / "patients.csv", **KEYS)
    (directory / "score.json").write_text(results["score_file"].document[0])
    return directory, results


def get_scores(results, method="benefit"):
    rows = results["patient_scores"]
    return rows[rows.method == method].sort_values("patient_id").score.to_numpy()


@pytest.mark.parametrize("all_varchar", [False, True])
def test_stored_sql_gives_every_patients_score(clinic, all_varchar):
    directory, results = clinic
    patients = duckdb.read_csv(directory / "patients.csv", all_varchar=all_varchar)
    used = results["score_terms"].query("method == 'benefit'").variables.explode()
    assert set(used) == {"cost", "smoker", "site", "v", "entry date"}
    for test in results["score_tests"].itertuples():
        actual = patients.order("patient_id").select(test.sql).df().to_numpy(float)[:, 0]
        np.testing.assert_allclose(actual, get_scores(results, test.method), atol=1e-9)


NUMBER = CovariateDefinition(ColumnDefinition("v", "v", "number", has_missing=True, fill=7))
COMMA = CovariateDefinition(ColumnDefinition("v", "v", "number", decimal_mark="comma"))
CODED = CovariateDefinition(
    ColumnDefinition("v", "v", "number", True, 7, missing_codes=("99", "9.9"), bounds=(2, 200))
)
FLAG = CovariateDefinition(ColumnDefinition("v", "v", "flag"))
DATE = CovariateDefinition(ColumnDefinition("v", "v", "date"))


def define_level(*levels, kind="category"):
    return CovariateDefinition(ColumnDefinition("v", "v", kind, levels=levels), "level", levels[0])


@pytest.mark.parametrize(
    ("definition", "cases"),
    [
        (
            NUMBER,
            {"'$5,796'": 5796, "'-$1,200.50'": -1200.5, "'1,234,567'": 1234567, "'12,5'": 12.5},
        ),
        (NUMBER, {"' 45 % '": 45, "null": 7, "'N/A'": 7, "'nan'::double": 7, "2.5": 2.5}),
        (NUMBER, dict.fromkeys(["'5,796'", "'<5'", "'five'", "'inf'", "'1,2,3'", "'1 2'"])),
        (CODED, {"99": 7, "'99.00'": 7, "9.9::float": 7, "200": 200, "999": None, "-1": None}),
        (COMMA, {"'1.134'": 1134, "'1.134,5'": 1134.5, "1.5": 1.5, "null": None}),
        (FLAG, {"true": 1, "' No'": 0, "1.0": 1, "0": 0, "2": None, "'maybe'": None, "''": None}),
        (DATE, {"date '1974-01-01'": 1974, "'1974-01-01 10:00'": 1974, "'1/2/20'": None}),
        (define_level("M", "F"), {"'m '": 1, "'F'": 0, "false": 0, "'Male'": None, "0": None}),
        (define_level("Yes", "No", "Unknown"), {"true": 1, "false": 0, "1": None, "null": None}),
        (define_level("Y", "N", "F"), {"true": 1, "false": None, "'F'": 0}),
        (define_level("Aa", "AA", "aa"), {"'Aa'": 1, "'AA'": 0, "'aA'": None}),
        (define_level("01", "02", "x"), {"'01'": 1, "1": 1, "2": 0, "'1'": None}),
        (define_level("345.10", "345.1", "V1"), {"'345.10'": 1, "'345.1'": 0, "345.1": None}),
        (define_level("2", "1", kind="code"), {"2.0": 1, "'2'": 1, "true": 0, "3": None}),
        (define_level("Sjögren's", "x"), {"'SJO\u0308GREN''S'": 1}),
    ],
)
def test_sql_gives_the_right_value_or_null(definition, cases):
    for literal, expected in cases.items():
        [(actual,)] = duckdb.sql(
            f"select {definition.build_sql()} from (select {literal} v)"
        ).fetchall()
        assert actual == expected, literal


def test_no_score_or_file_names_a_level_of_nine_patients(clinic):
    directory, results = clinic
    assert "Hillside" not in (directory / "score.json").read_text()
    assert not results["score_terms"].term.str.contains("Hillside").any()
    assert results["score_terms"].patients.min() >= 11


@pytest.mark.parametrize("method", ["benefit", "msm"])
@pytest.mark.parametrize("as_frame", [False, True])
def test_the_file_scores_all_but_the_rare_level_as_the_study_did(clinic, method, as_frame):
    directory, results = clinic
    source = simulate_clinic() if as_frame else directory / "patients.csv"
    keys = {"decimal_mark": "point"} if as_frame else {}  # no other column of a frame shows it
    scores = evimart.score_patients(directory / "score.json", source, method=method, **keys)
    assert list(scores.patient_id) == list(simulate_clinic().patient_id)
    np.testing.assert_allclose(scores.score[9:], get_scores(results, method)[9:], atol=1e-9)
    if method == "benefit":
        assert scores.score[:9].isna().all() and scores.unscored_reason[9:].isna().all()
        assert (
            "'site' is missing or not a level that the score knows (A, B)"
            in scores.unscored_reason[0]
        )


def test_a_table_saved_otherwise_gets_the_same_scores(clinic, tmp_path):
    directory, results = clinic
    table = simulate_clinic()[9:].query("smoker != 'Unknown'").rename(columns=str.upper)
    table["ENTRY DATE"] = pd.to_datetime(table["ENTRY DATE"]).dt.strftime("%d.%m.%Y")
    table.to_csv(tmp_path / "new.csv", sep=";", index=False, encoding="utf-16")
    scores = evimart.score_patients(directory / "score.json", tmp_path / "new.csv")
    np.testing.assert_allclose(scores.score, get_scores(results)[table.index], atol=1e-9)


def test_the_command_writes_a_private_file_and_replaces_only_its_own(clinic, tmp_path):
    directory, _ = clinic
    arguments = ["score", str(directory / "score.json"), str(directory / "patients.csv"), "--out"]
    for _ in range(2):
        result = CliRunner().invoke(command, [*arguments, str(out := tmp_path / "scores.csv")])
        assert "No score for 9 of the patients" in result.output
    assert pd.read_csv(out).score.count() == 1_191 and stat.S_IMODE(out.stat().st_mode) == 0o600
    result = CliRunner().invoke(command, [*arguments, str(directory / "patients.csv")])
    assert "did not write it" in str(result.exception)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file: [], "is not a score.json"),
        (lambda file: file | {"version": 2}, "Upgrade evimart"),
        (lambda file: file | {"covariates": []}, "outside `covariates`"),
        (
            lambda file: json.loads(re.sub(r'(?<="fill": )[\d.]+', "NaN", json.dumps(file))),
            "finite",
        ),
        (lambda file: file | {"scores": []}, "there is no 'benefit'"),
    ],
)
def test_a_damaged_file_is_refused(clinic, tmp_path, edit, message):
    document = json.loads((clinic[0] / "score.json").read_text())
    (tmp_path / "score.json").write_text(json.dumps(edit(document)))
    with pytest.raises(InputError, match=message):
        evimart.score_patients(tmp_path / "score.json", simulate_clinic(row_count=20))


def test_a_simulated_or_unvalidated_score_says_so(clinic, tmp_path, caplog):
    evimart.score_patients(clinic[0] / "score.json", clinic[0] / "patients.csv")
    assert not caplog.messages
    document = json.loads((clinic[0] / "score.json").read_text())
    document["study"]["is_simulated"], document["scores"][0]["is_validated"] = True, False
    (tmp_path / "score.json").write_text(json.dumps(document))
    evimart.score_patients(tmp_path / "score.json", clinic[0] / "patients.csv")
    assert "simulated patients" in caplog.text and "was not validated" in caplog.text


def test_an_absent_column_is_named(clinic):
    with pytest.raises(InputError, match="the data frame lacks 'smoker'"):
        evimart.score_patients(clinic[0] / "score.json", simulate_clinic().drop(columns="smoker"))


@pytest.mark.parametrize("effect", [1, 0])
def test_a_frozen_score_validates_only_where_the_treatment_works(clinic, effect):
    table, path = simulate_clinic(seed=1, effect=effect), clinic[0] / "score.json"
    results = analyse_table(table, score=path, decimal_mark="point", **KEYS)
    test = results["score_tests"].iloc[0]
    assert (test.validation, test.is_validated) == ("external", bool(effect))
    assert test.slope == pytest.approx(effect, abs=0.1)
    assert set(results["patient_scores"].split) == {"test"}
    assert results["attrition"].patients.iloc[-1] == 1_191
    expected = evimart.score_patients(path, table, decimal_mark="point").score.dropna()
    np.testing.assert_allclose(get_scores(results), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("keys", "site", "message"),
    [
        ({"success": "lower"}, "A", "success: higher"),
        ({"treated": 0}, "A", "Swap this study's arms"),
        ({"exclude": ["gain", "smoker"]}, "A", "lacks 'smoker'"),
        ({}, "North", "most often because 'site'"),
    ],
)
def test_validation_refuses_another_question(clinic, keys, site, message):
    table = simulate_clinic(row_count=200).replace({"A": site})
    with pytest.raises(InputError, match=message):
        analyse_table(table, score=clinic[0] / "score.json", decimal_mark="point", **KEYS | keys)


def test_validate_publishes_results_and_keeps_a_score_file_that_was_in_the_way(clinic, tmp_path):
    simulate_clinic(seed=1).to_csv(tmp_path / "new.csv", index=False)
    keys = KEYS | {"table": "new.csv", "id": "patient_id", "treatment": "treated", "treated": 1}
    (tmp_path / "study.yml").write_text(json.dumps(keys))
    (tmp_path / "score.json").write_text("an earlier score")
    paths = clinic[0] / "score.json", tmp_path / "study.yml", "--out", tmp_path
    result = CliRunner().invoke(command, ["validate", *map(str, paths)], catch_exceptions=False)
    assert "The score is validated: on this database, absolute benefit" in result.output
    assert json.loads((tmp_path / "score.json").read_text()) == json.loads(paths[0].read_text())
    [archived] = tmp_path.glob("previous-results/*/score.json")
    assert archived.read_text() == "an earlier score"


def test_claims_are_scored_as_the_study_scored_them(demo):
    [study_file] = demo.glob(".evimart/**/study.yml")
    scores = evimart.score_patients(demo / "score.json", study_file).set_index("patient_id")
    expected = query(demo, "from responders.patient_scores where method = 'benefit'")
    assert len(scores) == len(expected) and expected.score.std() > 0
    np.testing.assert_allclose(scores.score[expected.patient_id], expected.score, atol=1e-9)


def test_missing_codes_and_other_units_are_never_scored_as_measurements(tmp_path):
    rng = np.random.default_rng(0)
    hba1c, treated = rng.uniform(5, 12, 1_000).round(1), rng.integers(2, size=1_000)
    table = pd.DataFrame({"patient_id": range(1_000, 2_000), "treated": treated, "hba1c": hba1c})
    table["y"] = treated * hba1c + rng.normal(size=1_000)
    table.loc[::20, "hba1c"] = 9.99
    table.to_csv(path := tmp_path / "patients.csv", index=False)
    keys = {"outcome": "y", "success": "higher", "covariates": ["hba1c"]}
    results = analyse_table(path, missing_values={"hba1c": ["9.99"]}, **keys)
    (score := tmp_path / "score.json").write_text(results["score_file"].document[0])
    np.testing.assert_allclose(evimart.score_patients(score, path).score, get_scores(results))

    new = pd.DataFrame({"hba1c": [None, 9.99, 8.88, 14, 53, 999, -1]})  # 53 is in mmol/mol
    scored = evimart.score_patients(score, new)
    assert scored.score[0] == scored.score[1] != scored.score[2] < scored.score[3]
    assert scored.score[4:].isna().all()
    assert "'hba1c' is not a number from 2 to 30" in scored.unscored_reason[4]

    new.assign(treated=1, y=0).to_csv(tmp_path / "new.csv", index=False)
    keys |= {"table": "new.csv", "treatment": "treated", "treated": 1}
    (study := tmp_path / "study.yml").write_text(json.dumps(keys))
    by_study = evimart.score_patients(score, study, missing_values={"hba1c": [8.88, 999]})
    assert by_study.score[0] == by_study.score[2] == by_study.score[5]
