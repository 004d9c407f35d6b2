"""Testing another study's frozen scores. Every patient is then a test row."""

from dataclasses import replace

import numpy as np

from evimart.claims.covariate_tables import compute_covariate_digest
from evimart.errors import InputError
from evimart.io.names import find_column
from evimart.responders.patients.covariates import decode_column
from evimart.responders.patients.prepared import Patients
from evimart.responders.portable.application import (
    check_columns,
    check_design,
    compute_covariates,
    explain_unscorable,
    find_unscorable,
)
from evimart.responders.portable.score_file import Origin, ScoreFile, load_score_file
from evimart.responders.study import Study

_MAX_UNSCORABLE_SHARE = 0.2


def describe_origin(patients: Patients, study: Study) -> Origin:
    labels, follow_up = patients.labels, patients.follow_up
    return Origin(
        name=labels.name,
        is_simulated=study.simulated,
        treated_label=labels.treated,
        comparator_label=labels.comparator,
        outcome_label=labels.outcome,
        is_numeric=study.is_numeric,
        direction=study.direction,
        time_label=labels.time,
        time_column=study.time,
        horizon=follow_up.horizon if follow_up else None,
        death_strategy=None if patients.is_death is None else study.death_strategy,
        covariate_digest=compute_covariate_digest(study) if study.claims else None,
        training_patients=int(patients.is_training.sum()),
    )


def select_scorable_patients(patients: Patients, study: Study) -> Patients:
    """Keep the patients whom the frozen `study.score` can score, all of them as test rows."""
    assert study.score
    file = load_score_file(study.score)
    check_design(file, study)
    _check_same_question(file.study, describe_origin(patients, study), study)
    # The nuisance models of this database are cross-fitted on all of its rows.
    patients = replace(patients, is_training=np.ones(len(patients), bool), is_external=True)
    if not len(patients):
        return patients
    unscorable = find_unscorable(file, file.scores, compute_frozen_covariates(file, patients))
    if not unscorable:
        return patients
    is_scored = ~np.any(list(unscorable.values()), axis=0)
    if is_scored.mean() < 1 - _MAX_UNSCORABLE_SHARE:
        column = max(unscorable, key=lambda column: unscorable[column].sum())
        raise InputError(
            f"{study.score} cannot score {1 - is_scored.mean():.0%} of the patients, most often "
            f"because {explain_unscorable(column)}. Recode that column as in the original study."
        )
    return patients.restrict(np.flatnonzero(is_scored), "The frozen scores can be computed")


def compute_frozen_covariates(file: ScoreFile, patients: Patients) -> np.ndarray:
    """Compute `file.covariates` by the original study's definitions, not by this one's."""
    available = list(dict.fromkeys(covariate.source.name for covariate in patients.covariates))
    names = [column.name for column in file.list_columns(*file.scores)]
    check_columns("The list of the study's `covariates`", names, available)
    columns = {
        name: decode_column(patients.covariates, find_column(name, available) or name)
        for name in names
    }
    return compute_covariates(file, file.scores, columns, len(patients))


def _check_same_question(original: Origin, current: Origin, study: Study) -> None:
    """Raise InputError if the frozen scores predict something other than this study's outcome."""

    def refuse(difference: str) -> InputError:
        return InputError(f"{study.score} was fitted {difference}.")

    if (original.is_numeric, original.direction) != (current.is_numeric, current.direction):
        success = "higher" if original.direction > 0 else "lower"
        kind = f"numeric outcome with `success: {success}`"
        raise refuse(
            f"on a {kind if original.is_numeric else 'binary outcome'}, unlike this study's"
        )
    if (original.treated_label, original.comparator_label) == (
        current.comparator_label,
        current.treated_label,
    ):
        raise refuse(f"with {original.treated_label} as `treated`. Swap this study's arms")
    if original.horizon and current.horizon not in (None, original.horizon) and not study.horizon:
        raise refuse(
            f"at {original.time_label} = {original.horizon:g}. Set `horizon` to the same time, in "
            "this study's unit"
        )
    strategies = original.death_strategy, current.death_strategy
    if all(strategies) and strategies[0] != strategies[1]:
        raise refuse(f"with `death_strategy: {strategies[0]}`. Set the same in this study")
