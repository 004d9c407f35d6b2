"""Time a whole protocol against one outcome, and against scikit-learn and statsmodels in a loop.

    python -m benchmarks.protocol_speed [--patients 135000] [--covariates 600]

Each study runs in a process of its own, from the same simulated cohort tables to every table that
the marts read but the scores, which no loop fits. Two loops are timed on a sample of their
estimates, and scaled to all of them:

- minimal: an unweighted Cox fit by propensity quintile or in a matched sample, and nothing else.
- weighted: what statsmodels needs for robust errors under censoring weights, since PHReg takes no
  weights. That is a Poisson fit on person-quarters, clustered by patient, and a curve for each arm.
"""

import argparse
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.neighbors import NearestNeighbors
lazy from statsmodels.duration.hazard_regression import PHReg
lazy from statsmodels.duration.survfunc import SurvfuncRight
lazy from statsmodels.genmod.families import Poisson
lazy from statsmodels.genmod.generalized_linear_model import GLM

from tests.protocol.cohorts import (
    HORIZON,
    ON_TREATMENT,
    Simulation,
    analyse_cohort,
    simulate_cohort,
)

ANALYSES = [
    ON_TREATMENT,
    {"name": "matched", "adjustment": "matched"},
    {"name": "stratified", "adjustment": "stratified"},
]
OUTCOME_COUNT, CONTROL_COUNT = 5, 50
FOLLOW_UPS = ("intention_to_treat", "on_treatment_30")
QUARTER_DAYS = HORIZON / 4


def write_cohort(path: Path, patient_count: int, covariate_count: int) -> None:
    ratios = (0.8, 1, 1.2, 1.5)
    simulation = Simulation(
        patient_count, covariate_count - 3, secondary_ratios=ratios, control_count=CONTROL_COUNT
    )
    simulate_cohort(simulation).execute(
        f"attach '{path}' as file; copy from database memory to file"
    )


def run_study(path: Path, is_protocol: bool, with_scores: bool) -> tuple[float, float, float]:
    """Return the wall seconds, the CPU seconds and the peak gigabytes of one study."""
    connection = duckdb.connect(path, read_only=True)
    if not is_protocol:
        for table in ("int_cohort__outcome_definitions", "int_cohort__outcomes"):
            select = f"from {path.stem}.{table} where outcome_key = 0"
            connection.execute(f"create temp view {table} as {select}")
    start, cpu_start = time.perf_counter(), time.process_time()
    analyse_cohort(connection, with_scores, analyses=ANALYSES * is_protocol)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return time.perf_counter() - start, time.process_time() - cpu_start, gigabytes


def read_clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def fit_weighted(
    days: np.ndarray, is_event: np.ndarray, treated: np.ndarray, weights: np.ndarray
) -> None:
    """Estimate a hazard ratio and each arm's risk, under a row of `weights` for each quarter."""
    quarters, patients = np.nonzero(days > QUARTER_DAYS * np.arange(4)[:, None])
    exposure = np.minimum(days[patients] - QUARTER_DAYS * quarters, QUARTER_DAYS)
    events = is_event[patients] * (days[patients] <= QUARTER_DAYS * (quarters + 1))
    design, row_weights = np.c_[np.eye(4)[quarters], treated[patients]], weights[quarters, patients]
    model = GLM(events, design, Poisson(), exposure=exposure, var_weights=row_weights)
    model.fit(cov_type="cluster", cov_kwds={"groups": patients})
    for arm in treated == 0, treated == 1:
        SurvfuncRight(days[arm], is_event[arm], freq_weights=weights[0, arm])


def run_loops(path: Path, sample_count: int) -> dict[str, np.ndarray]:
    """Return each loop's wall and CPU seconds. Each fits the propensity once."""
    # Load the lazy imports first, or their time would be scaled with the sample's.
    days, arms = np.arange(1.0, 361), np.arange(360) % 2
    PHReg(days, arms[:, None], days % 3 == 0).fit()
    # Importing statsmodels adds filters of its own, which would precede an earlier one.
    warnings.filterwarnings("ignore", "cov_type not fully supported with var_weights")
    fit_weighted(days, days % 3 == 0, arms, np.ones((4, 360)))
    LogisticRegression(), NearestNeighbors()
    connection, start = duckdb.connect(path, read_only=True), read_clocks()

    def fetch_columns(query: str) -> list[np.ndarray]:
        return list(connection.sql(query).fetchnumpy().values())

    [treated] = fetch_columns("select treated from int_cohort__members order by member_index")
    rows, columns, values = fetch_columns(
        "select member_index, dense_rank() over (order by variable) - 1, value "
        "from int_cohort__covariates"
    )
    x = np.zeros((len(treated), columns.max() + 1))
    x[rows, columns] = values
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    logits = LogisticRegression().fit(x, treated).decision_function(x)
    strata = np.searchsorted(np.quantile(logits, [0.2, 0.4, 0.6, 0.8]), logits)
    cases, pool = np.flatnonzero(treated == 1), np.flatnonzero(treated == 0)
    neighbours = NearestNeighbors(n_neighbors=1).fit(logits[pool, None])
    matched = np.r_[cases, pool[neighbours.kneighbors(logits[cases, None])[1][:, 0]]]
    totals = dict.fromkeys(("minimal", "weighted"), read_clocks() - start)
    start, weights = read_clocks(), {}
    for follow_up in FOLLOW_UPS:
        [is_censored] = fetch_columns(
            f"select end_day < {HORIZON} from int_cohort__risk_windows "
            f"where follow_up = '{follow_up}' order by member_index"
        )
        followed = LogisticRegression().fit(x, is_censored).predict_proba(x)[:, 0]
        inverse = 1 + np.exp(np.where(treated, -logits, logits))
        weights[follow_up] = inverse / followed ** (np.arange(0.5, 4)[:, None] / 4)
    totals["weighted"] = totals["weighted"] + read_clocks() - start
    scale = (OUTCOME_COUNT + CONTROL_COUNT) * (len(ANALYSES) + 1) / sample_count
    for index in range(sample_count):
        follow_up, kept = FOLLOW_UPS[index % 4 == 1], matched if index % 4 == 2 else slice(None)
        days, is_event = fetch_columns(f"""
            select least(event_day, end_day, {HORIZON}) as days,
                coalesce(event_day <= days, false)::int as is_event
            from int_cohort__risk_windows
            left join (from int_cohort__outcomes where outcome_key = {index * 7 % 55})
                using (member_index)
            where follow_up = '{follow_up}' order by member_index
        """)
        start, groups = read_clocks(), None if index % 4 == 2 else strata
        PHReg(days[kept], treated[kept, None], is_event[kept], strata=groups, ties="efron").fit()
        middle = read_clocks()
        fit_weighted(days[kept], is_event[kept], treated[kept], weights[follow_up][:, kept])
        totals["minimal"] = totals["minimal"] + scale * (middle - start)
        totals["weighted"] = totals["weighted"] + scale * (read_clocks() - middle)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=135_000)
    parser.add_argument("--covariates", type=int, default=600)
    parser.add_argument("--loop-sample", type=int, default=4, help="how many estimates to time")
    parser.add_argument("--scores", action="store_true", help="also fit the scores, as a run does")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as directory,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        path = Path(directory, "cohort.duckdb")
        pool.submit(write_cohort, path, options.patients, options.covariates).result()
        single, protocol = (
            pool.submit(run_study, path, is_protocol, options.scores).result()
            for is_protocol in (False, True)
        )
        loops = pool.submit(run_loops, path, options.loop_sample).result()
    for name, (wall, cpu, gigabytes) in ("one outcome", single), ("protocol", protocol):
        print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU s, {gigabytes:.2f} GB")
    wall, cpu = np.divide(protocol, single)[:2]
    print(f"protocol / one outcome: {wall:.2f} in wall time, {cpu:.2f} in CPU time")
    for name, seconds in loops.items():
        wall, cpu = seconds / protocol[:2]
        print(f"{name} loop: {seconds[0]:.0f} s ({wall:.1f}x), {seconds[1]:.0f} CPU s ({cpu:.1f}x)")


if __name__ == "__main__":
    main()
