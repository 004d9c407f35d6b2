"""The end of follow-up: the end of the data, and death."""

import pytest

from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import (
    ADMISSION,
    STROKE,
    fetch_outcomes,
    fetch_rows,
    to_date,
    write_study,
)


def write_staggered(directory, count, extra_diagnoses=(), fill_end=None):
    """Write claims that stop by day 200, while coverage lasts until day 2,000."""
    ids = [str(number) for number in range(count)]
    visits = [(patient, to_date(200 - int(patient) % 150), "Z00.00") for patient in ids]
    fills = [(patient, to_date(0), "Keppra", 30) for patient in ids]
    fills += [
        (patient, to_date(fill_end - int(patient) % 150), "aspirin", 30)
        for patient in ids
        if fill_end
    ]
    study = write_study(
        directory,
        STROKE,
        ids,
        diagnoses=[*visits, *extra_diagnoses],
        prescriptions=fills,
        coverage=[(patient, to_date(-800), to_date(2000)) for patient in ids],
    )
    return study | {"data_end": None}


@pytest.mark.parametrize(
    "extract",
    [
        {"count": 1},
        {"count": 250, "extra_diagnoses": [("7", to_date(1900), "J06.9")]},
        {"count": 40, "fill_end": 900},
    ],
    ids=["one patient", "a mistyped year", "pharmacy claims outlast medical ones"],
)
def test_follow_up_ends_with_the_last_claim(tmp_path, extract):
    built = build_models(**write_staggered(tmp_path, **extract))
    assert set(fetch_outcomes(built).values()) == {(200, "data_end")}


def test_data_end_overrides_the_last_claim(tmp_path):
    built = build_models(**write_staggered(tmp_path, 1) | {"data_end": str(to_date(300))})
    assert fetch_outcomes(built) == {"0": (300, "data_end")}


def test_death_ends_follow_up_and_is_never_a_reason_to_exclude(tmp_path):
    deaths = {
        "day 0": 0,
        "before": -1,
        "stroke": 50,
        "horizon": 365,
        "later": 366,
        "backdated": 160,
        "left": 161,
    }
    study = write_study(
        tmp_path,
        {"outcome": STROKE["outcome"] | {"first_day": 30}},
        [*deaths, "alive"],
        patients=[
            *((name, "1950", "F", "", "", "", to_date(day)) for name, day in deaths.items()),
            ("alive", "1950", "F", "", "", "", "9999-12-31"),
        ],
        diagnoses=[("stroke", to_date(50), "I63.9"), ("day 0", to_date(40), "I63.9")],
        coverage=[
            (name, to_date(-800), to_date(100 if name in ("backdated", "left") else 800))
            for name in (*deaths, "alive")
        ],
    )
    built = build_models(**study)
    assert fetch_outcomes(built) == {
        "day 0": (0, "death"),
        "stroke": (50, "event"),
        "horizon": (365, "death"),
        "later": (365, "horizon"),
        "backdated": (160, "death"),
        "left": (100, "coverage_end"),
        "alive": (365, "horizon"),
    }
    assert fetch_rows(built, "select has_deaths from int_cohort__design") == [(True,)]


def test_without_coverage_a_death_after_the_last_claim_counts(tmp_path):
    patients = [("1", "1950", "F", "", "", "", to_date(200))]
    built = build_models(**write_study(tmp_path, STROKE, patients=patients, coverage=None))
    assert fetch_outcomes(built) == {"1": (200, "death")}


@pytest.mark.parametrize(
    ("gap_days", "key", "expected_days"),
    [(10, None, 300), (100, None, None), (100, "last_claim", 300), (100, "data_end", 365)],
)
def test_without_coverage_only_frequent_claims_show_who_left(
    tmp_path, gap_days, key, expected_days
):
    ids = [str(number) for number in range(25)]
    visits = [
        (patient, to_date(day), "Z00") for patient in ids for day in range(-400, 301, gap_days)
    ]
    study = write_study(tmp_path, STROKE, ids, diagnoses=visits, coverage=None)
    if expected_days is None:
        with pytest.raises(InputError, match="18% of follow-up is uncertain"):  # 65 days of 365
            build_models(**study)
    else:
        outcomes = fetch_outcomes(build_models(**study, observation_end=key))
        assert {days for days, _ in outcomes.values()} == {expected_days}


def test_an_unreadable_date_of_death_stops_the_run(tmp_path):
    study = write_study(tmp_path, patients=[("1", "1950", "F", "", "", "", "yes")])
    with pytest.raises(InputError, match="1 dates of death are unreadable"):
        build_models(**study)


def test_a_studys_negative_controls_are_outcomes_after_day_0(tmp_path):
    study = write_study(
        tmp_path,
        {"variables": {"lists": [{"file": "charlson"}]}},
        diagnoses=[("1", to_date(day), code) for day in (-100, 40) for code in ("F03.90", "L60.0")],
    )
    built = build_models(**study, negative_controls=["charlson_demen*", "any_diagnosis_icd10_l60"])
    events = """select outcome, event_day from int_cohort__outcomes
        join int_cohort__outcome_definitions using (outcome_key)
        where role = 'negative_control' order by 1"""
    assert fetch_rows(built, events) == [("any_diagnosis_icd10_l60", 40), ("charlson_dementia", 40)]
    assert fetch_rows(built, "select has_deaths from int_cohort__design") == [(False,)]
    with pytest.raises(InputError, match="'age' is not a covariate with codes"):
        build_models(**study, negative_controls="age")


def test_without_settings_an_admission_is_a_diagnosis_within_a_stay(tmp_path):
    study = write_study(
        tmp_path,
        {"outcome": ADMISSION},
        "12",
        hospitalizations=[("1", to_date(20), to_date(25)), ("2", to_date(20), to_date(24))],
        diagnoses=[(patient, to_date(25), "I50.9") for patient in "12"],
    )
    assert fetch_outcomes(build_models(**study)) == {"1": (20, "event"), "2": (800, "data_end")}


def test_an_admission_keeps_the_users_setting_and_position(tmp_path):
    codes = {"icd10": "I50", "setting": "emergency", "position": "any"}
    diagnoses = [
        ("1", to_date(10), "I50.9", "", "IP", "", 1),
        ("1", to_date(30), "I50.9", "", "ER", "", 4),
    ]
    study = write_study(tmp_path, {"outcome": ADMISSION | {"codes": codes}}, diagnoses=diagnoses)
    assert fetch_outcomes(build_models(**study)) == {"1": (30, "event")}


@pytest.mark.parametrize(
    ("design", "later_fills", "expected"),
    [
        ({}, [(40, "divalproex", 30), (80, "Keppra", 400)], "regimen changed: valproate started"),
        ({}, [(200, "divalproex", 30)], "regimen changed: levetiracetam stopped"),
        (STROKE, [], "claim: I639"),
        ({"outcome": ADMISSION}, [], "admission: I509"),
    ],
)
def test_the_timeline_names_the_cause_of_the_outcome(tmp_path, design, later_fills, expected):
    fills = [("1", to_date(day), *fill) for day, *fill in [(0, "Keppra", 90), *later_fills]]
    diagnoses = [("1", to_date(50), code, "", "inpatient") for code in ("I63.9", "I50.9")]
    built = build_models(**write_study(tmp_path, design, prescriptions=fills, diagnoses=diagnoses))
    details = "select detail from int_cohort__timeline where kind = 'outcome'"
    assert fetch_rows(built, details) == [(expected,)]


@pytest.mark.parametrize(("count_patients", "expected"), [(False, None), (True, 2)])
def test_a_code_set_counts_its_patients_on_request(tmp_path, count_patients, expected):
    diagnoses = [(id_, to_date(day), "I63.9") for id_, day in [("1", 5), ("1", 9), ("2", 5)]]
    study = write_study(tmp_path, STROKE, ids=("1", "2", "3"), diagnoses=diagnoses)
    built = build_models(**study, count_patients=count_patients)
    counts = "select claim_count, patients from int_cohort__code_sets where role = 'outcome'"
    assert fetch_rows(built, counts) == [(3, expected)]
