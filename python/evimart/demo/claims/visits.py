"""Medical claims: the codes that record each true cause, and irrelevant ones."""

import numpy as np

from evimart.demo.claims.patients import Patients
from evimart.demo.claims.planted import Role
from evimart.demo.claims.rows import (
    Rows,
    build_rows,
    concatenate_rows,
    filter_and_duplicate,
    repeat_indexes,
    take_rows,
)
from evimart.demo.claims.vocabulary import Setting, Specialty, Vocabulary


def draw_visits(
    rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary
) -> tuple[Rows, Rows, Rows]:
    """Draw diagnoses (condition, setting, specialty), procedures (code) and stays (nights)."""
    seizures = _draw_seizures(rng, patients, vocabulary)
    reviews = _draw_epilepsy_visits(rng, patients, vocabulary)
    others = _draw_other_visits(rng, patients, vocabulary)
    visits = concatenate_rows(
        [seizures, reviews, others, *_draw_confounder_visits(rng, patients, vocabulary)]
    )

    admitted = take_rows(visits, visits["setting"] == Setting.INPATIENT)
    stays = build_rows(
        admitted["patient"], day=admitted["day"], nights=rng.poisson(3, len(admitted["patient"]))
    )
    tested = concatenate_rows(
        [seizures, take_rows(reviews, rng.random(len(reviews["patient"])) < 0.45)]
    )
    seen = take_rows(others, rng.random(len(others["patient"])) < 0.25)
    procedures = [
        build_rows(
            tested["patient"],
            day=tested["day"],
            code=vocabulary.draw_epilepsy_procedures(rng, len(tested["patient"])),
        ),
        build_rows(
            seen["patient"],
            day=seen["day"],
            code=vocabulary.draw_routine_procedures(rng, len(seen["patient"])),
        ),
    ]
    return (
        filter_and_duplicate(rng, patients, visits),
        filter_and_duplicate(rng, patients, concatenate_rows(procedures)),
        filter_and_duplicate(rng, patients, stays),
    )


def _draw_seizures(rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary) -> Rows:
    """Draw emergencies. One before a failure leaks it to any covariate that reads past day -1."""
    size = len(patients)
    occasions = [
        (patients.facts["seizure_last_month"], -rng.integers(1, 31, size)),
        (
            patients.facts["seizure_last_month"] & (rng.random(size) < 0.3),
            -rng.integers(1, 31, size),
        ),
        (patients.facts["seizure_earlier"], -rng.integers(31, 360, size)),
        (~patients.success & (rng.random(size) < 0.6), patients.failure_day - 2),
    ]
    patient = np.concatenate([np.flatnonzero(has) for has, _ in occasions])
    facts = take_rows(patients.facts, patient)
    condition = np.where(
        facts["epilepsy_code"] & (rng.random(len(patient)) < 0.3),
        vocabulary.draw_epilepsy_codes(rng, facts["focal"], facts["intractable"], status=True),
        vocabulary.draw_conditions("convulsion", rng, len(patient)),
    )
    return build_rows(
        patient,
        day=np.concatenate([day[has] for has, day in occasions]),
        condition=condition,
        setting=np.where(rng.random(len(patient)) < 0.25, Setting.INPATIENT, Setting.EMERGENCY),
        specialty=Specialty.EMERGENCY_MEDICINE,
    )


def _draw_epilepsy_visits(
    rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary
) -> Rows:
    """Draw office visits with each patient's code: in the year before, on day 0, and others."""
    size, facts = len(patients), patients.facts
    kind = np.where(
        facts["epilepsy_code"],
        vocabulary.draw_epilepsy_codes(rng, facts["focal"], facts["intractable"], status=False),
        vocabulary.draw_conditions("convulsion", rng, size),
    )
    once = np.flatnonzero(~patients.has_role(Role.NO_EPILEPSY))
    is_followed = ~patients.has_role(Role.NO_EPILEPSY, Role.ONE_SEIZURE_CODE)
    followed, more = (
        np.flatnonzero(is_followed),
        repeat_indexes(is_followed * rng.poisson(3.5, size)),
    )
    patient = np.concatenate([once, followed, more])
    days = [0 * once, -rng.integers(1, 360, len(followed)), patients.draw_day(rng, more)]
    return build_rows(
        patient,
        day=np.concatenate(days),
        condition=kind[patient],
        setting=Setting.OFFICE,
        specialty=np.where(facts["neurologist"], Specialty.NEUROLOGY, Specialty.FAMILY_PRACTICE)[
            patient
        ],
    )


def _draw_confounder_visits(
    rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary
) -> list[Rows]:
    parts = []
    for name in ("depression", "migraine", "back_pain"):
        patient = repeat_indexes(patients.facts[name] * rng.integers(1, 4, len(patients)))
        parts.append(
            build_rows(
                patient,
                day=-rng.integers(1, 360, len(patient)),
                condition=vocabulary.draw_conditions(name, rng, len(patient)),
                setting=Setting.OFFICE,
                specialty=Specialty.FAMILY_PRACTICE,
            )
        )
    return parts


def _draw_other_visits(
    rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary
) -> Rows:
    """Draw visits for other conditions: one in the baseline year, and perhaps others."""
    owner = repeat_indexes(patients.facts["other_conditions"])
    condition = vocabulary.draw_conditions("other", rng, len(owner))
    specialty = rng.choice(
        [
            kind
            for kind in Specialty
            if kind not in (Specialty.NEUROLOGY, Specialty.EMERGENCY_MEDICINE)
        ],
        len(owner),
    )
    again = repeat_indexes(rng.poisson(2, len(owner)))
    case = np.concatenate([np.arange(len(owner)), again])
    days = [-rng.integers(1, 360, len(owner)), patients.draw_day(rng, owner[again])]
    setting = rng.choice(
        [Setting.OFFICE, Setting.OUTPATIENT, Setting.EMERGENCY, Setting.INPATIENT],
        len(case),
        p=[0.85, 0.12, 0.02, 0.01],
    )
    return build_rows(
        owner[case],
        day=np.concatenate(days),
        condition=condition[case],
        setting=setting,
        specialty=specialty[case],
    )
