"""Entry rules and lab values, where the random timelines don't reach."""

import re

import duckdb
import pytest

from evimart.claims.extract import ExtractSettings
from evimart.claims.inputs import prepare_inputs
from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import (
    STROKE,
    fetch_covariates,
    fetch_outcomes,
    fetch_rows,
    to_date,
    write_study,
    write_table,
)

LOOK_AHEAD = "select rule from int_cohort__attrition where is_look_ahead order by step"
EGFR = {"label": "Kidney function", "measurement": "33914-3", "min_value": 30}
GLUCOSE = {"label": "Glucose", "measurement": "2345-7", "min_value": 126}


@pytest.mark.parametrize(
    ("look_ahead", "expected"), [(False, {"early"}), (True, {"early", "late"})]
)
def test_entry_rules_read_past_day_0_only_on_request_and_say_so(tmp_path, look_ahead, expected):
    patients = {"diagnoses": [{"label": "epilepsy", "icd10": "G40"}], "look_ahead": look_ahead}
    criteria = [{"label": "No cancer", "codes": {"icd10": "C50"}, "window": [0, 9], "max_days": 0}]
    study = write_study(
        tmp_path,
        {"patients": patients, "criteria": criteria},
        ["early", "late"],
        diagnoses=[("early", to_date(0), "G40.9"), ("late", to_date(1), "G40.9")],
    )
    built = build_models(**study)
    assert fetch_outcomes(built).keys() == expected
    rules = ["Diagnosed with epilepsy"] * look_ahead + ["No cancer"]
    assert fetch_rows(built, LOOK_AHEAD) == [(f"{rule} (uses data after day 0)",) for rule in rules]


def test_a_specialists_confirmation_needs_the_specialization_by_day_0(tmp_path):
    prescribers = {
        "Psychiatry & Neurology, Neurology": True,
        "Child Neurology": True,
        "Psychiatry and Neurology - Geriatric Psychiatry": False,
        "Psychiatry & Neurology": False,
        "Chiropractor, Neurology": False,
    }
    patients = {
        "nonspecific_drugs": "levetiracetam",
        "confirming_specialties": "neurolog",
        "nonconfirming_specialties": "chiropract",
    }
    study = write_study(tmp_path, {"patients": patients}, [*prescribers, "later"])
    fills = [(name, to_date(0), "Keppra", 30, name) for name in (*prescribers, "later")]
    write_table(
        study["claims"] / "prescriptions.csv",
        "patient_id fill_date drug days_supply prescriber_specialty",
        [*fills, ("later", to_date(30), "Keppra", 30, "Neurology")],
    )
    assert fetch_outcomes(build_models(**study)).keys() == {
        n for n, ok in prescribers.items() if ok
    }


def test_day_0_gives_covariates_but_its_study_drug_does_not(tmp_path):
    study = write_study(
        tmp_path,
        {
            "variables": {
                "families": "all_diagnoses all_drugs study_drugs healthcare_use index_date"
            }
        },
        prescriptions=[("1", to_date(0), "Keppra", 30), ("1", to_date(-3), "insulin", 30)],
        diagnoses=[("1", to_date(0), "I25.10", "", "ER"), ("1", to_date(1), "I63.9")],
    )
    assert fetch_covariates(build_models(**study)) == {
        "any_diagnosis_icd10_i25": 1,
        "any_fill_insulin": 1,
        "use_fill_days": 1,
        "use_visit_days": 1,
        "use_emergency_days": 1,
        "index_date_years": pytest.approx(2016 + 152 / 366, abs=0.005),
    }


def test_lab_values_are_converted_and_a_bound_counts_as_its_value(tmp_path):
    values = {
        "si": ("7.0", "mmol/L"),
        "low": ("6.9", "MMOL/L"),
        "bound": (">400", "mg/dl"),
        "own": (2, "odd"),
    }
    glucose = {"measurement": "2345-7", "unit": "mg/dL", "conversions": {"odd": 63}}
    study = write_study(
        tmp_path,
        {
            "criteria": [GLUCOSE | glucose],
            "variables": {"families": [], "measurements": [{"name": "glucose", **glucose}]},
        },
        list(values),
        measurements=[(name, to_date(0), "2345-7", *value) for name, value in values.items()],
    )
    built = build_models(**study)
    actual = {name: fetch_covariates(built, name)["glucose"] for name in fetch_outcomes(built)}
    assert actual == {"si": pytest.approx(126.1, abs=0.05), "bound": 400, "own": 126}


@pytest.mark.parametrize(
    ("criterion", "units", "message"),
    [
        (EGFR, ["mL/min/{1.73_m2}", "mg/dL"], "Kidney function: the unit mg/dL has no conversion"),
        (GLUCOSE, ["mg/dL", "mmol/L"], "Glucose: the values are in several units (mg/dL, mmol/L)"),
        (GLUCOSE | {"unit": "mg/dL"}, ["", "mmol/L"], "Glucose: some values have no unit"),
        (EGFR, [], "'Kidney function' can't be applied: the extract has no lab values"),
        (
            {"label": "No graft", "codes": {"procedures": "33510"}, "max_days": 0},
            [],
            "has no procedures",
        ),
    ],
)
def test_a_criterion_that_the_extract_cannot_support_stops_by_name(
    tmp_path, criterion, units, message
):
    measurements = [("1", to_date(-1), criterion["measurement"], 50, unit) for unit in units]
    study = write_study(tmp_path, {"criteria": [criterion]}, measurements=measurements or None)
    with pytest.raises(InputError, match=re.escape(message)):
        build_models(**study)


@pytest.mark.parametrize("kind", ["death", "cost"])
def test_an_outcome_that_the_extract_lacks_stops_by_name(tmp_path, kind):
    study = write_study(tmp_path, {"outcomes": [{"name": "second", "kind": kind}]})
    with pytest.raises(InputError, match=f"'second' can't be applied: the extract has no {kind}s"):
        build_models(**study)


@pytest.mark.parametrize(
    ("day", "codes", "stops"), [(9, {}, True), (-9, {}, False), (9, {"icd9": []}, False)]
)
def test_a_code_set_needs_each_icd_revision_of_its_window(tmp_path, day, codes, stops):
    study = write_study(
        tmp_path,
        {"outcome": STROKE["outcome"] | {"codes": {"icd10": "I63", **codes}}},
        diagnoses=[("1", to_date(day), "434.91"), ("1", to_date(20), "I63.9")],
    )
    if stops:
        with pytest.raises(InputError, match=r"No stroke: 50% of the diagnoses .* in icd9"):
            build_models(**study)
    else:
        assert fetch_outcomes(build_models(**study)) == {"1": (20, "event")}


def test_required_covariates_are_kept_if_the_design_and_extract_can_define_them(tmp_path):
    kept = {"any_diagnosis_icd10_i10", "any_diagnosis_icd10_c50", "charlson_dementia", "sex_female"}
    undefined = {"any_diagnosis_concept_5", "any_procedure_36415", "payer_medicaid", "age"}
    variables = {"families": "sex payer all_diagnoses all_procedures", "min_share": 0.9}
    study = write_study(
        tmp_path,
        {"variables": variables | {"lists": [{"file": "charlson"}]}},
        "12",
        diagnoses=[("1", to_date(-1), "I10"), ("2", to_date(-1), "J06.9")],
    )
    built = build_models(**study, required_variables=[*kept, *undefined])
    defined = fetch_rows(built, "select variable from int_cohort__covariate_definitions")
    assert {variable for (variable,) in defined} == kept
    assert fetch_covariates(built) == {"any_diagnosis_icd10_i10": 1, "sex_female": 1}


def test_the_users_code_names_label_covariates(tmp_path):
    study = write_study(
        tmp_path,
        {"variables": {"families": "all_diagnoses"}},
        diagnoses=[("1", to_date(0), "I50.9")],
    )
    names = write_table(tmp_path / "names.csv", "Code Description", [("I50", "Heart failure")])
    built = build_models(**study, code_names=names)
    assert fetch_rows(built, "select label from int_cohort__covariate_definitions") == [
        ("Had the diagnosis Heart failure (ICD-10 I50) in the previous year",)
    ]


def test_the_published_code_sets_keep_settings_and_lab_codes_as_typed():
    with duckdb.connect() as connection:
        prepare_inputs(connection, ExtractSettings(design="sglt2"))
        rows = connection.sql("select label, codes from evimart_input.code_sets").fetchall()
    assert any("33914-3" in codes for _, codes in rows)
    assert any(label.endswith("(inpatient, primary position)") for label, _ in rows)
