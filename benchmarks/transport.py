"""A score from one claims database, frozen and tested on others: python -m benchmarks.transport"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

import evimart
from evimart.demo.claims import planted
from evimart.demo.claims.write import Simulation, write_simulation

# The second database's name, seed and layout, and the multiple of the planted effect in it.
TARGETS = (("same_effect", 12, "omop", 1), ("no_effect", 13, "tuva", 0))


def print_test(title: str, results: evimart.Results) -> None:
    tests = results.get_table("responders.score_tests").to_pandas().set_index("method")
    test = tests.loc["benefit"]
    interval = f"{test.slope_low:.2f} to {test.slope_high:.2f}"
    print(f"{title}: calibration slope {test.slope:.2f} ({interval}). {test.verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=20_000)
    patient_count = parser.parse_args().patients
    with tempfile.TemporaryDirectory() as directory:
        origin = Path(directory, "origin")
        study_file = write_simulation(Simulation(patient_count, seed=11), origin)
        print_test("origin, plain", evimart.run_study(study_file, origin, bootstraps=0))
        for name, seed, layout, multiple in TARGETS:
            out = Path(directory, name)
            effects = {key: multiple * value for key, value in planted.EFFECT_OF_NEWER.items()}
            with patch.dict(planted.EFFECT_OF_NEWER, effects):
                study_file = write_simulation(Simulation(patient_count, seed, layout=layout), out)
            results = evimart.validate_score(origin / "score.json", study_file, out)
            print_test(f"{name}, {layout}", results)

        rows = results.get_table("responders.patient_scores").to_pandas()
        validated = rows.query("method == 'benefit'").set_index("patient_id").score
        scores = evimart.score_patients(origin / "score.json", study_file).set_index("patient_id")
        difference = np.abs(scores.score[validated.index] - validated).max(skipna=False)
        print(f"`score` and `validate` differ by at most {difference:.0e} on {len(scores):,} rows")


if __name__ == "__main__":
    main()
