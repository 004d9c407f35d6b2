"""The simulation's true parameters: cohort membership, treatment and outcome."""

from collections.abc import Mapping
from enum import IntEnum, auto

import numpy as np


class Role(IntEnum):
    """Why a patient is, or is not, in the cohort."""

    COHORT = 0
    NO_EPILEPSY = auto()
    NOT_ENROLLED = auto()
    ONE_SEIZURE_CODE = auto()
    NO_STUDY_DRUG = auto()
    UNSTABLE_PHARMACY = auto()
    ONLY_GABAPENTIN = auto()
    CHILD = auto()
    TWO_DRUGS_AT_ONCE = auto()
    SHORT_HISTORY = auto()
    SHORT_FOLLOW_UP = auto()
    COVERAGE_GAP = auto()
    PHARMACY_GAP = auto()
    LATE_PHARMACY_BENEFIT = auto()
    STOPS_EARLY = auto()
    CHANGES_EARLY = auto()
    EARLIER_FILL = auto()
    PAIN_PRESCRIBER = auto()


# The share of patients with epilepsy or a seizure who meet every criterion.
COHORT_SHARE = 0.85

# Log odds. Age is in units of 15 years from 48; every other fact is described in docs/demo.md.
TREATMENT = {
    "constant": -0.9,
    "seizure_last_month": 0.9,
    "seizure_earlier": 0.55,
    "add_on": 0.6,
    "switch": 0.4,
    "intractable": 0.7,
    "focal": 0.25,
    "neurologist": 0.45,
    "depression": 0.45,
    "migraine": 0.55,
    "female": 0.25,
    "medicaid": -0.25,
    "age": -0.2,
    "year": 0.1,
}
SUCCESS_ON_OLDER = {
    "constant": 1.95,
    "seizure_last_month": -1.6,
    "seizure_earlier": -0.6,
    "add_on": -0.8,
    "switch": -1.6,
    "intractable": -0.8,
    "focal": -0.25,
    "neurologist": -0.3,
    "depression": -0.45,
    "migraine": -0.45,
    "back_pain": 0.1,
    "female": -0.1,
    "medicaid": -0.2,
    "age": 0.05,
    "other_conditions": -0.04,
}
EFFECT_OF_NEWER = {
    "constant": 0.15,
    "seizure_last_month": 1.4,
    "switch": 1.0,
    "age": -0.5,
    "back_pain": -1.2,
}


def compute_log_odds(
    coefficients: Mapping[str, float], facts: Mapping[str, np.ndarray]
) -> np.ndarray:
    return np.sum([value * facts[name] for name, value in coefficients.items()], axis=0)
