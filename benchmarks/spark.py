"""The cohort on Spark and on DuckDB at two sizes, and what the paper's claims would take.

Spark runs in one process, on all of this machine's cores. It takes several minutes.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.claims import build_cohort, check_cohort, count_rows, measure
from evimart.demo.claims.planted import COHORT_SHARE
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.runner.spark.cluster import Cluster

PAPER_PATIENTS, PAPER_COHORT = 21_000_000, 135_000
PAPER_SHARE = PAPER_COHORT / PAPER_PATIENTS / COHORT_SHARE


def sum_task_metrics(events: Path) -> Counter[str]:
    """Sum the bytes shuffled and written, from Spark's event log."""
    totals: Counter[str] = Counter()
    for file in events.iterdir():
        for line in file.read_text().splitlines():
            if metrics := json.loads(line).get("Task Metrics"):
                totals["shuffled"] += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
                totals["written"] += metrics["Output Metrics"]["Bytes Written"]
    return totals


def run_benchmark(patients: int) -> dict[str, float]:
    with TemporaryDirectory() as name:
        directory = Path(name)
        write_simulation(Simulation(patients, 2, PAPER_SHARE), directory)
        rows = count_rows(directory / "claims")
        duckdb = measure(build_cohort, directory)
        check_cohort(directory)

        (directory / "events").mkdir()
        (directory / "spark-defaults.conf").write_text(
            f"spark.eventLog.enabled true\nspark.eventLog.dir {directory / 'events'}\n"
            "spark.eventLog.compress false\nspark.eventLog.rolling.enabled false\n"
        )
        os.environ["SPARK_CONF_DIR"] = name
        spark = measure(build_cohort, directory, None, Cluster("local[*]"))
        totals = sum_task_metrics(directory / "events")
        print(f"{patients:,} simulated patients, {rows:,} rows: {check_cohort(directory)}")
    return {
        "DuckDB, s": duckdb.seconds,
        "DuckDB, CPU s": duckdb.cpu_seconds,
        "Spark, s": spark.seconds,
        "Spark, CPU s": spark.cpu_seconds,
        "Spark's shuffle, MB": totals["shuffled"] / 1e6,
        "Spark's scratch, MB": totals["written"] / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, nargs=2, default=[50_000, 500_000])
    small_count, large_count = parser.parse_args().patients
    small, large = run_benchmark(small_count), run_benchmark(large_count)
    print(f"\n{'':20}{small_count:>12,}{large_count:>12,}{PAPER_PATIENTS:>12,} (extrapolated)")
    for name in small:
        slope = (large[name] - small[name]) / (large_count - small_count)
        paper = large[name] + slope * (PAPER_PATIENTS - large_count)
        print(f"{name:20}{small[name]:12,.0f}{large[name]:12,.0f}{paper:12,.0f}")


if __name__ == "__main__":
    main()
