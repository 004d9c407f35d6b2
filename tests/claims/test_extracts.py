"""Extracts as people hold them, and the reports of their errors."""

import re

import duckdb
import pytest

from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import (
    HEADERS,
    fetch_covariates,
    fetch_rows,
    to_date,
    write_study,
    write_table,
)

COHORT = "select patient_id, index_date, days_to_event from cohort"


def test_every_row_is_used_or_set_aside_for_one_reason(tmp_path):
    study = write_study(
        tmp_path,
        {"index": {"days_before": 0, "lookback_coverage": "any"}},
        patients=[("1", "1970-01-01", "F"), ("1", "1970-01-01", "female"), ("", "1970-01-01")],
        prescriptions=[
            *[("1", to_date(0), "Keppra", 30)] * 3,
            ("1", to_date(30), "Keppra", 30),
            ("1", to_date(31), "Keppra", -30),
            ("1", to_date(40), "Keppra", "NA"),
            ("1", to_date(70), "Keppra", 999),
            ("1", to_date(70), "Kepra", 30),
            ("1", to_date(70), "", 30),
            ("1", "soon", "Keppra", 30),
            ("1", "1900-01-01", "Keppra", 30),
            ("2", "soon", "Keppra", 30),
            ("", to_date(0), "Keppra", 30),
        ],
        coverage=[
            ("1", to_date(-9), to_date(9), "Pharmacy"),
            ("1", to_date(9), "never"),
            ("1", to_date(9), to_date(8)),
            ("1", to_date(-9), to_date(99), "dental"),
        ],
    )
    built = build_models(**study)
    report = "select status, row_count from int_claims__data_quality where input_table = '{}'"
    assert sorted(fetch_rows(built, report.format("prescriptions"))) == [
        *[("noted", 1)] * 2,
        ("read", 13),
        *[("repaired", 1)] * 2,
        *[("set aside", 1)] * 4,
        *[("set aside", 2)] * 2,
        ("used", 5),
    ]
    for table, used, set_aside in [("patients", 1, [1, 1]), ("coverage", 1, [1, 2])]:
        assert sorted(fetch_rows(built, report.format(table))) == [
            ("read", used + sum(set_aside)),
            *(("set aside", count) for count in set_aside),
            ("used", used),
        ]
    assert fetch_rows(built, COHORT) == [("1", to_date(0), 9)]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"diagnoses": [("001", to_date(0), "345")]}, "diagnoses: none of its patient ids"),
        (
            {"prescriptions": [("1", to_date(0), "Keppra", "")]},
            "no study drug has a usable days_supply",
        ),
        (
            {"prescriptions": [("1", "soon", "Keppra", 30)]},
            "prescriptions: 1 of 1 rows have a date",
        ),
        ({"prescriptions": [("1", "6/1/2016", "Keppra", 30)]}, "Set `date_order: mdy`"),
        ({"prescriptions": [("1", to_date(0), "00074621413", 30)]}, "Set `drug_map`"),
        ({"patients": [("1", "1970-01-01"), ("1", "1980-01-01")]}, "the id 1 is repeated"),
        ({"patients": [("1", "")]}, "no birth date"),
        ({"coverage": [("1", to_date(0), to_date(1), "7")]}, "no benefit is"),
        ({"diagnoses": None}, "has no table 'diagnoses'"),
        (
            {"design": {"outcome": {"kind": "hospitalization", "label": "x"}}},
            "hospitalizations: the outcome is read from here",
        ),
    ],
)
def test_an_error_that_invalidates_the_study_stops_it_by_name(tmp_path, tables, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build_models(**write_study(tmp_path, **tables))


@pytest.mark.parametrize(
    ("name", "message"), [("coverages", "but has 'coverages'"), ("diagnoses_2", "a part of")]
)
def test_a_misnamed_table_is_not_ignored(tmp_path, name, message):
    study = write_study(tmp_path)
    (study["claims"] / "coverage.csv").rename(study["claims"] / f"{name}.csv")
    with pytest.raises(InputError, match=message):
        build_models(**study)


def test_a_spreadsheets_files_and_a_database_read_as_clean_files_do(tmp_path):
    study = write_study(tmp_path, ids=["007"])
    expected = fetch_rows(build_models(**study), COHORT)
    assert expected == [("007", to_date(0), 365)]

    with duckdb.connect(tmp_path / "it's.duckdb") as database:
        for file in study["claims"].iterdir():
            select = f"from read_csv('{file}', types = {{'patient_id': 'varchar'}})"
            database.execute(f"create table {file.stem.upper()} as {select}")
    assert (
        fetch_rows(build_models(**study | {"claims": tmp_path / "it's.duckdb"}), COHORT) == expected
    )

    (study["claims"] / "prescriptions.csv").unlink()
    (parts := study["claims"] / "Prescriptions").mkdir()
    header = HEADERS["prescriptions"].upper()
    write_table(parts / "a.csv", header, [(" 007 ", "01JUN2016", "KEPPRA", "90,0")], ";", "utf-16")
    write_table(parts / "b.csv", header, [("007", "20160701", "Café", ".")], ";", "cp1252")
    assert fetch_rows(build_models(**study), COHORT) == expected


@pytest.mark.parametrize(
    ("frequent_count", "others", "end", "is_cut"),
    [
        (1200, 3000, to_date(800), True),
        (60, 0, to_date(800), True),
        (120, 0, "", True),
        (12, 0, to_date(800), False),
        (60, 200, to_date(800), False),
    ],
)
def test_a_cluster_of_first_and_last_claims_shows_where_an_extract_was_cut(
    tmp_path, frequent_count, others, end, is_cut
):
    # Claims run from day -400 to 200 and coverage from -800 to 800. `early` has no year of claims
    # before its first fill, so may well have used the drug already.
    visits = [
        (f"r{n}", to_date(at), "401.9")
        for n in range(frequent_count)
        for at in (n % 30 - 400, 200 - n % 30)
    ]
    visits += [(f"o{n}", to_date(n % 400 - 300), "401.9") for n in range(others)]
    outliers = [("r0", to_date(at), "401.9") for at in (-700, 700)] if others or not end else []
    ids = ["new", "early", *sorted({patient for patient, *_ in visits})]
    study = write_study(
        tmp_path,
        {"index": {"days_before": 365}},
        ids=ids,
        prescriptions=[("new", to_date(0), "Keppra", 90), ("early", to_date(-100), "Keppra", 90)],
        diagnoses=visits + outliers,
        coverage=[(patient, to_date(-800), end) for patient in ids],
    )
    built = build_models(**study | {"data_end": None})
    members = fetch_rows(built, "select patient_id from cohort order by 1")
    assert members == ([("new",)] if is_cut else [("early",), ("new",)])
    if is_cut:
        assert fetch_rows(built, "select days_to_event from cohort") == [(200,)]


def test_omop_uses_its_vocabulary_and_else_source_codes(tmp_path):
    lists = {"variables": {"families": "sex", "lists": [{"file": "charlson"}]}}
    drugs = {"treated": {"label": "New", "drugs": {"levetiracetam": {"omop": 711584}}}}
    study = write_study(tmp_path, lists | drugs)
    tables = {
        "person": ("person_id gender_concept_id year_of_birth", [(n, 8507, 1960) for n in (1, 2)]),
        "drug_exposure": (
            "person_id drug_concept_id drug_exposure_start_date drug_exposure_end_date "
            "drug_source_value",
            [(1, 50, to_date(0), to_date(59), "x"), (2, 0, to_date(0), to_date(9), "Divalproex")],
        ),
        "condition_occurrence": (
            "person_id condition_concept_id condition_start_date condition_source_value "
            "condition_source_concept_id",
            [
                (1, 60, to_date(-9), "84114007", 60),  # borrows I50.9
                (1, 61, to_date(-9), "local", 71),  # its source concept is I21.9
                (2, 0, to_date(-9), "410.01", 0),
                (2, 0, to_date(-9), "428061005", 0),  # SNOMED, though it starts like heart failure
            ],
        ),
        "concept": (
            "concept_id concept_name vocabulary_id concept_code",
            [
                (50, "A foreign brand", "RxNorm Extension", "OMOP1"),
                (60, "Heart failure", "SNOMED", "84114007"),
                (70, "Heart failure, unspecified", "ICD10CM", "I50.9"),
                (71, "Infarction", "ICD10CM", "I21.9"),
            ],
        ),
        "concept_ancestor": ("ancestor_concept_id descendant_concept_id", [(711584, 50)]),
        "concept_relationship": (
            "concept_id_1 concept_id_2 relationship_id",
            [(70, 60, "Maps to")],
        ),
    }
    for name, (header, table) in tables.items():
        write_table(study["claims"] / f"{name}.csv", header, table)
    built = build_models(**study, layout="OMOP")
    assert fetch_covariates(built, "1").keys() == {
        "charlson_congestive_heart_failure",
        "charlson_myocardial_infarction",
    }
    assert fetch_covariates(built, "2").keys() == {"charlson_myocardial_infarction"}
    eras = """select patient_id, drug, end_day
        from int_cohort__timeline join cohort using (member_index) where kind = 'era'
        order by all"""
    assert fetch_rows(built, eras) == [("1", "levetiracetam", 59), ("2", "valproate", 9)]


def test_with_no_claims_every_cohort_table_is_empty():
    built = build_models()
    for model in ("members", "covariates", "outcomes", "risk_windows", "timeline"):
        assert fetch_rows(built, f"from int_cohort__{model}") == []
