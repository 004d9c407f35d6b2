"""Time each command beside another release: python -m benchmarks.releases OTHER_CHECKOUT

The other checkout needs its own .venv. The two alternate, each with a warm cache of the parsed
project and no cached cohort.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.everything import run_in_subprocess, write_search, write_table
from benchmarks.measure import SHARED, Cost, time_program
from evimart.paths import PROJECT_DIRECTORY


def list_commands(inputs: Path, out: Path) -> dict[str, list[object]]:
    review = SHARED / "data" / "exports" / "one_review"
    paths = ["--target-path", out / "target", "--log-path", out / "logs"]
    return {
        "--help": ["evimart", "--help"],
        "responders, a table": [
            "evimart",
            "responders",
            inputs / "table.yml",
            "--out",
            out / "table",
        ],
        "responders, a large table": [
            *("evimart", "responders", inputs / "large" / "table.yml", "--out", out / "large")
        ],
        "responders, claims": ["evimart", "responders", inputs / "study.yml", "--out", out],
        "trials, simulated": ["evimart", "trials", inputs / "search.ris", "--out", out / "search"],
        "trials, one review": ["evimart", "trials", review, "--out", out / "review"],
        "dbt run, the demo": ["dbt", "run", "--vars", f"out: '{out / 'demo'}'", *paths],
        "report": ["evimart", "report", out / "demo"],
        "export": ["evimart", "export", out / "demo"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_checkout", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the titles of the commands to time")
    options = parser.parse_args()
    checkouts = [options.other_checkout.resolve(), PROJECT_DIRECTORY]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        run_in_subprocess(write_table, directory, 1_500, 40)
        (directory / "large").mkdir()
        run_in_subprocess(write_table, directory / "large", 135_000, 682)
        run_in_subprocess(write_search, directory, 100)
        simulate = ("simulate", "--patients", 2_000, "--seed", 202, "--out", directory)
        time_program(checkouts[0] / ".venv" / "bin" / "evimart", *simulate)
        print(f"{'Median seconds':28}{'other':>8}{'this':>8}{'ratio':>8}   Peak GB")
        for title in options.only or list_commands(directory, directory):
            costs: list[list[Cost]] = [[], []]
            warm_up_count = int("large" not in title)  # the small table has warmed the cache
            for _ in range(options.repeats + warm_up_count):
                for index, checkout in enumerate(checkouts):
                    out = directory / f"out{index}"
                    shutil.rmtree(out / ".evimart" / "cohort", ignore_errors=True)
                    program, *arguments = list_commands(directory, out)[title]
                    path = checkout / ".venv" / "bin" / str(program)
                    costs[index].append(time_program(path, *arguments, cwd=checkout))
            other, this = (
                statistics.median(cost.seconds for cost in runs[warm_up_count:]) for runs in costs
            )
            peaks = "".join(f"{max(cost.gigabytes for cost in runs):6.2f}" for runs in costs)
            print(f"{title:28}{other:8.2f}{this:8.2f}{this / other:8.2f}{peaks}", flush=True)


if __name__ == "__main__":
    main()
