"""The same simulated claims as OMOP CDM 5.4 and as Tuva's input layer.

Only the informative columns are written. Each text column is dictionary-encoded, and its
indexes become the ids of providers, places and products.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.demo.claims.plain import Tables
from evimart.demo.claims.rows import encode_text
from evimart.demo.claims.vocabulary import SPECIALTIES, STATES, ZIPS, Setting, Vocabulary

_MAX_ROWS_PER_PATIENT = 1000
_PHARMACY_VISIT = 581458
# By Setting: office, outpatient, emergency, inpatient.
_VISIT_CONCEPTS = np.array([581477, 9202, 9203, 9201])
_PLACES_OF_SERVICE = ("11", "22", "23", "21")
_NPIS = [f"99999{index:05}" for index in range(len(SPECIALTIES))]  # no real one starts with 9


@dataclass(frozen=True)
class Layout:
    convert: Callable[[Tables, int], Tables]
    """From a batch's plain tables and its first patient id."""
    build_lookups: Callable[[Vocabulary], Tables]
    """The tables that are written once."""


def _get_indexes(column: pa.ChunkedArray) -> np.ndarray:
    return column.combine_chunks().indices.to_numpy().astype(np.int64)


def _generate_row_ids(first_patient: int, *tables: pa.Table) -> list[np.ndarray]:
    """Generate ids for the rows of these tables, which no other batch uses."""
    sizes = [len(table) for table in tables]
    ids = first_patient * _MAX_ROWS_PER_PATIENT + np.arange(sum(sizes))
    return np.split(ids, np.cumsum(sizes)[:-1])


def _filter_full_coverage(plain: Tables) -> pa.Table:
    """Keep the spans with every benefit, since these layouts don't distinguish benefits."""
    spans = plain["coverage"]
    return spans.filter(pc.fill_null(pc.equal(spans["benefit"], "pharmacy"), True))


def _convert_to_omop(plain: Tables, first_patient: int) -> Tables:
    people, fills, diagnoses = plain["patients"], plain["prescriptions"], plain["diagnoses"]
    procedures, spans = plain["procedures"], _filter_full_coverage(plain)
    fill_ids, diagnosis_ids, procedure_ids, span_ids = _generate_row_ids(
        first_patient, fills, diagnoses, procedures, spans
    )
    last_day = (pc.max_element_wise(fills["days_supply"], 1).to_numpy() - 1).astype(
        "timedelta64[D]"
    )
    pharmacy_visits = {
        "visit_occurrence_id": fill_ids,
        "person_id": fills["patient_id"],
        "visit_concept_id": np.full(len(fills), _PHARMACY_VISIT),
        "visit_start_date": fills["fill_date"],
        "care_site_id": fills["pharmacy_id"].cast(pa.int64()),
    }
    medical_visits = {
        "visit_occurrence_id": diagnosis_ids,
        "person_id": diagnoses["patient_id"],
        "visit_concept_id": _VISIT_CONCEPTS[_get_indexes(diagnoses["setting"])],
        "visit_start_date": diagnoses["service_date"],
        "care_site_id": pa.nulls(len(diagnoses), pa.int64()),
    }
    columns = {
        "person": {
            "person_id": people["patient_id"],
            "gender_concept_id": np.array([8507, 8532])[_get_indexes(people["sex"])],
            "year_of_birth": pc.year(people["birth_date"]),
            "month_of_birth": pc.month(people["birth_date"]),
            "day_of_birth": pc.day(people["birth_date"]),
            "location_id": _get_indexes(people["zip"]) + 1,
        },
        "drug_exposure": {
            "drug_exposure_id": fill_ids,
            "person_id": fills["patient_id"],
            "drug_concept_id": 0 * fill_ids,
            "drug_exposure_start_date": fills["fill_date"],
            "drug_exposure_end_date": fills["fill_date"].to_numpy() + last_day,
            "days_supply": fills["days_supply"],
            "quantity": fills["quantity"],
            "provider_id": _get_indexes(fills["prescriber_specialty"]) + 1,
            "visit_occurrence_id": fill_ids,
            "drug_source_value": fills["drug"],
        },
        "condition_occurrence": {
            "condition_occurrence_id": diagnosis_ids,
            "person_id": diagnoses["patient_id"],
            "condition_concept_id": 0 * diagnosis_ids,
            "condition_start_date": diagnoses["service_date"],
            "provider_id": _get_indexes(diagnoses["provider_specialty"]) + 1,
            "visit_occurrence_id": diagnosis_ids,
            "condition_source_value": diagnoses["code"],
        },
        "procedure_occurrence": {
            "procedure_occurrence_id": procedure_ids,
            "person_id": procedures["patient_id"],
            "procedure_concept_id": 0 * procedure_ids,
            "procedure_date": procedures["service_date"],
            "procedure_source_value": procedures["code"],
        },
        "observation_period": {
            "observation_period_id": span_ids,
            "person_id": spans["patient_id"],
            "observation_period_start_date": spans["start_date"],
            "observation_period_end_date": spans["end_date"],
        },
    }
    enrolled = _join_coverage(plain)
    columns["payer_plan_period"] = {
        "payer_plan_period_id": span_ids[: len(enrolled)],
        "person_id": enrolled["patient_id"],
        "payer_plan_period_start_date": enrolled["start_date"],
        "payer_plan_period_end_date": enrolled["end_date"],
        "payer_source_value": enrolled["payer"],
    }
    visits = pa.concat_tables([pa.table(pharmacy_visits), pa.table(medical_visits)])
    return {name: pa.table(table) for name, table in columns.items()} | {"visit_occurrence": visits}


def _build_omop_lookups(_: Vocabulary) -> Tables:
    states = list(STATES) * (len(ZIPS) // len(STATES))
    providers = np.arange(len(SPECIALTIES)) + 1
    return {
        "location": pa.table(
            {"location_id": np.arange(len(ZIPS)) + 1, "state": states, "zip": ZIPS}
        ),
        "provider": pa.table({"provider_id": providers, "specialty_source_value": SPECIALTIES}),
    }


def _join_coverage(plain: Tables) -> pa.Table:
    """Join each span of coverage to its patient's columns."""
    spans, people = _filter_full_coverage(plain), plain["patients"]
    person = pc.index_in(spans["patient_id"], people["patient_id"])
    spans, people = spans.filter(pc.is_valid(person)), people.take(person.drop_null())
    return people.append_column("start_date", spans["start_date"]).append_column(
        "end_date", spans["end_date"]
    )


def _convert_to_tuva(plain: Tables, first_patient: int) -> Tables:
    fills, diagnoses, procedures = plain["prescriptions"], plain["diagnoses"], plain["procedures"]
    fill_ids, diagnosis_ids, procedure_ids = _generate_row_ids(
        first_patient, fills, diagnoses, procedures
    )
    enrolled, setting = _join_coverage(plain), _get_indexes(diagnoses["setting"])
    products = _generate_ndcs(fills["drug"].chunk(0).dictionary)
    eligibility = {
        "person_id": enrolled["patient_id"],
        "gender": encode_text(_get_indexes(enrolled["sex"]), ["male", "female"]),
        "birth_date": enrolled["birth_date"],
        "enrollment_start_date": enrolled["start_date"],
        "enrollment_end_date": enrolled["end_date"],
        "payer_type": enrolled["payer"],
        "state": enrolled["state"],
        "zip_code": enrolled["zip"],
    }
    pharmacy = {
        "claim_id": fill_ids,
        "person_id": fills["patient_id"],
        "prescribing_provider_npi": encode_text(_get_indexes(fills["prescriber_specialty"]), _NPIS),
        "dispensing_provider_npi": fills["pharmacy_id"],
        "dispensing_date": fills["fill_date"],
        "ndc_code": encode_text(_get_indexes(fills["drug"]), products),
        "quantity": fills["quantity"],
        "days_supply": fills["days_supply"],
    }
    visits = {
        "claim_id": diagnosis_ids,
        "claim_type": encode_text(setting != Setting.OFFICE, ["professional", "institutional"]),
        "person_id": diagnoses["patient_id"],
        "claim_start_date": diagnoses["service_date"],
        "place_of_service_code": encode_text(setting, _PLACES_OF_SERVICE),
        "bill_type_code": encode_text(np.array([-1, 0, 0, 1])[setting], ["131", "111"]),
        "rendering_npi": encode_text(_get_indexes(diagnoses["provider_specialty"]), _NPIS),
        "diagnosis_code_type": encode_text(
            _get_indexes(diagnoses["code_system"]), ["icd-9-cm", "icd-10-cm"]
        ),
        "diagnosis_code_1": diagnoses["code"],
    }
    services = {
        "claim_id": procedure_ids,
        "person_id": procedures["patient_id"],
        "claim_start_date": procedures["service_date"],
        "hcpcs_code": procedures["code"],
    }
    medical = pa.concat_tables([pa.table(visits), pa.table(services)], promote_options="default")
    return {
        "eligibility": pa.table(eligibility),
        "pharmacy_claim": pa.table(pharmacy),
        "medical_claim": medical,
    }


def _build_tuva_lookups(vocabulary: Vocabulary) -> Tables:
    return {
        "drug_map": pa.table(
            {"code": _generate_ndcs(vocabulary.drug_names), "drug": vocabulary.drug_names}
        ),
        "specialty_map": pa.table({"npi": _NPIS, "specialty": SPECIALTIES}),
    }


def _generate_ndcs(names: Sequence[str]) -> list[str]:
    """Generate fictitious drug codes, with the leading zeros that real ones have."""
    return [f"00000{index:04}01" for index in range(len(names))]


LAYOUTS = {
    "plain": Layout(lambda tables, _: tables, lambda _: {}),
    "omop": Layout(_convert_to_omop, _build_omop_lookups),
    "tuva": Layout(_convert_to_tuva, _build_tuva_lookups),
}
