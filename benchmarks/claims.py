"""From simulated claims to cohort and variables, against DuckDB copying the same files.

python -m benchmarks.claims            a tenth of the patients qualify; and a tenth of that size
python -m benchmarks.claims --share 0.9    most qualify, as in an extract cut for one disease
python -m benchmarks.claims --rows 201e6 --memory-limit 3GB    the process should stay under 4 GB
"""

import argparse
import multiprocessing
import os
import resource
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from pyarrow import parquet

from benchmarks.measure import Cost
from evimart.demo.claims.planted import COHORT_SHARE
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.io.settings import load_settings
from evimart.io.sql import quote_literal
from evimart.nodes.request import RunRequest
from evimart.responders.study import Study
from evimart.runner.cohort_cache import CohortCache
from evimart.runner.spark.cluster import Cluster
from evimart.runner.tasks import update_cohort_cache

MAX_COPY_RATIO, MAX_GROWTH = 3, 12
# Claim rows of a simulated patient, without epilepsy and with.
ROWS_WITHOUT, ROWS_WITH = 52, 113


def _time_job(job: Callable[..., object], *arguments: Any) -> Cost:
    before = os.times()
    job(*arguments)
    *cpu, seconds = (end - start for start, end in zip(before, os.times(), strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Cost(seconds, sum(cpu), peak)  # the CPU time of child processes counts too


def measure(job: Callable[..., object], *arguments: Any) -> Cost:
    """Run `job` in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time_job, job, *arguments).result()


def copy_files(directory: Path, database: str) -> None:
    with duckdb.connect(database) as connection:
        connection.execute("set enable_progress_bar = false")
        for file in (directory / "claims").iterdir():
            connection.execute(f"create table {file.stem} as from {quote_literal(file)}")


def build_cohort(
    directory: Path, memory_limit: str | None = None, cluster: Cluster | None = None
) -> None:
    """Run what `evimart responders` does before the analysis, dbt's start-up included."""
    study = directory / "study.yml"
    shutil.rmtree(directory / "out", ignore_errors=True)
    out = directory / "out"
    request = RunRequest(study=str(study), out=str(out), memory_limit=memory_limit, cohort="saved")
    with redirect_stdout(StringIO()):  # the progress events
        update_cohort_cache(request, CohortCache(load_settings(Study, study), out), cluster)


def count_rows(directory: Path) -> int:
    return sum(parquet.read_metadata(file).num_rows for file in directory.rglob("*.parquet"))


def check_cohort(directory: Path) -> str:
    cache_directory = directory / "out/.evimart/cohort"
    columns = "patient_id::bigint, index_date, treated::int, success::int, days_to_event"
    members, outcomes = (
        duckdb.read_parquet(str(cache_directory / f"int_cohort__{name}/*.parquet"))
        for name in ("members", "primary_outcomes")
    )
    joined = members.join(outcomes, "member_index").select("*, end_reason <> 'event' as success")
    found = joined.select(columns)
    truth = duckdb.read_parquet(str(directory / "truth/patients.parquet"))
    planted = truth.filter("role = 'cohort'").select(columns)
    if len(found.except_(planted)) or len(found) != len(planted):
        raise SystemExit("The cohort is not the planted one.")
    covariate_count = count_rows(cache_directory / "int_cohort__covariate_definitions")
    return f"{len(found):,} patients as planted, {covariate_count} covariates"


def run_benchmark(cohort: int, share: float, memory_limit: str | None, is_copied: bool) -> Cost:
    patients = round(cohort / COHORT_SHARE / share)
    with TemporaryDirectory() as name:
        directory = Path(name)
        simulating = measure(write_simulation, Simulation(patients, 2, share), directory)
        print(f"\n{patients:,} simulated patients, {count_rows(directory / 'claims'):,} rows")
        print(f"  simulate             {simulating}")
        cohort_cost = measure(build_cohort, directory, memory_limit)
        print(f"  cohort and variables {cohort_cost}   {check_cohort(directory)}")
        destinations = {"in a file": str(directory / "copy.duckdb"), "in memory": ":memory:"}
        for destination, database in destinations.items() if is_copied else ():
            copy = measure(copy_files, directory, database)
            ratio = cohort_cost.seconds / copy.seconds
            cpu_ratio = cohort_cost.cpu_seconds / copy.cpu_seconds
            print(
                f"  copy {destination}       {copy}   ours is {ratio:.2f} times this, "
                f"{cpu_ratio:.2f} by CPU (goal: {MAX_COPY_RATIO})"
            )
    return cohort_cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cohort", type=int, default=135_000, help="patients who qualify")
    parser.add_argument("--share", type=float, default=0.1 / COHORT_SHARE, help="with epilepsy")
    parser.add_argument("--rows", type=float, help="add patients without, to reach so many rows")
    parser.add_argument("--memory-limit", help="for DuckDB; skips the copies and the small size")
    options = parser.parse_args()
    share, is_timed = options.share, not options.memory_limit
    if options.rows:
        epilepsy_count = options.cohort / COHORT_SHARE
        share = epilepsy_count / (
            epilepsy_count + max(0, options.rows - epilepsy_count * ROWS_WITH) / ROWS_WITHOUT
        )

    large = run_benchmark(options.cohort, share, options.memory_limit, is_copied=is_timed)
    if is_timed:
        small = run_benchmark(options.cohort // 10, share, None, is_copied=False)
        print(
            f"\nTen times the patients take {large.seconds / small.seconds:.1f} times as long, "
            f"{large.cpu_seconds / small.cpu_seconds:.1f} by CPU (goal: {MAX_GROWTH})"
        )


if __name__ == "__main__":
    main()
