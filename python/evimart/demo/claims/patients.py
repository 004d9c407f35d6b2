"""Drawing patients: their history, treatment and outcome."""

from dataclasses import dataclass

import numpy as np

from evimart.demo.claims import planted
from evimart.demo.claims.planted import Role

FIRST_DAY, LAST_DAY = (int(np.datetime64(day).astype(int)) for day in ("2012-01-01", "2018-12-31"))
PAYERS = ("commercial", "medicaid", "medicare", "cash")


@dataclass(frozen=True)
class Patients:
    """One array element a patient. Days count from the index date, and that from 1970."""

    number: np.ndarray
    role: np.ndarray
    index_date: np.ndarray
    first_day: np.ndarray
    last_day: np.ndarray
    birth_day: np.ndarray
    payer: np.ndarray
    facts: dict[str, np.ndarray]
    propensity: np.ndarray
    chance_on_older: np.ndarray
    chance_on_newer: np.ndarray
    treated: np.ndarray
    success: np.ndarray
    failure_day: np.ndarray

    def __len__(self) -> int:
        return len(self.number)

    def has_role(self, *roles: Role) -> np.ndarray:
        return np.isin(self.role, roles)

    def draw_day(self, rng: np.random.Generator, patient: np.ndarray) -> np.ndarray:
        """Draw a day within the data of each `patient`."""
        return rng.integers(self.first_day[patient], self.last_day[patient], endpoint=True)


def draw_patients(rng: np.random.Generator, number: np.ndarray, epilepsy_share: float) -> Patients:
    size = len(number)
    role = _draw_roles(rng, size, epilepsy_share)
    index_date = rng.integers(FIRST_DAY + 400, LAST_DAY - 400, size)
    history = np.where(role == Role.SHORT_HISTORY, 200, rng.integers(400, 640, size))
    follow_up = np.where(role == Role.SHORT_FOLLOW_UP, 250, rng.integers(400, 560, size))
    years = np.where(role == Role.CHILD, rng.uniform(5, 15, size), 19 + 72 * rng.beta(2, 3, size))
    payer = rng.choice(len(PAYERS), size, p=[0.6, 0.26, 0.08, 0.06])
    payer[(years >= 65) & (rng.random(size) < 0.85)] = PAYERS.index("medicare")

    facts = _draw_facts(rng, role, years)
    facts["medicaid"] = payer == PAYERS.index("medicaid")
    facts["year"] = index_date.astype("datetime64[D]").astype("datetime64[Y]").astype(int) - 45
    propensity = _invert_logit(planted.compute_log_odds(planted.TREATMENT, facts))
    on_older = planted.compute_log_odds(planted.SUCCESS_ON_OLDER, facts)
    on_newer = on_older + planted.compute_log_odds(planted.EFFECT_OF_NEWER, facts)
    treated = rng.random(size) < propensity
    # A later change of drug could give an excluded patient a valid index date, so they have none.
    success = (rng.random(size) < _invert_logit(np.where(treated, on_newer, on_older))) | (role > 0)
    return Patients(
        number=number,
        role=role,
        index_date=index_date,
        first_day=np.maximum(-history, FIRST_DAY - index_date),
        last_day=np.minimum(follow_up, LAST_DAY - index_date),
        birth_day=-(years * 365.25).astype(int),
        payer=payer,
        facts=facts,
        propensity=propensity,
        chance_on_older=_invert_logit(on_older),
        chance_on_newer=_invert_logit(on_newer),
        treated=treated,
        success=success,
        failure_day=31 + (335 * rng.beta(1, 1.6, size)).astype(int),
    )


def _draw_roles(rng: np.random.Generator, size: int, epilepsy_share: float) -> np.ndarray:
    shares = np.full(len(Role), epilepsy_share * (1 - planted.COHORT_SHARE) / (len(Role) - 2))
    shares[Role.COHORT] = epilepsy_share * planted.COHORT_SHARE
    shares[Role.NO_EPILEPSY] = 1 - epilepsy_share
    return rng.choice(len(Role), size, p=shares)


def _draw_facts(
    rng: np.random.Generator, role: np.ndarray, years: np.ndarray
) -> dict[str, np.ndarray]:
    """Draw the causes of treatment and outcome. Each is recorded in the baseline year."""

    def draw_flags(share: float | np.ndarray) -> np.ndarray:
        return rng.random(len(role)) < share

    age = (years - 48) / 15
    has_epilepsy = ~np.isin(role, [Role.NO_EPILEPSY, Role.ONE_SEIZURE_CODE])
    is_typed = has_epilepsy & draw_flags(0.92)
    intractable = is_typed & draw_flags(0.25)
    is_on_drug = (role == Role.COHORT) & draw_flags(0.58 + 0.2 * intractable)
    switch = is_on_drug & draw_flags(0.5)
    female = draw_flags(0.54)
    return {
        "constant": np.ones(len(role)),
        "age": age,
        "female": female,
        "epilepsy_code": is_typed,
        "intractable": intractable,
        "focal": is_typed & draw_flags(0.42),
        "switch": switch,
        "add_on": is_on_drug & ~switch,
        "seizure_last_month": has_epilepsy & draw_flags(0.17 + 0.08 * intractable),
        "seizure_earlier": has_epilepsy & draw_flags(0.22 + 0.16 * intractable),
        "neurologist": has_epilepsy & draw_flags(0.5 + 0.25 * intractable),
        "depression": draw_flags(0.17 + 0.08 * female),
        "migraine": draw_flags(0.08 + 0.1 * female),
        "back_pain": draw_flags(0.24 + 0.03 * age),
        "other_conditions": rng.poisson(rng.gamma(3, 2.4 * np.exp(0.25 * age))),
    }


def _invert_logit(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
