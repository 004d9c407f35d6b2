"""How often 95% confidence intervals cover a known effect: python -m benchmarks.coverage"""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from evimart.responders.adjustment.population import Adjuster
from evimart.responders.adjustment.predictions import fit_predictions
from evimart.responders.protocol.measures import Clock, compare_first_events
from evimart.responders.scoring.targeting import Benefits
from evimart.responders.threads import limit_native_threads
from evimart.stats.survival import SurvivalData, estimate_survival
from tests.responders.studies import add_censoring, prepare_table, simulate_known_truth
from tests.support import SHARED

sys.path.append(str(SHARED / "yardsticks"))
lazy import time_to_event

POPULATION_FACTOR = 8  # the truth is the effect in a population this many times the study's size
TIME_KEYS = {"time": "days", "outcome": "status", "success": "censored", "horizon": 730}

type Simulation = tuple[pd.DataFrame, dict[str, Any]]
"""A population with the true probabilities of success p0 and p1, and its study keys."""


def simulate_binary(scenario: str, seed: int, size: int, variable_count: int) -> Simulation:
    table, truth = simulate_known_truth(scenario, seed, size, variable_count)
    return table.join(truth[["p0", "p1"]]), {}


def simulate_times(scenario: str, seed: int, size: int, variable_count: int) -> Simulation:
    table, truth = time_to_event.simulate_study(scenario, seed, size, variable_count)
    return table.assign(p0=1 - truth.risk_comparator, p1=1 - truth.risk_treated), TIME_KEYS


def simulate_staggered_entry(
    scenario: str, seed: int, size: int, variable_count: int
) -> Simulation:
    """Simulate four years of entry, a covariate, so that half can't reach the two-year horizon."""
    table, keys = simulate_times(scenario, seed, size, variable_count)
    rng = np.random.default_rng([seed, 99])
    entry = (rng.random(size) ** np.where(table.treated, 0.8, 1.2) * 1_460).astype(int)
    # The treated enter later, so the date is a covariate, but it does not change the outcome.
    status = table.status.mask(table.days > 1_460 - entry, "censored")
    return table.assign(x_entry=entry, days=table.days.clip(0, 1_460 - entry), status=status), keys


def simulate_competing_death(seed: int, size: int, variable_count: int) -> Simulation:
    table, keys = simulate_times("competing", seed, size, variable_count)
    return table, keys | {"death": "death", "death_strategy": "competing"}


def simulate_dropout(cause: str, seed: int, size: int, variable_count: int) -> Simulation:
    """Simulate more dropout in the treated, and in those with a worse prognosis."""
    table, _ = simulate_binary(("paper", "hidden")[seed % 2], seed, size, variable_count)
    risk = 0.4 * table.treated - 0.7 * logit(table.p0)
    if cause == "censoring":  # failure times are uniform, so hazards are not proportional
        return add_censoring(table, risk, seed), {"time": "days", "horizon": 365}
    is_missing = np.random.default_rng([seed, 99]).logistic(size=size) < risk - 1.5
    return table.assign(success=table.success.mask(is_missing)), {}


def simulate_strong_nonlinearity(seed: int, size: int, variable_count: int) -> Simulation:
    """Simulate confounding that acts only through products, a fold, a wave and a threshold."""
    rng = np.random.default_rng([seed, 98])
    x = rng.normal(size=(size, max(variable_count // 4, 9)))
    x[:, 7:9] = x[:, 7:9] > 0.25
    terms = [x[:, 0] * x[:, 1], 1.6 * np.abs(x[:, 2]), 1.4 * np.sin(2 * x[:, 3])]
    terms += [2.4 * (x[:, 4] > 0.5) * x[:, 7], 1.5 * x[:, 5] * (x[:, 8] - 0.4)]
    centred = np.array(terms) - np.mean(terms, axis=1, keepdims=True)
    treatment_logit, baseline = rng.uniform(0.2, 0.5, (2, len(terms))) @ centred
    treated = rng.random(size) < expit(treatment_logit)
    p0, p1 = expit(baseline), expit(baseline + 0.3)
    success = rng.random(size) < np.where(treated, p1, p0)
    columns = {"patient_id": range(size), "treated": 1 * treated, "success": 1 * success}
    return pd.DataFrame(x).add_prefix("x").assign(**columns, p0=p0, p1=p1), {}


CONDITIONS: dict[str, Callable[..., Any]] = {
    "staggered_entry": partial(simulate_staggered_entry, "modified"),
    "staggered_entry_null": partial(simulate_staggered_entry, "null"),
    "informative_censoring": partial(simulate_times, "informative"),
    "competing_death": simulate_competing_death,
    "missing_outcomes": partial(simulate_dropout, "missing"),
    "nonlinear_confounding": partial(simulate_binary, "curved"),
    "strong_nonlinearity": simulate_strong_nonlinearity,
    "linear_confounding": partial(simulate_binary, "paper"),
    "poor_overlap": partial(simulate_binary, "overlap"),
    "nonproportional_hazards": partial(simulate_dropout, "censoring"),
}


def run_study(options: argparse.Namespace, condition: str, seed: int) -> dict[str, float]:
    """Analyse the first patients of a simulated population, and compare with its true effect."""
    size = POPULATION_FACTOR * options.patients
    table, keys = CONDITIONS[condition](seed, size, options.variables)
    patients, study = prepare_table(table[: options.patients], seed=seed, **keys)
    with limit_native_threads():
        adjuster = Adjuster(patients, study, fit_predictions(patients, study))
        cohort = adjuster.fit_population(np.arange(len(patients)))
    truth = logit(table.p1.mean()) - logit(table.p0.mean())
    effect = cohort.doubly_robust.estimate_effect("odds_ratio")
    row = {"bias": effect.value - truth, "std_error": effect.std_error}
    # With the true outcome model, a miss shows the luck of the draw and not that model's errors.
    ids = patients.details["patient_id"].cast("int64").to_numpy()
    probabilities = table.set_index("patient_id").loc[ids, ["p0", "p1"]].to_numpy().T
    oracle = cohort.weighted.augment(probabilities, np.ones(len(patients)))
    row["oracle_bias"] = oracle.estimate_effect("odds_ratio").value - truth
    for name, outcomes in (
        ("doubly_robust", cohort.doubly_robust),
        ("oracle", oracle),
        ("weighted", cohort.weighted_overall),
        ("crude", adjuster.build_crude_outcomes(cohort.rows)),
    ):
        low, high = outcomes.estimate_effect("odds_ratio").interval
        row[name] = low <= np.exp(truth) <= high
    if data := cohort.survival:
        row |= check_follow_up(data, table[["p0", "p1"]].mean().to_numpy(), keys["horizon"])
    return row | check_test_rows(adjuster, probabilities)


def check_follow_up(data: SurvivalData, survival: np.ndarray, horizon: float) -> dict[str, bool]:
    """Check the curves and the protocol's measures, given each arm's true `survival`.

    A marginal hazard ratio or a restricted mean has a known truth here only if there is no effect.
    """
    arms, row = data.split_arms(), {}
    for arm, truth, name in zip(arms, survival, ("comparator_curve", "treated_curve"), strict=True):
        curve = estimate_survival(arm, np.array([horizon]))
        row[name] = curve.low[0] <= truth <= curve.high[0]
    truths = {"risk_difference": survival[0] - survival[1]}
    if survival[0] == survival[1]:
        truths |= {"hazard_ratio": 1, "rmst_difference": 0, "rate_difference": 0}
    estimates = compare_first_events(arms, Clock(horizon, "days"), "efron").estimates
    for name, truth in truths.items():
        row[name] = estimates[name].interval[0] <= truth <= estimates[name].interval[1]
    return row


@limit_native_threads()
def check_test_rows(adjuster: Adjuster, probabilities: np.ndarray) -> dict[str, bool]:
    """Check the intervals of the test rows' effect, and of a score's targeting area and gains.

    A score is fixed before the test rows are seen, so the predicted gain stands in for one. The
    truths are those of the test patients, whose p0 and p1 are in `probabilities`.
    """
    test = adjuster.fit_population(np.flatnonzero(~adjuster.patients.is_training))
    p0, p1 = probabilities[:, test.rows]
    score = (adjuster.nuisance.if_treated - adjuster.nuisance.if_comparator)[test.rows]
    is_selected = 1.0 * (score >= np.median(score))
    observed, true = (
        Benefits.from_outcomes(test.doubly_robust, 1),
        Benefits(p1 - p0, np.ones(len(p0))),
    )
    pairs = {
        "test_effect": [b.estimate_mean(np.ones(len(score))) for b in (observed, true)],
        "targeting_area": [b.estimate_targeting_area(score) for b in (observed, true)],
        "gain_over_treating_all": [b.estimate_mean(is_selected - 1) for b in (observed, true)],
        "gain_over_treating_none": [b.estimate_mean(is_selected) for b in (observed, true)],
    }
    return {name: e.interval[0] <= t.value <= e.interval[1] for name, (e, t) in pairs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conditions", nargs="*", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--patients", type=int, default=3_000)
    parser.add_argument("--variables", type=int, default=80)
    parser.add_argument("--first-seed", type=int, default=5_000)
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.studies)
    print(f"{options.studies} simulated studies of {options.patients:,} patients a condition")
    print(
        f"Simulation error: {np.sqrt(0.95 * 0.05 / options.studies):.1%} of coverage, and "
        f"{(2 * options.studies) ** -0.5:.1%} of a standard deviation"
    )
    with ProcessPoolExecutor(options.processes) as pool:
        for condition in options.conditions:
            rows = pd.DataFrame(
                pool.map(partial(run_study, options, condition), seeds), dtype=float
            )
            errors, std_errors, oracle_errors = map(rows.pop, ("bias", "std_error", "oracle_bias"))
            print(f"{condition}:", ", ".join(f"{name} {x:.1%}" for name, x in rows.mean().items()))
            print(
                f"  log odds ratio: bias {errors.mean():.3f}, standard deviation "
                f"{errors.std():.4f} (oracle {oracle_errors.std():.4f}), mean standard error "
                f"{std_errors.mean():.4f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
