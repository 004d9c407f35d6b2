"""Running a simulated study without dbt, and classifying its result against the truth."""

import tempfile
from pathlib import Path

import numpy as np

from evimart.errors import InputError
from evimart.io.settings import load_settings
from evimart.responders.analysis import run_analysis
from evimart.responders.patients.prepared import prepare_patients
from evimart.responders.protocol.analyses import TABLE_SOURCES
from evimart.responders.study import Study
from tests.bias import claims_scenarios, table_scenarios
from tests.bias.studies import Truth
from tests.claims.direct import build_study
from tests.protocol.cohorts import read_sources
from tests.responders.studies import Marts

SCENARIOS = {
    name.removeprefix("write_"): function
    for module in (claims_scenarios, table_scenarios)
    for name, function in vars(module).items()
    if name.startswith("write_") and function.__module__ == module.__name__
}


def analyse_study(study_file):
    study = load_settings(Study, study_file)
    sources = TABLE_SOURCES if study.table else read_sources(build_study(study_file))
    patients = prepare_patients(sources.read_cohort(study), study)
    return Marts(run_analysis(patients, study, with_scores=False, sources=sources))


def classify_study(study_file, truth):
    """Return right, stopped (a needless refusal or failed gate) or wrong, with the figures."""
    flagged = "right" if truth.is_ambiguous else "stopped"
    try:
        results = analyse_study(study_file)
    except InputError as error:
        return flagged, str(error)
    if truth.cohort_size not in (None, len(results["cohort"])):
        return "wrong", f"{len(results['cohort'])} patients, truth {truth.cohort_size}"
    if truth.mediator in results["covariate_influence"].query("is_influential").variable.values:
        return "right", f"{truth.mediator} is named as influential"
    effects = results["average_effects"].query(
        "population == 'all' and estimator == 'doubly_robust'"
    )
    failed_gates = results["gates"].query("not is_passed")
    if effects.estimate.isna().all() or len(failed_gates):
        return flagged, f"no estimate, or failed gates: {failed_gates.explanation.tolist()}"
    [(estimate, std_error)] = effects[["estimate", "std_error"]].to_numpy()
    tolerance = min(3 * std_error, 0.1 * truth.scale + 0.2 * abs(truth.difference))
    verdict = "right" if abs(estimate - truth.difference) <= tolerance else "wrong"
    return verdict, f"{estimate:.3f} ({std_error:.3f}), truth {truth.difference:.3f}"


def classify_scenario(write_scenario, seed):
    with tempfile.TemporaryDirectory() as directory:
        truth = write_scenario(Path(directory), np.random.default_rng(seed))
        return classify_study(Path(directory) / "study.yml", Truth(**vars(truth)))
