"""Measure the coverage of on-treatment and of calibrated intervals, on simulated cohorts.

python -m benchmarks.protocol_coverage [--studies 400] [--only on_treatment|calibration]
"""

import argparse

import numpy as np
import pandas as pd

from evimart.responders.adjustment.population import Adjuster, Population
from evimart.responders.adjustment.predictions import fit_predictions
from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.protocol.estimates import build_estimates_table
from evimart.responders.study import Study
from evimart.stats.hazard_ratio import estimate_hazard_ratio
from evimart.stats.survival import SurvivalData
from tests.protocol.cohorts import Simulation, read_sources, simulate_cohort

ON_TREATMENT = Simulation(follow_up="on_treatment_30", code_count=3)
CONFOUNDED = Simulation(hazard_ratio=1, code_count=3, control_count=30, hidden_effect=1)


def estimate_primary(simulation: Simulation, seed: int) -> tuple[pd.Series, Population]:
    """Return the primary hazard ratio's row of a default study, and its population."""
    study = Study(death_strategy="competing")
    sources = read_sources(simulate_cohort(simulation, seed))
    patients = prepare_patients(sources.read_cohort(study), study)
    adjuster = Adjuster(patients, study, fit_predictions(patients, study))
    population = adjuster.fit_population(np.arange(len(patients)))
    estimates = build_estimates_table(FittedStudy(adjuster, {"all": population}), sources)
    return estimates[:1].to_pandas().iloc[0], population


def simulate_on_treatment(seed: int) -> dict[str, float]:
    """Compare the interval with the true 0.5, with and without the weights for discontinuation."""
    row, population = estimate_primary(ON_TREATMENT, seed)
    data, weights = population.survival, population.weights.treatment
    assert data
    unweighted = SurvivalData.from_times(data.time, data.is_event, data.treated, weights)
    naive = estimate_hazard_ratio(unweighted, "efron")
    return {
        "coverage": row.ci_low < 0.5 < row.ci_high,
        "log_bias": np.log(row.estimate / 0.5),
        "std_error": row.std_error,
        "coverage_without_censoring_weights": naive.interval[0] < 0.5 < naive.interval[1],
        "log_bias_without_censoring_weights": naive.value - np.log(0.5),
    }


def simulate_calibration(seed: int) -> dict[str, float]:
    """Compare the intervals of a treatment without effect, under an unrecorded confounder."""
    row, _ = estimate_primary(CONFOUNDED, seed)
    return {
        "gate_fails": row.has_systematic_error,
        "calibrated_coverage": row.calibrated_ci_low < 1 < row.calibrated_ci_high,
        "uncalibrated_coverage": row.ci_low < 1 < row.ci_high,
        "log_bias": np.log(row.estimate),
        "calibrated_log_bias": np.log(row.calibrated_estimate),
    }


def main() -> None:
    scenarios = {"on_treatment": simulate_on_treatment, "calibration": simulate_calibration}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=1_000)
    parser.add_argument("--only", choices=scenarios)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.studies)
    for name in [options.only] if options.only else scenarios:
        rows = []
        for seed in seeds:
            rows.append(scenarios[name](seed))
            if len(rows) % 100 == 0 or seed == seeds[-1]:
                summary = pd.DataFrame(rows).astype(float).agg(["mean", "sem", "std"]).T.round(3)
                print(f"{name}, {len(rows)} studies\n{summary}", flush=True)


if __name__ == "__main__":
    main()
