"""Simulated time-to-event studies whose hazards are neither constant nor proportional.

Covariates, confounding and the shapes of effects come from `curved_studies`. Time is in horizons.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from benchmarks import curved_studies

# From the time, a prognostic index, an effect modifier and the arm to the cumulative hazard.
type Hazard = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]

HAZARDS: dict[str, Hazard] = {
    # An early harm, as from surgery, and then a benefit that depends on the modifier.
    "crossing": lambda t, risk, modifier, arm: (
        0.25 * np.exp(risk - arm * (0.5 + modifier)) * t**1.5 + arm * 0.06 * -np.expm1(-20 * t)
    ),
    # No effect in the first 40% of the horizon, and a reversed one after the horizon.
    "delayed": lambda t, risk, modifier, arm: (
        0.3
        * np.exp(risk)
        * (
            np.minimum(t, 0.4)
            + (t - 0.4).clip(0, 0.6) * np.exp(-arm * (0.4 + 1.5 * modifier))
            + (t - 1).clip(0) * np.exp(arm * modifier)
        )
    ),
    "accelerated": lambda t, risk, modifier, arm: (
        -log_ndtr((1 - risk + arm * (0.3 + modifier) - np.log(t)) / 1.3)
    ),
    # Risk factors act early and the treatment acts on everyone's remaining hazard alike.
    "waning": lambda t, risk, modifier, arm: (
        (0.2 * np.exp(1.3 * risk) * -np.expm1(-4 * t) + 0.1 * t) * 0.6**arm
    ),
}
_TIMES = np.linspace(0.005, 2, 400)


def draw_censoring(rng: np.random.Generator, risk: np.ndarray) -> np.ndarray:
    """Draw censoring times: entry is staggered, and patients at high `risk` leave sooner."""
    return np.minimum(rng.uniform(0.3, 2, len(risk)), rng.exponential(3 * np.exp(-risk / 2)))


def simulate_study(family: str, seed: int, patient_count: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table with `treated`, `time`, `is_event` and covariates, and each true gain."""
    offset = 1_000 * (1 + list(HAZARDS).index(family))
    study = curved_studies.simulate_study("mixed", seed + offset, patient_count)
    rng = np.random.default_rng([seed, offset])
    risk = 0.7 * curved_studies.standardize(study.baseline).clip(-3, 3)
    modifier = 0.35 * curved_studies.standardize(study.effect).clip(-3, 3)
    hazard = HAZARDS[family]
    by_arm = [hazard(_TIMES[:, None], risk, modifier, arm) for arm in (0, 1)]
    is_event_free = np.choose(study.treated, by_arm) < rng.exponential(size=len(risk))
    event_time = np.r_[_TIMES, np.inf][is_event_free.sum(axis=0)]
    censoring = draw_censoring(rng, risk)
    table = pd.DataFrame(study.x).add_prefix("x")
    table = table.assign(
        treated=1 * study.treated,
        time=np.minimum(event_time, censoring),
        is_event=1 * (event_time <= censoring),
    )
    comparator, treated = (np.exp(-hazard(np.ones(1), risk, modifier, arm)) for arm in (0, 1))
    return table, treated - comparator
