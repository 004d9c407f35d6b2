"""Tuva's input layer, against its data dictionary."""

from tests.claims.direct import build_models
from tests.claims.handmade import (
    ADMISSION,
    STROKE,
    fetch_covariates,
    fetch_outcomes,
    to_date,
    write_layout,
    write_table,
)

ELIGIBILITY = (
    "person_id sex birth_date enrollment_start_date enrollment_end_date death_date death_flag"
)


def write_tuva(directory, design, lines, ids=None, deaths=()):
    """Write patients who start Keppra on day 0. Each of `lines` maps columns to values."""
    ids = ids or sorted({line["person_id"] for line in lines})
    columns = sorted({"diagnosis_code_1", *(column for line in lines for column in line)})
    deaths = dict(deaths)
    return write_layout(
        directory,
        "tuva",
        design,
        eligibility=(
            ELIGIBILITY,
            [(n, "female", "1960", to_date(-800), to_date(300), *deaths.get(n, ())) for n in ids],
        ),
        pharmacy_claim=(
            "person_id dispensing_date ndc_code days_supply",
            [(n, to_date(0), "114477", 30) for n in ids],
        ),
        medical_claim=(
            " ".join(columns),
            [[line.get(column, "") for column in columns] for line in lines],
        ),
    )


def build_line(patient, day, code="I509", **columns):
    return {
        "person_id": patient,
        "claim_start_date": to_date(day),
        "diagnosis_code_1": code,
        **columns,
    }


def test_an_admission_is_the_principal_diagnosis_of_a_new_stay(tmp_path):
    stay = {"bill_type_code": "111", "discharge_date": to_date(25)}
    lines = [
        build_line("part a", 20, **stay),
        build_line("part b", 20, bill_type_code="0121"),
        build_line("drg", 20, claim_type="institutional", ms_drg_code="291"),
        build_line("interim bill", 23, **stay, admission_date=to_date(20)),
        build_line("secondary", 20, "S72001A", **stay, diagnosis_code_7="I509"),
        build_line("consultation", 20, "S72001A", **stay),
        build_line("consultation", 22, place_of_service_code="21", claim_type="professional"),
        build_line("transfer", -2, **stay),
        build_line("transfer", 26, bill_type_code="111"),
        build_line("nursing home", 20, bill_type_code="211", ms_drg_code="000"),
    ]
    outcomes = fetch_outcomes(build_models(**write_tuva(tmp_path, {"outcome": ADMISSION}, lines)))
    assert len(outcomes) == 8
    assert {patient: days for patient, (days, reason) in outcomes.items() if reason == "event"} == (
        dict.fromkeys(["part a", "part b", "drg", "interim bill"], 20)
    )


def test_a_claims_header_gives_its_diagnoses_one_day_and_one_setting(tmp_path):
    header = "variable measure icd10 procedures setting"
    variables = [
        ("days", "days", "R56"),
        ("emergency", "any", "R56", "", "emergency"),
        ("outpatient", "any", "R56", "", "outpatient"),
        ("eeg", "days", "", "95816"),
        ("implant", "any", "", "00HE*"),
    ]
    write_table(tmp_path / "own.csv", header, variables)
    claim = {"claim_id": "a", "bill_type_code": "131"}
    lines = [
        build_line("lines", -9, "R569", **claim, revenue_center_code="0450"),
        build_line(
            "lines", -9, "R569", **claim, claim_line_start_date=to_date(-8), hcpcs_code="95816"
        ),
        build_line("hcpcs", -9, "R569", hcpcs_code="99283"),
        build_line("urgent care", -9, "R569", revenue_center_code="0456"),
        build_line("before", -2, "", procedure_code_3="00HE0MZ"),
        build_line("after", -2, "", procedure_code_3="00HE0MZ", procedure_date_3=to_date(1)),
    ]
    design = {"variables": {"families": [], "lists": [{"file": "own.csv"}]}}
    built = build_models(**write_tuva(tmp_path, design, lines))
    assert {patient: fetch_covariates(built, patient) for patient in fetch_outcomes(built)} == {
        "lines": {"days": 1, "emergency": 1, "eeg": 1},
        "hcpcs": {"days": 1, "emergency": 1},
        "urgent care": {"days": 1, "outpatient": 1},
        "before": {"implant": 1},
        "after": {},
    }


def test_a_death_has_its_date_or_else_the_end_of_coverage(tmp_path):
    deaths = {"dated": (to_date(100), 1), "flagged": ("", 1), "alive": ("", 0)}
    study = write_tuva(tmp_path, STROKE, [build_line("alive", 5)], list(deaths), deaths)
    assert fetch_outcomes(build_models(**study)) == {
        "dated": (100, "death"),
        "flagged": (300, "death"),
        "alive": (300, "coverage_end"),
    }
