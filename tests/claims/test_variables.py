"""Variables and code matching, against values worked out by hand."""

import pytest

from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import fetch_covariates, fetch_rows, to_date, write_study, write_table

LISTS = [
    {"file": "charlson", "score": "Charlson index"},
    {"file": "epilepsy_state", "recent": True},
    {"file": "activity"},
    {"file": "other_drugs"},
    {"file": "epilepsy_procedures"},
]
FAMILIES = "age sex change_type study_drugs payer state zip specialty index_year"


def test_one_patient_against_manual_calculation(tmp_path):
    study = write_study(
        tmp_path,
        {
            "variables": {"families": FAMILIES, "lists": LISTS, "include_day_0": False},
            "index": {"days_before": 400, "washout_of": "index_drug"},
        },
        patients=[("1", "1970-06-02", "f", "ma", "2139", "Blue Cross")],
        coverage=[("1", to_date(-400), to_date(800))],
        prescriptions=[
            ("1", to_date(-380), "VALPROIC ACID 250MG", 30),  # 15 days reach the baseline
            ("1", to_date(-100), "divalproex", 30),
            ("1", to_date(-100), "Keppra", 30),
            ("1", to_date(-100), "Keppra", -30),
            ("1", to_date(-90), "divalproex", 30),  # carried forward to day -41
            ("1", to_date(-10), "divalproex", 30),  # 10 days before day 0
            ("1", to_date(-50), "ZOLOFT50MG", 30),
            ("1", to_date(0), "Keppra XR", 90),
            ("1", to_date(0), "warfarin", 30),
        ],
        diagnoses=[
            ("1", to_date(-366), "410.01"),
            ("1", to_date(-365), "250.00", "", "", "Neurology"),
            ("1", to_date(-200), "e11.22"),  # outweighs plain diabetes
            (
                "1",
                to_date(-200),
                "V42.0",
            ),  # an ICD-10 traffic accident by now, not a kidney transplant
            ("1", to_date(-300), "V42.7"),  # still ICD-9: a liver transplant
            ("1", to_date(-300), "93.0"),  # 093.0, as a spreadsheet saves it
            ("1", to_date(-31), "R56.9", "", "ER"),
            ("1", to_date(-30), "G40.209", "ICD-10-CM", "office"),
            ("1", to_date(0), "I50.9", "", "inpatient", "Cardiology"),
        ],
        procedures=[
            ("1", to_date(-60), "95816"),
            ("1", to_date(-60), "95816"),
            ("1", to_date(-40), "95816.0"),
        ],
    )
    built = build_models(**study)
    held = pytest.approx((15 + 60 + 10) / 365)
    assert fetch_covariates(built) == {
        "age": 45,
        "sex_female": 1,
        "change_type_switch": 1,
        "state_ma": 1,
        "zip_0": 1,
        "payer_blue_cross": 1,
        "specialty_neurology": 1,
        "index_year_2016": 1,
        **dict.fromkeys(["used_valproate", "used_comparator_class", "used_any_study_drug"], 1),
        "possession_valproate": held,
        "possession_comparator_class": held,
        "possession_any_study_drug": held,
        "study_drug_count": 1,
        "treatment_changes": 1,
        "charlson_diabetes_without_complications": 1,
        "charlson_diabetes_with_complications": 1,
        "charlson_mild_liver_disease": 1,
        "charlson_peripheral_vascular_disease": 1,
        "charlson_index": 4,
        **dict.fromkeys(["focal_epilepsy", "focal_epilepsy_recent", "convulsions", "eeg"], 1),
        "seizure_proxy": 1,
        "seizure_proxy_days": 1,
        "epilepsy_visit_days": 2,
        "epilepsy_visit_days_recent": 1,
        "procedure_95816": 2,
        "took_ssri_antidepressant": 1,
        "monthly_fill_days": pytest.approx(4 / 12),
        "monthly_diagnosis_days": pytest.approx(5 / 12),
        "monthly_procedure_days": pytest.approx(2 / 12),
    }
    labels = dict(
        fetch_rows(built, "select variable, label from int_cohort__covariate_definitions")
    )
    assert labels.keys() == fetch_covariates(built).keys()
    assert labels["seizure_proxy"] == "Had a seizure proxy in the previous year"
    assert labels["payer_blue_cross"] == "Payer is Blue Cross"


def test_drugs_resolve_by_name_code_and_map(tmp_path):
    drugs = {
        "LEVETIRACETAM 500MG TAB": "levetiracetam",
        " keppra-xr": "levetiracetam",
        "114477": "levetiracetam",
        "0074-6214-13": "valproate",
        "74621413": "valproate",
        "74621413.0": "valproate",
        "50474-594-40": "levetiracetam",
        "valproic": None,  # half of a name
        "levetiracetm": None,
        "Keppra / placebo kit": None,
        "99999999999": None,
    }
    fills = [(str(n), to_date(0), drug, 30) for n, drug in enumerate(drugs)]
    study = write_study(
        tmp_path, {"ignore_names": "placebo"}, [row[0] for row in fills], prescriptions=fills
    )
    mapped = [("00074621413", "Divalproex ER"), ("50474059440.0", "KEPPRA")]
    built = build_models(**study, drug_map=write_table(tmp_path / "ndc.csv", "NDC Name", mapped))
    found = dict(fetch_rows(built, "select patient_id, index_drug from cohort"))
    assert {drug: found.get(str(n)) for n, drug in enumerate(drugs)} == drugs
    assert fetch_rows(built, "from int_claims__unmatched_drugs order by all") == [
        ("Keppra / placebo kit", "levetiracetam", True, True, 1),
        ("levetiracetm", "levetiracetam", False, False, 1),
        ("valproic", "valproate", False, True, 1),
    ]


def test_a_code_is_read_without_its_padding_and_na_is_none(tmp_path):
    design = {"variables": {"families": "all_drugs all_procedures"}}
    fills = [("1", to_date(0), " 114477 ", 30), ("1", to_date(-1), "null", 30)]
    study = write_study(
        tmp_path, design, prescriptions=fills, procedures=[("1", to_date(-1), "NA")]
    )
    built = build_models(**study)
    assert fetch_rows(built, "select index_drug from cohort") == [("levetiracetam",)]
    assert fetch_covariates(built) == {}


def test_supply_from_long_before_is_carried_into_the_baseline(tmp_path):
    # The fills of day -700 last to day -341. With the one of day -400, supply ends on day -311.
    earlier = [(-790, 10), (-700, 180), (-699, 180), (-400, 30), (-200, 20)]
    fills = [("1", to_date(at), "divalproex", supply) for at, supply in earlier]
    design = {
        "variables": {"families": "study_drugs"},
        "index": {"days_before": 795, "washout_days": 0},
    }
    study = write_study(tmp_path, design, prescriptions=[*fills, ("1", to_date(0), "Keppra", 30)])
    found = fetch_covariates(build_models(**study))
    assert found["possession_valproate"] == pytest.approx((55 + 20) / 365)
    assert found["treatment_changes"] == 1


def test_ever_diagnoses_read_all_the_time_up_to_day_0_and_the_rest_a_year(tmp_path):
    design = {"variables": {"families": "all_diagnoses ever_diagnoses specialty"}}
    diagnoses = [
        ("1", to_date(-3000), "531.0", "", "", "Gastroenterology"),
        ("1", to_date(-1), "I10"),
        ("1", to_date(1), "K92.2"),
    ]
    assert fetch_covariates(
        build_models(**write_study(tmp_path, design, diagnoses=diagnoses))
    ).keys() == {
        "ever_diagnosis_icd9_531",
        "ever_diagnosis_icd10_i10",
        "any_diagnosis_icd10_i10",
    }


def test_the_all_families_keep_codes_that_enough_patients_have(tmp_path):
    codes = [("1", "401.1"), ("2", "4019"), ("3", "I10")]
    study = write_study(
        tmp_path,
        {"variables": {"families": "age all_diagnoses", "min_share": 0.5}},
        patients=[("1", "1950"), ("2", ""), ("3", "1950"), ("4", "1950")],
        ids="1234",
        diagnoses=[(patient, to_date(-1), code) for patient, code in codes],
    )
    built = build_models(**study)
    assert fetch_covariates(built, "2") == {"age": None, "any_diagnosis_icd9_401": 1}
    assert fetch_covariates(built, "3") == {"age": 65}


@pytest.mark.parametrize(
    ("codes", "expected"), [({}, (True, 20)), ({"codes": {"icd10": "I50"}}, (True, 40))]
)
def test_a_hospitalisation_outcome_of_any_or_one_cause(tmp_path, codes, expected):
    study = write_study(
        tmp_path,
        {"outcome": {"kind": "hospitalization", "label": "At home", **codes}},
        hospitalizations=[("1", to_date(0)), ("1", to_date(20)), ("1", to_date(40))],
        diagnoses=[
            ("1", to_date(10), "I50.9", "", "office"),
            ("1", to_date(40), "I50.9", "", "IP"),
        ],
    )
    assert fetch_rows(build_models(**study), "select is_event, days_to_event from cohort") == [
        expected
    ]


def test_a_designs_text_is_never_run(tmp_path):
    text = "O'Brien {{ 1/0 }} \"; drop table x; --"
    write_table(tmp_path / "own.csv", "variable label icd10", [(text, text, "I10")])
    design = {"name": text, "variables": {"families": "payer", "lists": [{"file": "own.csv"}]}}
    built = build_models(**write_study(tmp_path, design, diagnoses=[("1", to_date(-1), "I10")]))
    assert fetch_rows(built, "select name from int_cohort__design") == [(text,)]
    assert fetch_covariates(built) == {text: 1}


def test_a_list_may_not_take_a_built_in_name(tmp_path):
    write_table(tmp_path / "own.csv", "variable icd10", [("age", "I10")])
    design = {"variables": {"lists": [{"file": "own.csv"}]}}
    with pytest.raises(InputError, match="built-in variable name age"):
        build_models(**write_study(tmp_path, design, diagnoses=[("1", to_date(-1), "I10")]))
