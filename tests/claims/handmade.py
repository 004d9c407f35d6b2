"""Small extracts and designs, written out as a user's files."""

import csv
import json
from datetime import date, timedelta

DAY_0 = date(2016, 6, 1)
VARIABLES = "int_cohort__covariates join cohort using (member_index)"
HEADERS = {
    "patients": "patient_id birth_date sex state zip payer death_date",
    "prescriptions": "patient_id fill_date drug days_supply",
    "diagnoses": "patient_id service_date code code_system setting provider_specialty position",
    "procedures": "patient_id service_date code",
    "hospitalizations": "patient_id admission_date discharge_date",
    "measurements": "patient_id measurement_date code value unit",
    "costs": "patient_id service_date amount benefit",
    "coverage": "patient_id start_date end_date benefit",
}
CONDITIONS = (
    "person_id condition_concept_id condition_start_date condition_source_value "
    "condition_source_concept_id visit_occurrence_id condition_status_concept_id "
    "condition_type_concept_id"
)
CONCEPTS = "concept_id concept_name vocabulary_id concept_code"
STROKE = {"outcome": {"label": "No stroke", "codes": {"icd10": "I63"}, "horizon": 365}}
ADMISSION = {"kind": "hospitalization", "label": "At home", "codes": {"icd10": "I50"}}
DESIGN = {
    "name": "Two drugs",
    "treated": {
        "label": "New",
        "drugs": {"levetiracetam": {"names": "Keppra", "rxnorm": "114477"}},
    },
    "comparator": {"label": "Old", "drugs": {"valproate": {"names": "valproic acid, divalproex"}}},
    "index": {"days_before": 0},
    "outcome": {"kind": "regimen_change", "label": "No change", "horizon": 365},
}


def to_date(number):
    return DAY_0 + timedelta(days=number)


def write_table(path, header, rows, delimiter=",", encoding="utf-8"):
    names = header.split()
    with path.open("w", newline="", encoding=encoding) as file:
        padded = [[*row, *[""] * (len(names) - len(row))] for row in rows]
        csv.writer(file, delimiter=delimiter).writerows([names, *padded])
    return path


def write_study(directory, design=None, ids=("1",), **tables):
    """Write a study whose patients start Keppra on day 0, by default, and return its keys."""
    tables = {
        "patients": [(patient, "1970-06-02", "F") for patient in ids],
        "prescriptions": [(patient, to_date(0), "Keppra", 90) for patient in ids],
        "diagnoses": [(patient, to_date(-400), "345.90") for patient in ids],
        "coverage": [(patient, to_date(-800), to_date(800)) for patient in ids],
        **tables,
    }
    claims = directory / "extract"
    claims.mkdir()
    for name, rows in tables.items():
        if rows is not None:
            write_table(claims / f"{name}.csv", HEADERS[name], rows)
    (directory / "design.yml").write_text(json.dumps(DESIGN | (design or {})))
    return {
        "claims": claims,
        "design": str(directory / "design.yml"),
        "data_end": str(to_date(800)),
    }


def write_layout(directory, layout, design, **tables):
    """Write `tables`, each a header and rows, as an extract, and return the study's keys."""
    study = write_study(directory, design, **dict.fromkeys(HEADERS))
    for name, (header, rows) in tables.items():
        write_table(study["claims"] / f"{name}.csv", header, rows)
    return study | {"layout": layout}


def write_omop(directory, design=None, ids=(1,), **tables):
    """Write an OMOP study whose patients start Keppra on day 0, by default."""
    defaults = {
        "person": ("person_id gender_concept_id year_of_birth", [(n, 8532, 1960) for n in ids]),
        "drug_exposure": (
            "person_id drug_concept_id drug_exposure_start_date days_supply drug_source_value",
            [(n, 0, to_date(0), 90, "Keppra") for n in ids],
        ),
        "condition_occurrence": (CONDITIONS, [(n, 0, to_date(-700), "Z00") for n in ids]),
        "observation_period": (
            "person_id observation_period_start_date observation_period_end_date",
            [(n, to_date(-800), to_date(800)) for n in ids],
        ),
    }
    return write_layout(directory, "omop", design, **defaults | tables)


def fetch_outcomes(built):
    """Return the days to the primary outcome and the reason, by patient."""
    rows = fetch_rows(built, "select patient_id, days_to_event, end_reason from cohort")
    return {patient: (days, reason) for patient, days, reason in rows}


def fetch_rows(built, select):
    return built.execute(select).fetchall()


def fetch_covariates(built, patient="1"):
    select = f"select variable, value from {VARIABLES} where patient_id = ?"
    return dict(built.execute(select, [patient]).fetchall())
