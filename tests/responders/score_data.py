"""Simulated arrays for the tests of `benefit`, `orthogonal` and their cross-fitting."""

import numpy as np

from evimart.responders.nuisance import Nuisance
from evimart.responders.nuisance.basis import Basis
from evimart.responders.nuisance.crossfit import cross_fit
from evimart.responders.orthogonal.data import ScoreData

NAMES = ["age", "diabetes", "smoker", "dose", "noise"]


def simulate_covariates(rng, row_count):
    ages, flags = rng.integers(20, 90, row_count), rng.random((2, row_count)) < 0.4
    return np.column_stack([ages, *flags, rng.normal(50, 10, row_count), rng.random(row_count)])


def build_nuisance(propensity, if_treated, if_comparator):
    return Nuisance(propensity, if_treated, if_comparator, np.zeros(5), np.zeros(5))


def fit_nuisance(x, treated, outcome, is_training):
    basis, ones = Basis.from_columns(x.T, is_training), np.ones(len(x))
    treatment = cross_fit(basis, treated, ones, is_training, 1)
    return Nuisance.from_fits(treatment, cross_fit(basis, outcome, ones, is_training, 1, treated))


def build_data(x, treated, outcome, nuisance=None):
    """Fit the nuisance models on all rows, unless `nuisance` gives known ones."""
    nuisance = nuisance or fit_nuisance(x, treated, outcome, np.ones(len(x), bool))
    assert np.isfinite([nuisance.propensity, nuisance.if_treated, nuisance.if_comparator]).all()
    columns, is_binary = list(x.T), bool(np.isin(outcome, (0, 1)).all())
    basis = Basis.from_columns(columns)
    return ScoreData(columns, basis, treated, 1.0 * outcome, nuisance, is_binary)


def get_coefficients(score):
    return dict(
        zip((term.format_label(NAMES) for term in score.terms), score.coefficients, strict=True)
    )
