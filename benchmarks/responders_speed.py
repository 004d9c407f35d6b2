"""Algorithm 2 and the whole command, against statsmodels: python -m benchmarks.responders_speed"""

import argparse
import json
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import time_program
from evimart.responders.adjustment.population import build_training_screen
from evimart.responders.paper.msm import fit_msm_scores
from evimart.responders.paper.sample import Sample
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.links import LOGIT
from evimart.stats.weighting import compute_inverse_weights, fit_logistic_propensity
from tests.responders import literal
from tests.responders.studies import KEYS, prepare_table, simulate_known_truth

TERMS = 10
RESAMPLES = 10
STATSMODELS_TOLERANCE = 1e-8  # its default


def write_table(path: Path, patients: int, variables: int, seed: int) -> None:
    simulate_known_truth("paper", seed, patients, variables)[0].to_parquet(path, index=False)


def time_algorithm_2(table: Path, is_whole: bool) -> float:
    """Print the comparison, and return statsmodels' CPU seconds."""
    patients, _ = prepare_table(table)
    rows = np.flatnonzero(patients.is_training)
    candidates = build_training_screen(patients).select_columns()
    treated, outcome, ones = patients.treated[rows], patients.outcome[rows], np.ones(len(rows))
    columns = [patients.columns[j] for j in candidates]
    propensity = fit_logistic_propensity(DesignMatrix.from_columns(columns, rows), treated, ones)
    weights = compute_inverse_weights(propensity, treated, "everyone", ones)
    sample = Sample(columns, list(range(len(columns))), rows, treated, outcome, ones, weights, ones)
    x = np.column_stack([column[rows] for column in columns]).astype(float)

    with threadpool_limits(1):
        start = time.process_time()
        [score] = fit_msm_scores(sample, LOGIT, TERMS, ["z"])
        ours, start = time.process_time() - start, time.process_time()
        selected = [term.columns[0] for term in score.terms]
        if is_whole:
            found, coefficients = literal.msm(
                x, treated, outcome, weights, "odds_ratio", TERMS, tolerance=STATSMODELS_TOLERANCE
            )
            theirs, how = time.process_time() - start, f"same variables: {found == selected}"
        else:
            theirs, how = 0.0, "one fit timed a step, times that step's candidates"
            for size in range(1, len(selected) + 1):
                start, design = (
                    time.process_time(),
                    literal.with_products(treated, x[:, selected[:size]]),
                )
                fit = literal.glm(outcome, design, "odds_ratio", weights, STATSMODELS_TOLERANCE)
                theirs += (time.process_time() - start) * (len(candidates) - size + 1)
            coefficients = fit.params[-len(selected) :]
    gap = np.abs(np.subtract(score.coefficients, coefficients)).max()
    print(
        f"Algorithm 2 on {len(rows):,} rows and {len(candidates)} candidates, CPU time, one thread"
    )
    print(f"  statsmodels {theirs:.1f} s ({how}); coefficients differ by at most {gap:.0e}")
    print(f"  evimart {ours:.2f} s: {theirs / ours:.0f} times faster (goal: 100)", flush=True)
    return theirs


def time_command(table: Path, title: str) -> float:
    """Print and return the wall time of `evimart responders` into a new directory."""
    study = table.with_suffix(".yml")
    study.write_text(json.dumps(KEYS | {"table": table.name, "bootstraps": RESAMPLES}))
    cost = time_program("evimart", "responders", study, "--out", table.with_suffix(""))
    print(f"{title}: {cost}", flush=True)
    return cost.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=135_000)
    parser.add_argument("--variables", type=int, default=682)
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--whole", action="store_true", help="run statsmodels on every candidate")
    parser.add_argument("--larger", action="store_true", help="also time ten times the rows")
    options = parser.parse_args()
    sizes = {"small": (1_500, 40), "tenth": (options.patients // 10, options.variables)}
    sizes["full"] = (options.patients, options.variables)
    if options.larger:
        sizes["larger"] = (options.patients * 10, options.variables)
    with tempfile.TemporaryDirectory() as directory:
        walls = {}
        for name, (patients, variables) in sizes.items():
            table = Path(directory, f"{name}.parquet")
            # In another process, since a child's peak memory starts at its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_table, table, patients, variables, options.seed).result()
            walls[name] = time_command(table, f"The command, {patients:,} by {variables}")
        theirs = time_algorithm_2(Path(directory, "full.parquet"), options.whole) * (RESAMPLES + 1)
    print(f"statsmodels' Algorithm 2 with {RESAMPLES} resamples would take {theirs:,.0f} s")
    print(f"  the whole command is {theirs / walls['full']:.0f} times faster (goal: 25, in 4 GB)")
    for more, fewer in ("full", "tenth"), ("larger", "full"):
        if more in walls:
            ratio = walls[more] / walls[fewer]
            print(f"Ten times {sizes[fewer][0]:,} rows takes {ratio:.1f} times as long (goal: 12)")


if __name__ == "__main__":
    main()
