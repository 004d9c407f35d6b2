"""Time each feature through each interface, small and large: python -m benchmarks.everything

Every run goes into a new directory, on inputs made from seeds that nothing was tuned on.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import SHARED, time_program
from evimart.paths import PROJECT_DIRECTORY
lazy from benchmarks import linkage_scale, pages, responders_speed
lazy from evimart.io.results_file import connect_results

# Simulated patients in claims; patients and variables in a table; articles.
SIZES = {"small": (2_000, 1_500, 40, 100), "large": (176_000, 135_000, 682, 100_000)}
TABLE_STUDY = """\
table: patients.parquet
id: patient_id
treatment: treated
treated: 1
outcome: success
success: 1
covariates: ["x*"]
"""


def print_cost(title: str, program: str, *arguments: object) -> None:
    cost = time_program(program, *arguments, cwd=PROJECT_DIRECTORY)
    print(f"{title:58} {cost}", flush=True)


def run_in_subprocess(job: Callable[..., object], *arguments: object) -> None:
    """Run `job` in another process, so that its memory is not counted for later commands."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(job, *arguments).result()


def write_table(directory: Path, patients: int, variables: int) -> None:
    responders_speed.write_table(directory / "patients.parquet", patients, variables, 202)
    (directory / "table.yml").write_text(TABLE_STUDY)


def write_search(directory: Path, articles: int) -> None:
    (directory / "search.ris").write_text(
        linkage_scale.YARDSTICK["to_ris"](linkage_scale.build_large_search(articles)), "utf-8"
    )


def time_queries(out: Path) -> None:
    page, seconds = (PROJECT_DIRECTORY / "docs" / "queries.md").read_text("utf-8"), []
    for query in re.findall(r"```sql\n(.*?)```", page, re.DOTALL):
        start = time.perf_counter()
        connect_results(out).execute(query).fetchall()
        seconds.append(time.perf_counter() - start)
    print(f"{f'The slowest of {len(seconds)} documented queries':58} {max(seconds):7.2f} s")


def time_pages(out: Path) -> None:
    pages.time_pages(out)


def time_demo(directory: Path) -> None:
    print_cost("evimart --help", "evimart", "--help")
    print_cost("evimart init", "evimart", "init", directory / "init")
    paths = ("--target-path", directory / "target", "--log-path", directory / "logs")
    print_cost("dbt run, the demo", "dbt", "run", "--vars", f"out: '{directory}'", *paths)
    time_readers(directory)


def time_readers(out: Path) -> None:
    print_cost("evimart report", "evimart", "report", out)
    for kind in ("xlsx", "csv", "ris"):
        print_cost(f"evimart export --format {kind}", "evimart", "export", out, "--format", kind)
    run_in_subprocess(time_queries, out)
    run_in_subprocess(time_pages, out)


def time_jobs(directory: Path, size: str) -> None:
    simulated, patients, variables, articles = SIZES[size]
    study, out = directory / "study.yml", directory / "out"
    run_in_subprocess(write_table, directory, patients, variables)
    run_in_subprocess(write_search, directory, articles)

    def time_evimart(title: str, *arguments: object) -> None:
        print_cost(f"evimart {arguments[0]}, {title}", "evimart", *arguments)

    title = f"a table of {patients:,} by {variables}"
    time_evimart(title, "responders", directory / "table.yml", "--out", directory / "table")
    title = f"{simulated:,} patients"
    time_evimart(title, "simulate", "--patients", simulated, "--seed", 202, "--out", directory)
    time_evimart(f"the claims of {title}", "responders", study, "--out", out)
    study.write_text(study.read_text() + "\nmax_terms: 5\n")
    time_evimart("again, with one setting changed", "responders", study, "--out", out)
    search = directory / "search.ris"
    time_evimart(f"{articles:,} articles", "trials", search, "--out", out)
    time_readers(out)


def time_review(directory: Path) -> None:
    review = SHARED / "data" / "exports" / "one_review"
    print_cost(
        "evimart trials, one review's 1,687 records",
        "evimart",
        "trials",
        review,
        "--out",
        directory,
    )
    print_cost(
        "evimart train, on them", "evimart", "train", review, "--out", directory / "model.json"
    )


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "demo": time_demo,
        "small": lambda directory: time_jobs(directory, "small"),
        "review": time_review,
        "large": lambda directory: time_jobs(directory, "large"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    for name in parser.parse_args().only:
        print(f"\n{name.capitalize()}", flush=True)
        with tempfile.TemporaryDirectory() as directory:
            parts[name](Path(directory))


if __name__ == "__main__":
    main()
