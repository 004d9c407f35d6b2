"""Curves and products of the covariates that confound, for the weights to balance.

Both nuisance models shrink such terms, and the product of their errors biases the effect.
"""

import numpy as np

from evimart.responders.nuisance import Nuisance
from evimart.responders.nuisance.basis import Basis, Feature
from evimart.responders.nuisance.search import FeatureSearch, find_largest, list_products
from evimart.responders.patients.prepared import Patients

_MAX_COLUMNS = 30
_MAX_ROWS = 20_000  # for the search; patients are in random order
_MAX_CANDIDATES = 200
_MAX_TERMS = 25
_MIN_Z_PRODUCT = 4.0  # of a term's z statistics for the treatment and for the outcome


def select_nonlinear_terms(
    patients: Patients, nuisance: Nuisance, rows: np.ndarray
) -> list[np.ndarray]:
    """Return every patient's values of the terms that predict treatment and outcome in `rows`."""
    evidence = nuisance.treatment_evidence + nuisance.outcome_evidence
    columns = [patients.columns[j] for j in find_largest(evidence, _MAX_COLUMNS)]
    is_searched = np.zeros(len(patients), bool)
    is_searched[rows[~np.isnan(patients.outcome[rows])][:_MAX_ROWS]] = True
    if not columns or is_searched.sum() < 10 * len(columns):
        return []
    basis = Basis.from_columns(columns, is_searched)
    sample, treated = basis.take(np.flatnonzero(is_searched)), patients.treated[is_searched] * 1.0
    linear = np.vstack([np.ones(len(treated)), sample.evaluate(sample.main_effects)])
    outcome = patients.outcome[is_searched]
    outcome = _residualize(outcome[None] - outcome.mean(), np.vstack([linear, treated]))
    targets = np.vstack([_residualize(treated[None], linear), outcome])
    if not (deviations := targets.std(axis=1, keepdims=True)).all():
        return []
    targets /= deviations
    candidates = _list_candidates(
        sample, targets, np.log1p(np.sort(evidence)[::-1][: len(columns)])
    )
    values = _residualize(sample.evaluate(candidates), linear)
    selected = _select_forward(values @ values.T, targets @ values.T)
    return list(basis.evaluate([candidates[index] for index in selected]))


def _residualize(values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """Return each row of `values` less its least-squares fit on the rows of `regressors`."""
    inverse = np.linalg.pinv(regressors @ regressors.T, hermitian=True)
    return values - (values @ regressors.T @ inverse) @ regressors


def _list_candidates(basis: Basis, targets: np.ndarray, log_prior: np.ndarray) -> list[Feature]:
    features: list[Feature] = [
        (factor,)
        for j in range(len(basis.columns))
        for factor in (*basis.list_steps(j), *basis.list_curves(j))
    ]
    searches = [FeatureSearch(basis, target, np.ones(len(target))) for target in targets]
    for search in searches:
        for pair in search.find_interactions(log_prior, 20):
            features += list_products(basis, pair)
    features = list(dict.fromkeys(features))
    gains = np.sum([search.compute_gains(features) for search in searches], axis=0)
    return [features[index] for index in find_largest(gains, _MAX_CANDIDATES)]


def _select_forward(gram: np.ndarray, slopes: np.ndarray) -> list[int]:
    """Add the term with the largest product of partial z statistics, while it is large enough.

    Args:
        gram: The candidates' cross-products.
        slopes: Their products with the two standardised targets, a row for each.
    """
    selected: list[int] = []
    while len(selected) < min(_MAX_TERMS, len(gram)):
        # A term that is nearly spanned, or that few patients have, is left out.
        products = np.abs(slopes.prod(axis=0)) / np.where(np.diag(gram) > 5, np.diag(gram), np.inf)
        if products[best := int(products.argmax())] < _MIN_Z_PRODUCT:
            break
        selected.append(best)
        projection = gram[best] / gram[best, best]
        slopes = slopes - np.outer(slopes[:, best], projection)
        gram = gram - np.outer(gram[best], projection)
    return selected
