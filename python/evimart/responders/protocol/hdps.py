"""Selecting covariates as the high-dimensional propensity score does (Schneeweiss et al. 2009)."""

from collections import Counter
from dataclasses import replace

import numpy as np

from evimart.responders.patients.covariates import Covariate
from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.bross import compute_log_bias

# The labels of `claims.labels.list_code_families`.
CODE_FAMILIES = (
    *("All diagnoses", "All drugs", "All procedures", "All observations", "Diagnoses ever"),
)


def select_by_bias(patients: Patients, study: Study) -> Patients:
    """Keep the `study.hdps` candidates with the largest potential bias, and every other covariate.

    The candidates are the flags of single codes from claims, or a table's flags. The ranking reads
    the outcome, so it uses only the training rows.
    """
    column_counts = Counter(covariate.source.name for covariate in patients.covariates)

    def is_candidate(covariate: Covariate) -> bool:
        source = covariate.source
        is_listed = source.name in study.required_variables or column_counts[source.name] > 1
        is_empirical = bool(study.table) or source.family in CODE_FAMILIES
        return source.kind == "flag" and is_empirical and not is_listed

    candidates = [covariate for covariate in patients.covariates if is_candidate(covariate)]
    rows = np.flatnonzero(patients.is_training & ~patients.is_missing)
    if study.is_numeric:
        is_event = patients.outcome[rows] > np.median(patients.outcome[rows])
    else:
        is_event = patients.outcome[rows] == 0
    flags = [candidate.values[rows] > 0 for candidate in candidates]
    biases = np.abs(compute_log_bias(flags, patients.treated[rows], is_event))
    dropped = {candidates[j].name for j in np.argsort(-biases, kind="stable")[study.hdps :]}
    return replace(patients, covariates=[c for c in patients.covariates if c.name not in dropped])
