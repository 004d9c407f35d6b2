"""Compare the protocol's estimators with R's survival and MatchIt, on simulated patients, and
the stratified hazard ratio on Eunomia with that of The Book of OHDSI.

    python -m benchmarks.protocol_peers [--rscript PATH]

The weights change over time, the times are tied, and death competes. R needs r-survival and
r-matchit, which conda-forge has.
"""

import argparse
import io
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evimart.responders.protocol.measures import Clock, compare_first_events
from evimart.stats.matching import compute_matching_weights, compute_stratum_weights
from evimart.stats.survival import SurvivalData
from tests.claims.direct import build_models
from tests.protocol.cohorts import analyse_cohort
from tests.support import SHARED

PATIENT_COUNT = 3_000
EDGES = np.array([60.0, 150.0, 240.0])
CLOCK = Clock(300, "days")


def simulate_patients() -> tuple[pd.DataFrame, np.ndarray]:
    """Return the patients, and their weights in each interval."""
    rng = np.random.default_rng(0)
    logit = rng.normal(-0.5, 1, PATIENT_COUNT)
    treated = rng.logistic(size=PATIENT_COUNT) < logit
    scales = np.array([900 / np.exp(0.3 * logit - 0.4 * treated), 2_000 + 0 * logit])
    times = np.ceil(np.vstack([rng.uniform(0, 700, PATIENT_COUNT), rng.exponential(scales)]))
    columns = {"logit": logit, "treated": treated * 1, "time": times.min(axis=0)}
    patients = pd.DataFrame(columns | {"cause": times.argmin(axis=0)}).reset_index(names="id")
    return patients, rng.uniform(0.3, 3, (len(EDGES) + 1, PATIENT_COUNT))


def split_follow_up(patients: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """Return a row for each patient and interval, as R's counting-process form needs."""
    bounds = zip(np.r_[0, EDGES], np.r_[EDGES, np.inf], weights, strict=True)
    intervals = [
        patients.assign(
            start=start,
            stop=patients.time.clip(upper=end),
            cause=patients.cause * (patients.time <= end),
            weight=weight,
        )[patients.time > start]
        for start, end, weight in bounds
    ]
    return pd.concat(intervals).sort_values(["id", "start"])


def compute_figures(patients: pd.DataFrame, weights: np.ndarray) -> dict[str, float]:
    time, cause, logit = (patients[name].to_numpy() for name in ("time", "cause", "logit"))
    treated, figures = patients.treated.to_numpy() == 1, {}
    data = SurvivalData(time, cause == 1, treated, weights, EDGES, cause == 2)
    for ties in ("efron", "breslow"):
        estimates = compare_first_events(data.split_arms(), CLOCK, ties).estimates
        figures[f"{ties} log hazard ratio"] = estimates["hazard_ratio"].value
        figures[f"{ties} standard error"] = estimates["hazard_ratio"].std_error
    for measure in ("risk_difference", "rmst_difference", "rate_difference"):
        figures[measure.replace("_", " ")] = estimates[measure].value
    figures["risk difference standard error"] = estimates["risk_difference"].std_error
    data = replace(data, weights=np.ones_like(weights), is_competing=None)
    rmst = compare_first_events(data.split_arms(), CLOCK, "efron").estimates["rmst_difference"]
    is_matched = compute_matching_weights(logit, treated, 0.2) > 0
    strata = compute_stratum_weights(logit, treated, "everyone", 10)
    means = [np.average(time, weights=strata * arm) for arm in (~treated, treated)]
    return figures | {
        "unweighted rmst difference": rmst.value,
        "unweighted rmst standard error": rmst.std_error,
        "matched patients": is_matched.sum(),
        "sum of matched ids": patients.id[is_matched].sum(),
        "stratified difference": means[1] - means[0],
    }


def estimate_eunomia() -> pd.DataFrame:
    claims = SHARED / "data" / "claims" / "omop_eunomia"
    connection = build_models(claims=claims, layout="omop", design="celecoxib")
    analyses = [{"name": "five strata", "strata": 5}]
    estimates = analyse_cohort(connection, adjustment="stratified", analyses=analyses)["estimates"]
    return estimates.query("measure == 'hazard_ratio'")[
        ["analysis", "estimate", "ci_low", "ci_high"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    command = [parser.parse_args().rscript, Path(__file__).with_suffix(".R")]
    patients, weights = simulate_patients()
    with tempfile.TemporaryDirectory() as directory:
        patients.to_csv(Path(directory, "patients.csv"), index=False)
        split_follow_up(patients, weights).to_csv(Path(directory, "intervals.csv"), index=False)
        output = subprocess.check_output([*command, directory], text=True)
    table = pd.read_csv(io.StringIO(output), names=["figure", "r"], index_col="figure")
    table["evimart"] = pd.Series(compute_figures(patients, weights))
    table["relative_difference"] = (table.evimart / table.r - 1).abs()
    print(table.to_string(float_format="{:.8g}".format))
    print(f"\nEunomia, stratified. The book has 1.13 (0.92 to 1.40).\n{estimate_eunomia()}")


if __name__ == "__main__":
    main()
