"""OMOP tables, against the conventions of the CDM."""

import json

import pytest

from evimart.errors import InputError
from tests.claims.direct import build_models
from tests.claims.handmade import (
    ADMISSION,
    CONCEPTS,
    CONDITIONS,
    STROKE,
    fetch_covariates,
    fetch_outcomes,
    fetch_rows,
    to_date,
    write_omop,
    write_table,
)

ANCESTRY = "ancestor_concept_id descendant_concept_id"
VISITS = "person_id visit_occurrence_id visit_concept_id visit_start_date visit_end_date"


def write_concept_set(path, *items):
    keys = ("includeDescendants", "isExcluded", "includeMapped")
    entries = [
        {"concept": {"CONCEPT_ID": id_}, **dict(zip(keys, flags, strict=False))}
        for id_, *flags in items
    ]
    path.write_text(json.dumps({"items": entries}))
    return path.name


def test_a_source_value_that_only_resembles_icd_does_not_override_the_concept(tmp_path):
    conditions = [
        (1, 10, to_date(5), "G66..", 0),  # a Read code for a stroke
        (2, 10, to_date(5), "25001", 0),  # a local id
        (3, 11, to_date(5), "I63..", 0),  # a Read code for something else
        (4, 11, to_date(5), "43491", 0),
        (5, 12, to_date(5), "I639", 0),  # the vocabulary maps only J06.9 to this concept
        (6, 11, to_date(5), "I63.9", 0),  # nothing contradicts this one
    ]
    study = write_omop(
        tmp_path,
        {"outcome": STROKE["outcome"] | {"codes": {"icd9": "434", "icd10": "I63", "omop": 10}}},
        range(1, 7),
        condition_occurrence=(CONDITIONS, conditions),
        concept=(CONCEPTS, [(20, "A cold", "ICD10CM", "J06.9")]),
        concept_relationship=("concept_id_1 concept_id_2 relationship_id", [(20, 12, "Maps to")]),
    )
    outcomes = fetch_outcomes(build_models(**study))
    assert {patient for patient, (_, reason) in outcomes.items() if reason == "event"} == set("126")


def test_an_admission_is_a_primary_diagnosis_of_any_inpatient_concept(tmp_path):
    visit_concepts = {1: 9201, 2: 777, 3: 32037, 4: 9201, 5: 9201, 6: 9202}
    positions = {
        1: (32903, 0),
        2: (0, 38000199),
        3: (32902, 0),
        4: (32909, 0),
        5: (0, 38000201),
        6: (32902, 0),
    }
    study = write_omop(
        tmp_path,
        {"outcome": ADMISSION},
        range(1, 8),
        visit_occurrence=(
            VISITS,
            [(n, n, id_, to_date(10), to_date(14)) for n, id_ in visit_concepts.items()],
        ),
        condition_occurrence=(
            CONDITIONS,
            [(n, 0, to_date(14), "I50.9", 0, n, *ids) for n, ids in positions.items()],
        ),
        concept_ancestor=(ANCESTRY, [(9201, 777)]),
        death=("person_id death_date", [(7, to_date(60))]),
    )
    assert fetch_outcomes(build_models(**study)) == {
        **dict.fromkeys("123", (10, "event")),
        **dict.fromkeys("456", (800, "data_end")),
        "7": (60, "death"),
    }


def test_an_order_and_its_dispensing_are_one_supply_and_a_dose_is_one_day(tmp_path):
    exposures = [
        (1, -2, 30, 32838),
        (1, 0, 30, 32869),
        (2, 0, 30, 32838),  # an order alone is the only evidence
        (3, 0, "", 32818),
        (4, 0, "", 32869),
        (5, -60, 10, 38000177),  # too long before the dispensing to be its order
        (5, 0, 30, 38000175),
    ]
    header = """person_id drug_concept_id drug_exposure_start_date drug_exposure_end_date
        days_supply drug_type_concept_id drug_source_value"""
    rows = [(n, 0, to_date(day), to_date(day), *rest, "Keppra") for n, day, *rest in exposures]
    built = build_models(**write_omop(tmp_path, ids=range(1, 6), drug_exposure=(header, rows)))
    eras = """select patient_id, index_date, end_day from int_cohort__timeline
        join cohort using (member_index) where kind = 'era' and start_day = 0 order by all"""
    assert fetch_rows(built, eras) == [
        ("1", to_date(0), 29),
        ("2", to_date(0), 29),
        ("3", to_date(0), 0),
        ("4", to_date(0), 29),
        ("5", to_date(-60), 9),
    ]


def test_billed_codes_in_other_tables_keep_their_kind(tmp_path):
    def build_table(prefix, date_column, *codes):
        header = f"person_id {prefix}_concept_id {date_column} {prefix}_source_value"
        header += f" {prefix}_source_concept_id"
        return header, [(1, 0, to_date(-5), *code) for code in codes]

    study = write_omop(
        tmp_path,
        {"variables": {"families": "all_diagnoses all_procedures all_observations"}},
        measurement=build_table(
            "measurement", "measurement_date", ("80177", 0), ("R73.03", 0), ("2345-7", 0)
        ),
        observation=build_table(
            "observation",
            "observation_date",
            ("Z99.2", 0),
            ("G0008", 0),
            ("local", 30),
            ("266919005", 0),
        ),
        device_exposure=build_table("device", "device_exposure_start_date", ("E0601", 0)),
        procedure_occurrence=build_table("procedure", "procedure_date", ("x", 31)),
        concept=(CONCEPTS, [(30, "A", "CPT4", "99213"), (31, "B", "ICD10CM", "Z51.11")]),
    )
    assert fetch_covariates(build_models(**study)).keys() == {
        *(f"any_procedure_{code}" for code in ("80177", "g0008", "99213", "e0601")),
        *(f"any_diagnosis_icd10_{code}" for code in ("r73", "z99", "z51")),
        *(f"any_observation_{code}" for code in ("23457", "266919005")),
    }


def test_athenas_unquoted_names_are_read_and_never_share_a_label(tmp_path):
    conditions = [(1, id_, to_date(0), "") for id_ in (1, 2, 3, 4)]
    design = {"variables": {"families": "all_diagnoses"}}
    study = write_omop(tmp_path, design, condition_occurrence=(CONDITIONS, conditions))
    names = ['"Floppy infant', "Asthma", "Asthma", 'Cut of 2"']
    lines = [
        CONCEPTS.split(),
        *([str(n), name, "SNOMED", str(n)] for n, name in enumerate(names, 1)),
    ]
    (study["claims"] / "CONCEPT.csv").write_text("".join("\t".join(line) + "\n" for line in lines))
    labels = "select label from int_cohort__covariate_definitions order by variable"
    assert [label for (label,) in fetch_rows(build_models(**study), labels)] == [
        'Had the diagnosis "Floppy infant in the previous year',
        "Had the diagnosis Asthma in the previous year (any_diagnosis_concept_2)",
        "Had the diagnosis Asthma in the previous year (any_diagnosis_concept_3)",
        'Had the diagnosis Cut of 2" in the previous year',
    ]


def test_lab_values_match_by_standard_concept_and_take_its_unit(tmp_path):
    header = """person_id measurement_concept_id measurement_date value_as_number unit_concept_id
        unit_source_value measurement_source_value"""
    rows = [
        (1, 40, to_date(0), 88.4, 8749, "x", "CREA"),
        (2, 40, to_date(0), 0.02, 41, "x", "CREA"),
    ]
    lab = {"name": "creatinine", "measurement": "2160-0", "unit": "mg/dL"}
    study = write_omop(
        tmp_path,
        {"variables": {"families": [], "measurements": [lab]}},
        (1, 2, 3),
        measurement=(header, rows),
        concept=(CONCEPTS, [(40, "Creatinine", "LOINC", "2160-0"), (41, "", "UCUM", "mg/mL")]),
    )
    built = build_models(**study)
    values = [fetch_covariates(built, patient)["creatinine"] for patient in "123"]
    assert values == [pytest.approx(1, abs=1e-3), 2, None]


def test_atlas_concept_sets_define_an_arm_and_an_outcome(tmp_path):
    concepts = {1: (10, 0), 2: (11, 0), 3: (12, 0), 4: (13, 0), 5: (21, 0), 6: (0, 22), 7: (20, 0)}
    outcome_set = write_concept_set(
        tmp_path / "stroke.json", (10, True), (12, True, True), (20, False, False, True)
    )
    design = {
        "treated": {
            "label": "Class A",
            "concept_set": write_concept_set(tmp_path / "a.json", (50, True)),
        },
        "outcome": {"label": "No stroke", "codes": outcome_set},
    }
    study = write_omop(
        tmp_path,
        design,
        concepts,
        drug_exposure=(
            "person_id drug_concept_id drug_exposure_start_date",
            [(n, 51, to_date(0)) for n in concepts],
        ),
        condition_occurrence=(
            CONDITIONS,
            [(n, id_, to_date(9), "", source) for n, (id_, source) in concepts.items()],
        ),
        concept_ancestor=(ANCESTRY, [(10, 11), (10, 12), (10, 13), (12, 13), (20, 21), (50, 51)]),
        concept_relationship=("concept_id_1 concept_id_2 relationship_id", [(22, 20, "Maps to")]),
    )
    events = "select patient_id, index_drug from cohort where is_event order by 1"
    assert fetch_rows(build_models(**study), events) == [(n, "class a") for n in "1267"]
    (study["claims"] / "concept_ancestor.csv").unlink()
    with pytest.raises(InputError, match=r"No stroke: .* needs concept_ancestor"):
        build_models(**study)


def test_a_cohort_table_defines_the_arms_and_the_outcome(tmp_path):
    design = {
        "treated": {"label": "Target", "cohort": 1},
        "comparator": {"label": "Comparator", "cohort": 2},
        "outcome": {"label": "No bleed", "codes": {"cohort": 3}},
        "follow_up": {"strategy": "on_treatment", "grace_days": 0},
        "index": {"washout_days": 30},
    }
    entries = [
        (1, 1, 0, 499),
        (2, 2, 0, 99),
        (3, 2, 40, 40),
        (3, 1, 600, 600),
        (1, 3, 0, 9),
        (2, 3, -500, 5),
    ]
    rows = [(*ids, to_date(first), to_date(last)) for *ids, first, last in entries]
    header = "cohort_definition_id subject_id cohort_start_date cohort_end_date"
    study = write_omop(tmp_path, design, (1, 2, 3), cohort=(header, rows))
    built = build_models(**study)
    assert fetch_outcomes(built) == {"1": (499, "discontinuation"), "2": (40, "event")}
    assert "any_fill_keppra" not in fetch_covariates(built)  # it would reveal the arm
    write_table(study["claims"] / "cohort.csv", header, rows[:2])
    with pytest.raises(
        InputError, match="No bleed: the table cohort has no cohort_definition_id 3"
    ):
        build_models(**study)
