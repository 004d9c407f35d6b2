"""How often the recommended score validates: python -m benchmarks.verdict {null,power,seeds}"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import curved_studies, survival_studies
from evimart.responders.analysis import fit_study
from evimart.responders.scoring.residualized import fit_residualized_scores
from tests.responders.studies import analyse_table, prepare_table, simulate_table


def simulate_null(seed: int, patient_count: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Simulate non-linear confounding and no effect, with each kind of outcome in turn."""
    families = list(curved_studies.RANDOM_FAMILIES)
    study = curved_studies.simulate_study(families[seed // 3 % len(families)], seed, patient_count)
    table = pd.DataFrame(study.x).add_prefix("x").assign(treated=1 * study.treated)
    rng, risk = np.random.default_rng(seed), curved_studies.standardize(study.baseline)
    if seed % 3 == 0:
        outcome = study.outcome - study.treated * study.effect
        return table.assign(success=outcome), {"success": "higher", "allow_predictive": "x*"}
    if seed % 3 == 1:
        return table.assign(success=1 * (rng.random(len(risk)) > expit(risk - 1))), {}
    event = rng.weibull(1.5, len(risk)) * 2 * np.exp(-risk.clip(-3, 3) / 2)
    censoring = survival_studies.draw_censoring(rng, risk.clip(-3, 3))
    table = table.assign(time=np.minimum(event, censoring), success=1 * (event > censoring))
    return table, {"time": "time", "horizon": 1}


def measure_null(seeds: range, patient_count: int) -> None:
    """Count significant tests. Gates and the other conditions can only lower the rate."""
    rows = []
    for seed in seeds:
        table, keys = simulate_null(seed, patient_count)
        fitted = fit_study(*prepare_table(table, id=None, **keys))
        assert fitted
        tests = fit_residualized_scores(fitted)[1]
        row = {method: test.p_value < 0.05 for method, test in tests.items()}
        if row["benefit"]:
            print(f"Seed {seed}: p = {tests['benefit'].p_value:.2g}", flush=True)
        rows.append(row | {"outcome": ("numeric", "binary", "time to event")[seed % 3]})
    counts = pd.DataFrame(rows).groupby("outcome").agg(["sum", "count"])
    print(f"Studies with p < 0.05, with no effect in anyone\n{counts}")


def validate_study(table: pd.DataFrame, seed: int) -> dict[str, bool]:
    """Return the verdict, and what the test rows alone would have said of the same score."""
    test = analyse_table(table, seed=seed)["score_tests"].iloc[0]
    is_significant = test.split_p_value < 0.05 and test.slope > 0
    return {"cross-fitting": test.is_validated, "one split": is_significant}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("null", "power", "seeds"))
    parser.add_argument("--studies", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--patients", type=int, default=2_000)
    parser.add_argument("--modification", type=float, default=0.4, help="of the log odds ratio")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.studies)
    if options.measure == "null":
        measure_null(seeds, options.patients)
        return
    tables = (simulate_table(options.patients, seed, options.modification) for seed in seeds)
    if options.measure == "power":
        verdicts = pd.DataFrame(validate_study(table, 1) for table in tables)
        print(f"Share of studies that validate\n{verdicts.mean().to_string()}")
        return
    counts = [
        pd.DataFrame(validate_study(table, seed) for seed in range(10)).sum() for table in tables
    ]
    print(f"Of 10 seeds, how many validate each study\n{pd.DataFrame(counts).T.to_string()}")


if __name__ == "__main__":
    main()
