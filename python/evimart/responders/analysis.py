"""The stages of a study in one process, without dbt: for tests, simulations and benchmarks."""

import pyarrow as pa

from evimart.responders.fitted import (
    FittedStudy,
    fit_populations,
    predict_nuisance,
    select_patients,
)
from evimart.responders.gates import build_gates_table
from evimart.responders.influence import build_influence_table
from evimart.responders.patients.prepared import Patients
from evimart.responders.protocol.analyses import TABLE_SOURCES, Sources
from evimart.responders.protocol.estimates import build_estimates_table
from evimart.responders.scoring.fitting import fit_scores
from evimart.responders.scoring.groups import build_score_curves_table, build_score_groups_table
from evimart.responders.scoring.risk_quarters import build_risk_quarters_table
from evimart.responders.scoring.tables import build_patient_scores_table, build_scores_table
from evimart.responders.scoring.validation import build_validation_table
from evimart.responders.study import Study
from evimart.responders.tables import cohort
from evimart.responders.tables.adjustment import build_weights_table
from evimart.responders.tables.curves import build_curves_table
from evimart.responders.tables.effects import build_effects_table
from evimart.responders.tables.risks import build_risks_table


def fit_study(patients: Patients, study: Study) -> FittedStudy | None:
    """Fit the nuisance models and the weights. Return None if the cohort is too small."""
    predictions = predict_nuisance(patients, study)
    return fit_populations(patients, study, predictions) if predictions else None


def run_analysis(
    patients: Patients, study: Study, *, with_scores: bool = True, sources: Sources = TABLE_SOURCES
) -> dict[str, pa.Table]:
    """Return the tables that the marts read, keyed by NAME in the model name `int_study__NAME`."""
    patients = select_patients(patients, study)
    fitted = fit_study(patients, study)
    balance, effects = cohort.build_balance_table(fitted), build_effects_table(fitted)
    estimates = build_estimates_table(fitted, sources)
    gates = build_gates_table(fitted, balance, effects, estimates)
    scores = fit_scores(fitted) if with_scores else None
    groups = build_score_groups_table(fitted, scores)
    return {
        "patients": cohort.build_patients_table(patients),
        "description": cohort.build_description_table(patients, study),
        "weights": build_weights_table(fitted),
        "balance": balance,
        "effects": effects,
        "estimates": estimates,
        "gates": gates,
        "influence": build_influence_table(fitted),
        "risks": build_risks_table(fitted),
        "curves": build_curves_table(fitted),
        "scores": build_scores_table(fitted, scores),
        "patient_scores": build_patient_scores_table(scores),
        "risk_quarters": build_risk_quarters_table(fitted),
        "score_groups": groups,
        "score_curves": build_score_curves_table(fitted, scores),
        "validation": build_validation_table(fitted, scores, gates, groups),
    }
