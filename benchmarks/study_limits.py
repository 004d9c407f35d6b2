"""Run a study at and just past each limit of docs/study.md: python -m benchmarks.study_limits

Each runs in a new process, under a cap on memory and time, on 3,000 simulated patients.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.limits import print_capped_run
from evimart.responders.patients.covariates import MAX_COVARIATES, MAX_LEVELS
from evimart.responders.study import MAX_ANALYSES, MAX_BOOTSTRAPS, MAX_SUBGROUPS, MAX_TERMS
from tests.responders.studies import analyse_table, simulate_table

PATIENT_COUNT, SIMULATED_COVARIATE_COUNT = 3_000, 5


def draw_flags(count: int) -> pd.DataFrame:
    flags = np.random.default_rng(1).random((PATIENT_COUNT, count)) < 0.05
    return pd.DataFrame(flags).add_prefix("x_")


# From 0 or 1, the excess over the limit, to study keys and to further `columns`.
LIMITS: dict[str, Callable[[int], dict[str, Any]]] = {
    "covariates": lambda n: {"columns": draw_flags(MAX_COVARIATES - SIMULATED_COVARIATE_COUNT + n)},
    "levels": lambda n: {
        "columns": pd.DataFrame({"x_site": np.arange(PATIENT_COUNT) % (MAX_LEVELS + n)}),
        "categorical": "x_site",
    },
    "max_terms": lambda n: {"columns": draw_flags(100), "max_terms": MAX_TERMS + n},
    "bootstraps": lambda n: {"bootstraps": MAX_BOOTSTRAPS + n},
    "subgroups": lambda n: {"subgroups": [f"x1 > {40 + i / 3}" for i in range(MAX_SUBGROUPS + n)]},
    "analyses": lambda n: {"analyses": [{"name": i, "seed": i} for i in range(MAX_ANALYSES + n)]},
    "match_ratio": lambda n: {"adjustment": "matched", "match_ratio": 100 + n},
    "strata": lambda n: {"adjustment": "stratified", "strata": 1_000 + n},
}


def run_study(name: str, excess: int) -> None:
    keys = LIMITS[name](excess)
    table = simulate_table(PATIENT_COUNT).join(keys.pop("columns", pd.DataFrame()))
    with tempfile.TemporaryDirectory() as directory:
        table.to_parquet(path := Path(directory, "patients.parquet"))
        analyse_table(path, **keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=LIMITS, default=LIMITS)
    for name in parser.parse_args().only:
        for excess in (0, 1):
            print_capped_run(name, bool(excess), partial(run_study, name, excess))


if __name__ == "__main__":
    main()
