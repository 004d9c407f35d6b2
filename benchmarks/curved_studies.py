"""Simulated observational studies with a numeric outcome and known, non-linear effects.

Most families draw their formulas afresh for each seed, so no one shape is favoured. The last
three follow set-ups of Wager and Athey (2018) and Nie and Wager (2021).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr

TermSampler = Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SimulatedStudy:
    x: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    effect: np.ndarray
    baseline: np.ndarray


def draw_linear(rng: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first


def draw_step(rng: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    cut = min(np.quantile(first, rng.uniform(0.15, 0.85)), first[first < first.max()].max())
    return 1.0 * ((first > cut) == (rng.random() < 0.5))


def draw_curve(rng: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    u = np.clip(first, -3, 3) - rng.uniform(-0.7, 0.7)
    curves = [u**2, np.sin(rng.uniform(1, 2.5) * u), np.tanh(2 * u), np.abs(u), np.exp(0.7 * u)]
    return curves[rng.integers(len(curves))]


def draw_product(rng: np.random.Generator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    left, right = [
        (draw_step, draw_step),
        (draw_linear, draw_linear),
        (draw_linear, draw_step),
        (draw_curve, draw_step),
    ][rng.integers(4)]
    return left(rng, first, first) * right(rng, second, second)


@dataclass(frozen=True)
class Family:
    samplers: Sequence[TermSampler] = (draw_linear, draw_step, draw_curve, draw_product)
    variables: int = 20
    modifiers: int = 4
    treated_share: float = 0.45
    is_skewed: bool = False  # log-normal noise that grows with the outcome
    is_exponential: bool = False  # the untreated outcome is exp(index), the treated one linear


RANDOM_FAMILIES = {
    "steps": Family((draw_step, draw_step, draw_step, draw_product)),
    "products": Family((draw_product, draw_product, draw_linear)),
    "curves": Family((draw_curve,), variables=10, modifiers=3),
    "mixed": Family(),
    "wide": Family(variables=80, modifiers=6),
    "dense": Family(
        (draw_linear, draw_linear, draw_linear, draw_curve), variables=30, modifiers=15
    ),
    "skewed": Family(treated_share=0.2, is_skewed=True),
    "exponential": Family((draw_linear,), variables=25, is_exponential=True),
}
FAMILIES = (*RANDOM_FAMILIES, "sigmoids", "hard_baseline", "unrelated_arms")


def simulate_study(family: str, seed: int, patient_count: int) -> SimulatedStudy:
    """Simulate one study of `family`, with its true effects and baseline outcomes."""
    rng = np.random.default_rng([seed, FAMILIES.index(family)])
    noise = rng.standard_normal(patient_count)
    if family in RANDOM_FAMILIES:
        x, baseline, propensity, effect = _draw_family(rng, RANDOM_FAMILIES[family], patient_count)
        if RANDOM_FAMILIES[family].is_skewed:
            noise = standardize(np.exp(0.8 * noise)) * np.exp(0.3 * standardize(baseline))
    else:
        x, baseline, propensity, effect = _draw_published_setup(rng, family, patient_count)
    treated = rng.random(patient_count) < propensity
    return SimulatedStudy(x, treated, baseline + treated * effect + noise, effect, baseline)


def _draw_family(
    rng: np.random.Generator, family: Family, patient_count: int
) -> tuple[np.ndarray, ...]:
    x = _draw_covariates(rng, patient_count, family.variables)
    z = np.clip(standardize(x), -5, 5)
    # Some variables tend to matter everywhere; how strongly varies from study to study.
    selection_weights = rng.lognormal(0, rng.uniform(0, 1.5), family.variables)

    def draw_function(count: int) -> np.ndarray:
        total = np.zeros(patient_count)
        for _ in range(count):
            first, second = rng.choice(
                len(selection_weights), 2, False, selection_weights / selection_weights.sum()
            )
            sampler = family.samplers[int(rng.integers(len(family.samplers)))]
            values = sampler(rng, z[:, first], z[:, second])
            total += rng.choice([-1, 1]) * rng.uniform(0.4, 1) * standardize(values)
        return standardize(total)

    shared = draw_function(4)
    baseline = rng.uniform(1, 3) * standardize(shared + draw_function(6))
    choice = rng.uniform(0.5, 1.3) * standardize(rng.choice([-1, 1]) * shared + draw_function(3))
    effect = 0.5 + rng.uniform(0.4, 1.2) * draw_function(family.modifiers)
    if family.is_exponential:
        index = standardize(baseline)
        baseline = 2 * np.exp(0.5 * index)
        effect = 4 + 0.5 * index - baseline
    return x, baseline, expit(logit(family.treated_share) + choice).clip(0.03, 0.97), effect


def _draw_covariates(rng: np.random.Generator, patient_count: int, variables: int) -> np.ndarray:
    """Correlated measures, skewed amounts, counts and flags."""
    factors = rng.standard_normal((4, patient_count))
    columns = []
    for _ in range(variables):
        loading = rng.uniform(0, 0.8)
        u = loading * rng.choice(factors) + np.sqrt(1 - loading**2) * rng.standard_normal(
            patient_count
        )
        flag = ndtr(u) < rng.uniform(0.08, 0.5)
        count = np.floor(np.exp(0.6 + 0.6 * u))
        kinds = [np.round(55 + 14 * u), u, ndtr(u), 100 * np.exp(0.6 * u), count, flag, flag]
        columns.append(kinds[rng.integers(len(kinds))])
    return np.column_stack(columns).astype(float)


def _draw_published_setup(
    rng: np.random.Generator, family: str, patient_count: int
) -> tuple[np.ndarray, ...]:
    if family == "unrelated_arms":
        x = rng.standard_normal((12, patient_count))
        first, second = np.maximum(x[0] + x[1] + x[2], 0), np.maximum(x[3] + x[4], 0)
        return x.T, second, 1 / (1 + np.exp(-x[0]) + np.exp(-x[1])), first - second
    x = rng.random((12, patient_count))
    if family == "sigmoids":
        effect = (1 + expit(20 * (x[0] - 1 / 3))) * (1 + expit(20 * (x[1] - 1 / 3)))
        return x.T, 2 * x[0] - 1 - effect / 2, (1 + 20 * x[0] * (1 - x[0]) ** 3) / 4, effect
    wave, effect = np.sin(np.pi * x[0] * x[1]), (x[0] + x[1]) / 2
    baseline = wave + 2 * (x[2] - 0.5) ** 2 + x[3] + x[4] / 2 - effect / 2
    return x.T, baseline, wave.clip(0.1, 0.9), effect


def standardize(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
