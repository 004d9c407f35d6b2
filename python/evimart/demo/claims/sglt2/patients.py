"""Drawing the patients of the SGLT2 study: their history, treatment and true outcomes."""

from enum import IntEnum, auto

import numpy as np
from scipy.special import expit

FIRST_DAY, LAST_DAY = (int(np.datetime64(day).astype(int)) for day in ("2016-10-01", "2022-12-31"))
HORIZON, SUPPLY_DAYS, GRACE_DAYS = 730, 30, 30
COHORT_SHARE = 0.8

HAZARD_RATIOS = {"admission": 0.6, "death": 0.8, "infection": 2.5}
"""The effect of an SGLT2 inhibitor while on treatment. It has none afterwards."""
_MEAN_DAYS = {"admission": 6_000, "death": 14_000, "infection": 9_000}

type Patients = dict[str, np.ndarray]
"""One array element a patient. Days count from `index_day`, and that from 1970."""


class Role(IntEnum):
    """Why a patient is, or is not, in the cohort."""

    COHORT = 0
    NO_STUDY_DRUG = auto()
    BOTH_ARMS_AT_ONCE = auto()
    BEFORE_PERIOD = auto()
    PREVALENT_USER = auto()
    SHORT_LOOKBACK = auto()
    LATE_PHARMACY_BENEFIT = auto()
    CHILD = auto()
    DIABETES_AFTER_INDEX = auto()
    TYPE_1_DIABETES = auto()
    DIALYSIS = auto()
    LOW_EGFR = auto()
    UNTREATED_AND_CONTROLLED = auto()
    RECENT_ADMISSION = auto()
    NO_FOLLOW_UP = auto()


def draw_patients(rng: np.random.Generator, numbers: range) -> Patients:
    size = len(numbers)
    shares = [COHORT_SHARE, *[(1 - COHORT_SHARE) / (len(Role) - 1)] * (len(Role) - 1)]
    role = rng.choice(len(Role), size, p=shares)
    index_day = rng.integers(FIRST_DAY, LAST_DAY - 90, size)
    index_day[role == Role.BEFORE_PERIOD] = FIRST_DAY - 1
    age = np.where(role == Role.CHILD, 17, rng.integers(35, 86, size))
    egfr = np.clip(rng.normal(80 - 0.5 * (age - 60), 18), 30, 130).round()
    has_heart_failure = rng.random(size) < expit(-1.8 + 0.03 * (age - 60))
    has_coronary_disease = rng.random(size) < 0.25
    years = (index_day - FIRST_DAY) / 365 - 3
    frailty = 0.025 * (age - 60) - 0.015 * (egfr - 80) + 1.2 * has_heart_failure
    propensity = expit(0.1 - 0.7 * frailty - 0.5 * has_coronary_disease + 0.15 * years)
    # Frail patients stop sooner, so discontinuation is informative.
    fill_count = rng.geometric(expit(-2.9 + 0.4 * frailty))
    switches = (rng.random(size) < 0.1) & (role == Role.COHORT)
    patients = {
        "patient_id": np.array(numbers),
        "role": role,
        "index_day": index_day,
        "age": age,
        "is_female": rng.random(size) < 0.48,
        "egfr": np.where(role == Role.LOW_EGFR, 29, egfr),
        "has_heart_failure": has_heart_failure,
        "has_coronary_disease": has_coronary_disease,
        "propensity": propensity,
        "treated": rng.random(size) < propensity,
        "fill_count": fill_count,
        "switches": switches,
        "treatment_end_day": SUPPLY_DAYS * fill_count + np.where(switches, 0, GRACE_DAYS - 1),
    }
    return patients | _draw_outcomes(rng, patients, frailty + 0.6 * has_coronary_disease)


def _draw_outcomes(rng: np.random.Generator, patients: Patients, log_risk: np.ndarray) -> Patients:
    size, treatment_days = len(log_risk), patients["treatment_end_day"]
    rates = {name: np.exp(log_risk) / days for name, days in _MEAN_DAYS.items()}
    rates["infection"] = np.where(patients["is_female"], 2, 1) / _MEAN_DAYS["infection"]
    days = {}
    for name, hazard_ratio in HAZARD_RATIOS.items():
        untreated_days = rng.exponential(1 / rates[name])
        ratio = np.where(patients["treated"], hazard_ratio, 1)
        on_treatment = untreated_days / ratio
        later = untreated_days + treatment_days * (1 - ratio)
        days[name] = np.ceil(np.where(on_treatment <= treatment_days, on_treatment, later))
    enrolled_days = np.ceil(rng.exponential(2_500, size))
    enrolled_days[patients["role"] == Role.NO_FOLLOW_UP] = 0
    end_day = np.minimum.reduce([enrolled_days, days["death"], LAST_DAY - patients["index_day"]])
    exposed_days = np.minimum(treatment_days, HORIZON)
    hazard = HORIZON * (rates["admission"] + rates["death"])
    averted = exposed_days * sum(rates[n] * (1 - HAZARD_RATIOS[n]) for n in ("admission", "death"))
    return {
        **{f"{name}_day": values.astype(np.int64) for name, values in days.items()},
        "end_day": end_day.astype(np.int64),
        "chance_on_dpp4": np.exp(-hazard),
        "chance_on_sglt2": np.exp(averted - hazard),
    }
