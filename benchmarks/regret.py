"""Regret and calibration of scores against known effects: python -m benchmarks.regret SUITE"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import curved_studies, survival_studies
from benchmarks.grf import DEFAULT_TREE_COUNT, Forest
from benchmarks.measure import SHARED
from evimart.responders.analysis import fit_study
from evimart.responders.scoring.residualized import fit_residualized_scores, impute_outcome
from evimart.responders.threads import limit_native_threads
from tests.responders.studies import prepare_table

sys.path.append(str(SHARED / "yardsticks"))
import known_truth
import time_to_event


@dataclass(frozen=True)
class Simulation:
    """A table with the keys of its study, the true effects, and the columns that grf reads."""

    table: pd.DataFrame
    keys: dict[str, Any]
    gain: np.ndarray
    grf_columns: dict[str, pd.Series]
    log_odds_ratio: np.ndarray | None = None


def simulate_time_to_event(scenario: str, seed: int, patient_count: int) -> Simulation:
    table, truth = time_to_event.simulate_study(scenario, seed, patient_count)
    horizon, is_death = time_to_event.HORIZON_DAYS, table.status == "death"
    keys = {"outcome": "status", "success": "censored", "time": "days", "horizon": horizon}
    if is_death.any():
        keys |= {"death": "death", "death_strategy": "competing"}
    # grf has no competing events. Following the dead past the horizon gives it the same estimand.
    days = table.days.mask(is_death, table.days.clip(horizon + 1))
    columns = {"time": days, "is_event": table.status == "event"}
    return Simulation(table, keys, truth.benefit.to_numpy(), columns)


def simulate_binary(scenario: str, seed: int, patient_count: int) -> Simulation:
    table, truth = known_truth.simulate(scenario, seed, patient_count)
    gain = (truth.p1 - truth.p0).to_numpy()
    return Simulation(table, {}, gain, {"outcome": table.success}, truth.log_or.to_numpy())


def simulate_numeric(scenario: str, seed: int, patient_count: int) -> Simulation:
    study = curved_studies.simulate_study(scenario, seed, patient_count)
    table = pd.DataFrame(study.x).add_prefix("x").assign(treated=study.treated, y=study.outcome)
    keys = {"outcome": "y", "success": "higher", "allow_predictive": "x*"}
    return Simulation(table, keys, study.effect, {"outcome": table.y})


def simulate_nonproportional(scenario: str, seed: int, patient_count: int) -> Simulation:
    table, gain = survival_studies.simulate_study(scenario, seed, patient_count)
    keys = {"outcome": "is_event", "success": 0, "time": "time", "horizon": 1}
    return Simulation(table, keys, gain, {"time": table.time, "is_event": table.is_event})


@dataclass(frozen=True)
class Suite:
    simulate: Callable[[str, int, int], Simulation]
    scenarios: Sequence[str]
    patient_count: int


SUITES = {
    "time_to_event": Suite(
        simulate_time_to_event, ("modified", "proportional", "informative", "competing"), 30_000
    ),
    "known_truth": Suite(simulate_binary, ("paper", "hidden", "curved", "overlap"), 30_000),
    "nonproportional": Suite(simulate_nonproportional, list(survival_studies.HAZARDS), 12_000),
    "nonlinear": Suite(simulate_numeric, curved_studies.FAMILIES, 4_800),
}


@limit_native_threads()
def measure_study(
    simulation: Simulation, forest: Forest | None, peers: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Fit on the first 19 of every 30 rows, and yield each method's figures on the others."""
    row_count = len(simulation.table) * 19 // 30
    indices, test = np.arange(len(simulation.table)), slice(row_count, None)
    table = simulation.table.assign(
        patient_id=indices, part=np.where(indices < row_count, "train", "test")
    )
    x, treated = table.filter(regex=r"^x\d").to_numpy(), table.treated.to_numpy()
    patients, study = prepare_table(table, split="part", **simulation.keys)

    def describe(method: str, score: np.ndarray, truth: np.ndarray, seconds: float) -> dict:
        slope = np.polyfit(score, truth[test], 1)[0] if np.ptp(score) else np.nan
        regret = known_truth.regret(score, truth[test])
        return {"method": method, "regret": regret, "slope": slope, "cpu_seconds": seconds}

    start = time.process_time()
    fitted = fit_study(patients, study)
    assert fitted
    (benefit, orthogonal), _ = fit_residualized_scores(fitted)
    seconds = time.process_time() - start
    order = np.argsort(patients.details["patient_id"].cast("int64").to_numpy())
    covariates = patients.build_matrix(order[test], benefit.columns | orthogonal.columns)
    yield describe("benefit", benefit.predict(covariates), simulation.gain, seconds)
    yield describe("orthogonal", orthogonal.predict(covariates), simulation.gain, seconds)
    if (truth := simulation.log_odds_ratio) is not None:
        yield describe("orthogonal, on log odds", orthogonal.predict(covariates), truth, seconds)

    if not forest:
        return
    nuisance = fitted.adjuster.nuisance.take(order)
    expected = nuisance.if_comparator + nuisance.propensity * (
        nuisance.if_treated - nuisance.if_comparator
    )
    given_nuisance = {
        "outcome": impute_outcome(fitted)[order],
        "expected_outcome": expected,
        "propensity": nuisance.propensity,
    }
    for peer in peers:
        columns = given_nuisance if peer == "nuisance" else simulation.grf_columns
        training = {name: np.asarray(values)[:row_count] for name, values in columns.items()}
        effects, seconds = forest.predict_effects(
            x,
            training | {"treated": treated[:row_count]},
            study.horizon if "time" in columns else None,
        )
        yield describe(f"grf, {peer}", effects, simulation.gain, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--scenarios", nargs="+")
    parser.add_argument("--patients", type=int)
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[0, 1, 2], help="tuning used 100 and up"
    )
    parser.add_argument("--rscript", type=Path, help="an Rscript with grf, which adds the peers")
    parser.add_argument("--trees", type=int, default=DEFAULT_TREE_COUNT)
    parser.add_argument(
        "--peers",
        nargs="+",
        choices=("default", "nuisance"),
        default=("default", "nuisance"),
        help="grf with its own nuisance forests, or given our nuisance estimates",
    )
    options = parser.parse_args()
    suite, rows = SUITES[options.suite], []
    forest = Forest(options.rscript, options.trees) if options.rscript else None
    for scenario in options.scenarios or suite.scenarios:
        for seed in options.seeds:
            simulation = suite.simulate(scenario, seed, options.patients or suite.patient_count)
            for row in measure_study(simulation, forest, options.peers):
                rows.append({"scenario": scenario, "seed": seed} | row)
                print(
                    *(f"{v:.3f}" if isinstance(v, float) else v for v in rows[-1].values()),
                    flush=True,
                )
    for figure in "regret", "slope", "cpu_seconds":
        means = pd.DataFrame(rows).pivot_table(figure, "method", "scenario", sort=False)
        print(f"\n{figure}\n{means.assign(mean=means.mean(axis=1)).round(3).to_string()}")


if __name__ == "__main__":
    main()
