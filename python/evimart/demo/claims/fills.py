"""Pharmacy claims that follow from each patient's role and outcome."""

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
from evimart.demo.claims.vocabulary import (
    ARM,
    GABAPENTIN,
    GABAPENTINOIDS,
    POPULARITY,
    SPELLINGS,
    Specialty,
    Vocabulary,
)

MONTH = 30


def draw_drugs(rng: np.random.Generator, patients: Patients) -> Rows:
    """Draw four study drugs a patient: an earlier, the prior, the index and the next one."""
    size = len(patients)
    keys = np.log(POPULARITY) + rng.gumbel(size=(size, len(POPULARITY)))
    keys[np.ix_(~patients.has_role(Role.COHORT), np.array(GABAPENTINOIDS))] = -np.inf
    drugs = {}
    for name in ("earlier", "prior", "index", "next"):
        is_allowed = patients.treated[:, None] == ARM if name == "index" else True
        drugs[name] = np.where(is_allowed, keys, -np.inf).argmax(axis=1)
        keys[np.arange(size), drugs[name]] = -np.inf
    drugs["index"][patients.has_role(Role.ONLY_GABAPENTIN)] = GABAPENTIN
    return drugs


def draw_fills(
    rng: np.random.Generator, patients: Patients, drugs: Rows, vocabulary: Vocabulary
) -> Rows:
    """Draw rows of patient, day, drug, spelling, supply (0 if not recorded) and specialty."""
    courses = concatenate_rows(
        [
            *_draw_study_courses(rng, patients, drugs),
            *_draw_exclusion_courses(rng, patients, drugs),
            *_draw_other_courses(rng, patients, vocabulary),
        ]
    )
    fills = _draw_refills(rng, patients, courses)
    billed, reversals = _draw_reversals(rng, patients)
    # A reversed fill that was repeated would be one that was billed again.
    unique_rows = range(len(fills["patient"]), len(fills["patient"]) + len(billed["patient"]))
    return filter_and_duplicate(
        rng, patients, concatenate_rows([fills, billed, reversals]), unique_rows
    )


def _build_course(
    is_user: np.ndarray,
    drug: np.ndarray | int,
    start: np.ndarray | int,
    until: np.ndarray | int,
    supply: np.ndarray | int = MONTH,
    max_delay: int = 9,
) -> Rows:
    """Build fills due every `supply` days from `start` to `until`, where `is_user`."""
    all_patients = np.arange(len(is_user))
    count = (until - start) // supply + 1
    course = build_rows(
        all_patients, drug=drug, start=start, count=count, supply=supply, max_delay=max_delay
    )
    return take_rows(course, is_user & (count > 0))


def _draw_study_courses(rng: np.random.Generator, patients: Patients, drugs: Rows) -> list[Rows]:
    size, facts = len(patients), patients.facts
    end, failure, uniform = patients.last_day, patients.failure_day, rng.random(size)
    fails, in_cohort = ~patients.success, patients.has_role(Role.COHORT)
    # Three ways to fail, and two to succeed without simply carrying on.
    switches = fails & (uniform < 0.45)
    drops_prior = fails & facts["add_on"] & (uniform > 0.7)
    is_alone = in_cohort & patients.success & ~facts["add_on"]
    withdraws, pauses = is_alone & (uniform < 0.1), is_alone & (uniform > 0.88)
    stop = rng.integers(230, 330, size)
    pause = MONTH * rng.integers(2, 7, size)
    index_until = np.select(
        [switches, withdraws, pauses, patients.has_role(Role.STOPS_EARLY)],
        [failure - 1, stop, pause, 2 * MONTH],
        end,
    )
    takes_index = ~patients.has_role(Role.NO_EPILEPSY, Role.NO_STUDY_DRUG)

    # Earlier drugs start within the first year of data, so that they give no valid index date.
    begin = patients.first_day + rng.integers(5, 200, size)
    supply = np.where(drops_prior | (rng.random(size) < 0.8), MONTH, 90)
    last_fill = np.where(drops_prior, failure - MONTH, -rng.integers(3, 25, size))
    start = last_fill - (last_fill - begin) // supply * supply
    has_prior = facts["add_on"] | facts["switch"]
    had_earlier = has_prior & (rng.random(size) < 0.3)
    return [
        _build_course(takes_index, drugs["index"], 0, index_until),
        _build_course(pauses, drugs["index"], pause + MONTH + rng.integers(45, 80, size), end),
        _build_course(fails & ~drops_prior, drugs["next"], failure, end),
        _build_course(facts["switch"], drugs["prior"], start, last_fill, supply),
        _build_course(facts["add_on"] & ~drops_prior, drugs["prior"], start, end, supply),
        # No refill is late, so the first uncovered day is exactly the day of failure.
        _build_course(drops_prior, drugs["prior"], start, last_fill, max_delay=0),
        _build_course(
            had_earlier, drugs["earlier"], patients.first_day, -rng.integers(100, 350, size)
        ),
    ]


def _draw_exclusion_courses(
    rng: np.random.Generator, patients: Patients, drugs: Rows
) -> list[Rows]:
    """Draw the fills that exclude some patients from the cohort."""
    end, changes_early = patients.last_day, patients.has_role(Role.CHANGES_EARLY)
    treats_pain = patients.has_role(Role.NO_EPILEPSY) & (rng.random(len(patients)) < 0.05)
    return [
        _build_course(patients.has_role(Role.TWO_DRUGS_AT_ONCE), drugs["next"], 0, end),
        # Two at once, since one alone would be a candidate itself.
        _build_course(changes_early, drugs["next"], 20, end),
        _build_course(changes_early, drugs["prior"], 20, end),
        _build_course(patients.has_role(Role.EARLIER_FILL), drugs["index"], -330, -330),
        _build_course(patients.has_role(Role.EARLIER_FILL), drugs["prior"], -330, -330),
        _build_course(treats_pain, GABAPENTIN, 0, end),
    ]


def _draw_other_courses(
    rng: np.random.Generator, patients: Patients, vocabulary: Vocabulary
) -> list[Rows]:
    """Draw one chronic drug a patient, which gives regular claims, and some short courses."""
    size = len(patients)
    supply = np.where(patients.has_role(Role.NO_EPILEPSY), 90, MONTH)
    chronic_drug = vocabulary.draw_other_drugs(rng, size)
    patient = repeat_indexes(rng.poisson(0.5 + 0.3 * patients.facts["other_conditions"]))
    return [
        _build_course(
            np.ones(size, bool), chronic_drug, patients.first_day, patients.last_day, supply
        ),
        build_rows(
            patient,
            drug=vocabulary.draw_other_drugs(rng, len(patient)),
            start=patients.draw_day(rng, patient),
            count=rng.geometric(0.4, len(patient)),
            supply=MONTH,
            max_delay=9,
        ),
    ]


def _draw_refills(rng: np.random.Generator, patients: Patients, courses: Rows) -> Rows:
    """Draw each course's fills. Those between the first and the last are early or late."""
    count, size = courses["count"], len(courses["patient"])
    courses = courses | {
        "spelling": rng.integers(0, SPELLINGS, size),
        "specialty": _draw_prescribers(rng, patients, courses),
    }
    course = repeat_indexes(count)
    fills = take_rows(courses, course)
    sequence = np.arange(len(course)) - (np.cumsum(count) - count)[course]
    shift = np.minimum(rng.integers(-6, 9, len(course)), fills["max_delay"])
    shift[(sequence == 0) | (sequence == fills["count"] - 1)] = 0
    is_respelled = rng.random(len(course)) < 0.1  # another dose, or the brand for the generic
    lacks_supply = (fills["supply"] == MONTH) & (rng.random(len(course)) < 0.004)
    return build_rows(
        fills["patient"],
        day=fills["start"] + sequence * fills["supply"] + shift,
        drug=fills["drug"],
        spelling=(fills["spelling"] + is_respelled) % SPELLINGS,
        supply=fills["supply"] * ~lacks_supply,
        specialty=fills["specialty"],
    )


def _draw_prescribers(rng: np.random.Generator, patients: Patients, courses: Rows) -> np.ndarray:
    patient, size = courses["patient"], len(courses["patient"])
    is_study_drug = courses["drug"] < len(POPULARITY)
    is_gabapentinoid = np.isin(courses["drug"], GABAPENTINOIDS)
    return np.select(
        [
            is_study_drug & patients.has_role(Role.PAIN_PRESCRIBER)[patient],
            is_study_drug & patients.facts["neurologist"][patient] & ~is_gabapentinoid,
            is_gabapentinoid & patients.has_role(Role.COHORT)[patient],
        ],
        [
            rng.choice([Specialty.PAIN_MANAGEMENT, Specialty.GENERAL_SURGERY], size),
            Specialty.NEUROLOGY,
            Specialty.NEUROLOGY,
        ],
        rng.choice([Specialty.FAMILY_PRACTICE, Specialty.INTERNAL_MEDICINE], size),
    )


def _draw_reversals(rng: np.random.Generator, patients: Patients) -> list[Rows]:
    """Draw reversed fills of study drugs, which would change a regimen if they counted."""
    patient = np.flatnonzero(
        rng.random(len(patients)) < 0.15 * ~patients.has_role(Role.NO_EPILEPSY)
    )
    billed = build_rows(
        patient,
        day=patients.draw_day(rng, patient),
        drug=rng.integers(0, len(POPULARITY), len(patient)),
        spelling=0,
        supply=15,
        specialty=Specialty.FAMILY_PRACTICE,
    )
    return [billed, billed | {"supply": -billed["supply"]}]
