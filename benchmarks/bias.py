"""Classify default results on simulated sources of bias: python -m benchmarks.bias

Runs the yardstick's scenarios and those of tests/bias. With --command, the yardstick's go through
`evimart responders` and its own classifier; otherwise all run in this process, without scores.
"""

import argparse
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import SHARED
from tests.bias.classification import SCENARIOS, classify_scenario

YARDSTICK = runpy.run_path(str(SHARED / "yardsticks" / "bias_scenarios.py"))


def classify_command(write_scenario: Callable[..., object], seed: int) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as directory:
        truth = write_scenario(Path(directory), np.random.default_rng(seed))
        command = [sys.executable, "-m", "evimart", "responders", "study.yml"]
        status = subprocess.run(command, cwd=directory, capture_output=True).returncode
        return YARDSTICK["classify_result"](status, Path(directory) / "results.duckdb", truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--patients", type=int, default=6_000, help="in our own scenarios")
    parser.add_argument("--only", nargs="+", choices=[*YARDSTICK["SCENARIOS"], *SCENARIOS])
    parser.add_argument("--command", action="store_true")
    options = parser.parse_args()
    classify = classify_command if options.command else classify_scenario
    runs = {name: partial(classify, write) for name, write in YARDSTICK["SCENARIOS"].items()}
    for name, write in () if options.command else SCENARIOS.items():
        runs[name] = partial(classify_scenario, partial(write, count=options.patients))
    for name in options.only or runs:
        seeds = range(options.first_seed, options.first_seed + options.seeds)
        results = [runs[name](seed) for seed in seeds]
        counts = Counter(verdict for verdict, _ in results)
        example = next((detail for verdict, detail in results if verdict != "right"), results[0][1])
        print(f"{name:30}{counts['right']:3} right {counts['stopped']:3} stopped", end=" ")
        print(f"{counts['wrong']:3} wrong   {example[-150:]}", flush=True)


if __name__ == "__main__":
    main()
