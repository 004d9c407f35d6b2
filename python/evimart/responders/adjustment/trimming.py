"""Excluding patients whose propensity is close to 0 or 1."""

import numpy as np

from evimart.responders.adjustment.population import select_confounders
from evimart.responders.nuisance.basis import Basis
from evimart.responders.nuisance.crossfit import cross_fit
from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.weighting import fit_logistic_propensity


def trim_patients(patients: Patients, study: Study) -> Patients:
    """Keep the patients with a propensity between `study.trim` and 1 - `study.trim`."""
    if study.adjustment not in ("plain", "paper"):
        is_training, ones = patients.is_training, np.ones(len(patients))
        basis = Basis.from_columns(patients.columns, is_training)
        [propensity] = cross_fit(basis, patients.treated, ones, is_training, study.seed).predictions
    else:
        columns = select_confounders(patients, study)
        design = DesignMatrix.from_columns(columns, np.arange(len(patients)))
        propensity = fit_logistic_propensity(design, patients.treated, np.ones(len(patients)))
    rows = np.flatnonzero(np.minimum(propensity, 1 - propensity) >= study.trim)
    return patients.restrict(rows, f"Propensity between {study.trim:g} and {1 - study.trim:g}")
