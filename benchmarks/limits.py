"""Read inputs just inside and just past each limit of docs/files.md: python -m benchmarks.limits

Each is checked in a new process, under a cap on memory and time.
"""

import argparse
import gzip
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import duckdb

import evimart
from evimart.io.delimited import MAX_RECORD_BYTES
from evimart.io.settings import MAX_BYTES
from evimart.io.source import MAX_COLUMNS
from evimart.io.tables import MAX_ROWS
from evimart.io.text import MIN_SIZE_LIMIT_BYTES

MEMORY_CAP_BYTES, CPU_CAP_SECONDS = 12 * 10**9, 600
STUDY = "treatment: a\ntreated: 1\noutcome: y\nsuccess: 1\ncovariates: [x]\n"
ROWS = [f"{index % 2},{index % 3 % 2},{index % 7}" for index in range(100)]


def write_columns(directory: Path, is_past: bool) -> str:
    extra_count = MAX_COLUMNS - 3 + is_past
    header = "a,y,x" + "".join(f",c{index}" for index in range(extra_count))
    lines = [header, *(row + ",0" * extra_count for row in ROWS)]
    (directory / "t.csv").write_text("\n".join(lines))
    return "table: t.csv\n"


def write_long_row(directory: Path, is_past: bool) -> str:
    note = "n" * (MAX_RECORD_BYTES + (100 if is_past else -100))
    lines = ["a,y,x,note", f"1,1,1,{note}", *(f"{row}," for row in ROWS)]
    (directory / "t.csv").write_text("\n".join(lines))
    return "table: t.csv\n"


def write_rows(directory: Path, is_past: bool) -> str:
    rows = f"select range % 2 a, range % 3 % 2 y, range % 7 x from range({MAX_ROWS + is_past})"
    duckdb.execute(f"copy ({rows}) to ?", [str(directory / "t.parquet")])
    return "table: t.parquet\n"


def write_gzip(directory: Path, is_past: bool) -> str:
    lines = "".join(f"{row},{'n' * 10_000}\n" for row in ROWS).encode()
    with gzip.open(directory / "t.csv.gz", "wb") as file:
        file.write(b"a,y,x,note\n")
        for _ in range(MIN_SIZE_LIMIT_BYTES // len(lines) + is_past):
            file.write(lines)
    return "table: t.csv.gz\n"


def write_long_study(directory: Path, is_past: bool) -> str:
    (directory / "t.csv").write_text("\n".join(["a,y,x", *ROWS]))
    return f"table: t.csv\n#{'n' * (MAX_BYTES - (0 if is_past else 1_000))}\n"


LIMITS: dict[str, Callable[[Path, bool], str]] = {
    "columns": write_columns,
    "row_length": write_long_row,
    "rows": write_rows,
    "gzip": write_gzip,
    "study_file": write_long_study,
}


def print_capped_run(name: str, is_past: bool, job: Callable[[], object]) -> None:
    """Run `job` in a new process under the caps, and print its cost and whether it was refused."""
    with ProcessPoolExecutor(1) as pool:
        outcome = pool.submit(_run_under_caps, job).result()
    print(f"{name:12}{'past' if is_past else 'inside':8}{outcome}", flush=True)


def _run_under_caps(job: Callable[[], object]) -> str:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))
    start = time.process_time()
    try:
        job()
        outcome = "accepted"
    except evimart.InputError as error:
        outcome = f"refused: {str(error)[-70:]}"
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return f"{time.process_time() - start:6.1f} CPU s {gigabytes:5.2f} GB  {outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=LIMITS, default=LIMITS)
    for name in parser.parse_args().only:
        for is_past in (False, True):
            with tempfile.TemporaryDirectory() as directory:
                study_file = Path(directory, "study.yml")
                study_file.write_text(STUDY + LIMITS[name](Path(directory), is_past))
                print_capped_run(name, is_past, partial(evimart.check_study, study_file))


if __name__ == "__main__":
    main()
