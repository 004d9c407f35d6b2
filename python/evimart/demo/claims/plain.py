"""A batch of simulated patients as the tables of the `plain` layout, and the truth about them."""

import numpy as np
import pyarrow as pa

from evimart.demo.claims import planted
from evimart.demo.claims.fills import draw_drugs, draw_fills
from evimart.demo.claims.patients import PAYERS, Patients, draw_patients
from evimart.demo.claims.planted import Role
from evimart.demo.claims.rows import (
    Rows,
    build_dates,
    build_rows,
    concatenate_rows,
    encode_text,
    take_rows,
)
from evimart.demo.claims.visits import draw_visits
from evimart.demo.claims.vocabulary import (
    INGREDIENTS,
    SETTINGS,
    SPECIALTIES,
    SPELLINGS,
    STATES,
    ZIPS,
    Vocabulary,
)

Tables = dict[str, pa.Table]

ICD10_FROM = int(np.datetime64("2015-10-01").astype(int))
PATIENTS_PER_PHARMACY = 2000
YEARS = range(2012, 2019)


def simulate_batch(
    seed: int, numbers: range, epilepsy_share: float, vocabulary: Vocabulary
) -> tuple[Tables, pa.Table]:
    """Simulate the claims and the truth of the patients with these ids."""
    rng = np.random.default_rng([seed, numbers.start])
    patients = draw_patients(rng, np.array(numbers), epilepsy_share)
    ids = pa.array(patients.number)
    drugs = draw_drugs(rng, patients)
    fills = draw_fills(rng, patients, drugs, vocabulary)
    diagnoses, procedures, stays = draw_visits(rng, patients, vocabulary)
    spans = _draw_coverage(rng, patients)

    def build_table(claims: Rows, date: str, **columns: pa.Array) -> pa.Table:
        patient, day = claims["patient"], claims["day"]
        return pa.table(
            {"patient_id": ids.take(patient), date: build_dates(patients, patient, day), **columns}
        )

    tables = {
        "patients": _build_patients(rng, patients, ids),
        "prescriptions": build_table(
            fills, "fill_date", **_build_fill_columns(patients, fills, vocabulary)
        ),
        "diagnoses": build_table(
            diagnoses, "service_date", **_build_diagnosis_columns(patients, diagnoses, vocabulary)
        ),
        "procedures": build_table(
            procedures,
            "service_date",
            code=encode_text(procedures["code"], vocabulary.procedure_codes),
        ),
        "hospitalizations": build_table(
            stays,
            "admission_date",
            discharge_date=build_dates(patients, stays["patient"], stays["day"] + stays["nights"]),
        ),
        "coverage": build_table(
            spans,
            "start_date",
            end_date=build_dates(patients, spans["patient"], spans["end"]),
            benefit=encode_text(spans["benefit"], ["pharmacy", "medical", "hospital"]),
        ),
    }
    return tables, _build_truth(patients, ids, drugs["index"])


def _build_patients(rng: np.random.Generator, patients: Patients, ids: pa.Array) -> pa.Table:
    all_patients = np.arange(len(patients))
    zip_index = rng.integers(0, len(ZIPS), len(patients))
    people = {
        "patient_id": ids,
        "birth_date": build_dates(patients, all_patients, patients.birth_day),
        "sex": encode_text(patients.facts["female"], ["M", "F"]),
        "state": encode_text(zip_index % len(STATES), list(STATES)),
        "zip": encode_text(zip_index, ZIPS),
        "payer": encode_text(patients.payer, PAYERS),
    }
    return pa.table(people).filter(~patients.has_role(Role.NOT_ENROLLED))


def _build_fill_columns(
    patients: Patients, fills: Rows, vocabulary: Vocabulary
) -> dict[str, pa.Array]:
    patient = fills["patient"]
    # A stable pharmacy has enough patients to bill in every month; an unstable one lasts a year.
    stable = max(1, len(patients) // PATIENTS_PER_PHARMACY)
    year = ((patients.index_date[patient] + fills["day"]) / 365.25).astype(int) + 1970
    unstable = stable + np.clip(year - YEARS.start, 0, len(YEARS) - 1)
    pharmacy = np.where(
        patients.has_role(Role.UNSTABLE_PHARMACY)[patient], unstable, patient % stable
    )
    pharmacies = [*(10_000 + patients.number[:stable]), *YEARS]
    return {
        "drug": encode_text(fills["drug"] * SPELLINGS + fills["spelling"], vocabulary.drug_names),
        "days_supply": pa.array(fills["supply"], mask=fills["supply"] == 0),
        "quantity": pa.array(fills["supply"] * (1 + fills["spelling"] % 3)),
        "prescriber_specialty": encode_text(fills["specialty"], SPECIALTIES),
        "pharmacy_id": encode_text(pharmacy, [str(number) for number in pharmacies]),
    }


def _build_diagnosis_columns(
    patients: Patients, diagnoses: Rows, vocabulary: Vocabulary
) -> dict[str, pa.Array]:
    patient = diagnoses["patient"]
    is_icd10 = patients.index_date[patient] + diagnoses["day"] >= ICD10_FROM
    has_dot = patients.payer[patient] == PAYERS.index("commercial")
    return {
        "code": encode_text(4 * diagnoses["condition"] + 2 * is_icd10 + has_dot, vocabulary.codes),
        "code_system": encode_text(is_icd10, ["ICD-9-CM", "ICD-10-CM"]),
        "setting": encode_text(diagnoses["setting"], SETTINGS),
        "provider_specialty": encode_text(diagnoses["specialty"], SPECIALTIES),
    }


def _draw_coverage(rng: np.random.Generator, patients: Patients) -> Rows:
    """Draw two adjacent or overlapping spans a patient: for all benefits, or a row for each."""
    size, all_patients = len(patients), np.arange(len(patients))
    lacks_pharmacy = patients.has_role(Role.PHARMACY_GAP, Role.LATE_PHARMACY_BENEFIT)
    has_gap = patients.has_role(Role.COVERAGE_GAP) | lacks_pharmacy
    end = np.where(has_gap, -330, rng.integers(-100, 200, size))
    restart = end + np.where(has_gap, 200, rng.choice([1, -60], size))
    restart[patients.has_role(Role.LATE_PHARMACY_BENEFIT)] = -20
    spans = concatenate_rows(
        [
            build_rows(all_patients, day=patients.first_day, end=end, benefit=-1),
            build_rows(all_patients, day=restart, end=patients.last_day, benefit=-1),
        ]
    )
    is_itemised = ~has_gap & (rng.random(size) < 0.3) | lacks_pharmacy
    spans["benefit"][is_itemised[spans["patient"]]] = 0
    whole = build_rows(all_patients, day=patients.first_day, end=patients.last_day)
    others = [take_rows(whole | {"benefit": np.full(size, kind)}, is_itemised) for kind in (1, 2)]
    spans = concatenate_rows([spans, *others])
    return take_rows(spans, np.argsort(spans["patient"], stable=True))


def _build_truth(patients: Patients, ids: pa.Array, index_drug: np.ndarray) -> pa.Table:
    """Build one row per patient. The columns after `role` apply only to the cohort."""
    all_patients = np.arange(len(patients))
    facts = {name: values for name, values in patients.facts.items() if name != "constant"}
    return pa.table(
        {
            "patient_id": ids,
            "role": encode_text(patients.role, [role.name.lower() for role in Role]),
            "index_date": build_dates(patients, all_patients, 0 * all_patients),
            "index_drug": encode_text(index_drug, INGREDIENTS),
            "treated": patients.treated,
            "success": patients.success,
            "days_to_event": np.where(patients.success, 365, patients.failure_day),
            "propensity": patients.propensity,
            "chance_on_older": patients.chance_on_older,
            "chance_on_newer": patients.chance_on_newer,
            "log_odds_ratio": planted.compute_log_odds(planted.EFFECT_OF_NEWER, patients.facts),
            **facts,
        }
    )
