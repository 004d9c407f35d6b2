"""CPU time of each part of a study at two cohort sizes: python -m benchmarks.study_scaling"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import evimart
from evimart.io.settings import check_settings
from evimart.responders.adjustment.population import Adjuster
from evimart.responders.analysis import fit_study
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.protocol.estimates import build_estimates_table
from evimart.responders.protocol.hdps import select_by_bias
from evimart.responders.scoring.fitting import fit_scores
from evimart.responders.study import Study
from tests.protocol.cohorts import ON_TREATMENT, Simulation, read_sources, simulate_cohort

PROTOCOLS: dict[str, dict[str, Any]] = {
    "12 outcomes": {},
    "subgroups": {"subgroups": ["sex", "age > 65"]},
    "on treatment": {"analyses": [ON_TREATMENT]},
    "matching": {"analyses": [{"name": "a", "adjustment": "matched"}]},
    "matching with reuse": {
        "analyses": [{"name": "a", "adjustment": "matched", "estimand": "treated"}]
    },
}


def time_parts(patient_count: int, directory: Path) -> dict[str, float]:
    """Return CPU seconds by part. Each protocol includes the primary analysis's 12 outcomes."""
    seconds = {}

    @contextmanager
    def measure(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[name] = time.process_time() - start

    simulation = Simulation(
        patient_count, 30, secondary_ratios=(0.8,), control_count=10, female_factor=0.3
    )
    sources, study = read_sources(simulate_cohort(simulation)), Study(bootstraps=0)
    patients = prepare_patients(sources.read_cohort(study), study)
    with measure("nuisance models and weights"):
        fitted = fit_study(patients, study)
    assert fitted
    with measure("hdPS"):
        select_by_bias(patients, Study(hdps=10))
    for name, keys in PROTOCOLS.items():
        protocol = check_settings(Study, keys, "study.yml")
        adjuster = Adjuster(patients, protocol, fitted.adjuster.predictions)
        with measure(name):
            build_estimates_table(replace(fitted, adjuster=adjuster), sources)
    with measure("five scores"):
        scores = fit_scores(fitted)
    assert scores
    (path := directory / "score.json").write_text(scores.file.model_dump_json())
    table = pd.DataFrame({covariate.name: covariate.values for covariate in patients.covariates})
    with measure("score_patients"):
        evimart.score_patients(path, table)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=8_000, help="the smaller size")
    options = parser.parse_args()
    sizes = options.patients, 10 * options.patients
    with tempfile.TemporaryDirectory() as directory:
        time_parts(1_000, Path(directory))  # loads the modules that are imported lazily
        table = pd.DataFrame({size: time_parts(size, Path(directory)) for size in sizes})
    print(table.assign(ratio=table[sizes[1]] / table[sizes[0]]).round(2).to_string())


if __name__ == "__main__":
    main()
