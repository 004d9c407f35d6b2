"""Algorithm 1: label each patient with a modelled effect, then predict the label sparsely."""

import numpy as np

from evimart.responders.paper.sample import Sample
from evimart.responders.paper.screen import compute_centred_gram
from evimart.responders.terms import Score
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import PivotedCholesky, fit_glm
from evimart.stats.links import IDENTITY, Link

_TOLERANCE = 1e-10


def fit_individual_score(sample: Sample, link: Link, max_terms: int) -> Score:
    """Fit at most `max_terms` variables to the effects that an outcome model predicts."""
    if not sample.candidates:
        return Score()
    design = DesignMatrix.from_columns(sample.candidate_columns, sample.rows)
    products = compute_centred_gram(design, sample.counts)
    rank = PivotedCholesky(products).rank + 1
    # With every product term, the one outcome model is a separate model in each arm.
    comparator, treated = (_fit_arm_model(sample, design, arm, link, rank) for arm in sample.arms)
    # The label is linear in the candidates, so their cross-products are all that selection needs.
    with_label = products @ (treated - comparator)[design.column_indices]
    selected = _select_forward(products, with_label, max_terms)
    coefficients = np.linalg.solve(products[np.ix_(selected, selected)], with_label[selected])
    return sample.build_score(selected, coefficients / design.scale[selected])


def _fit_arm_model(
    sample: Sample, design: DesignMatrix, arm: np.ndarray, link: Link, rank: int
) -> np.ndarray:
    """Fit by maximum likelihood, or with a weak ridge if a coefficient is unidentified."""
    design, weights = design.take(arm), (sample.counts * sample.outcome_weights)[arm]
    totals = design.sum_columns(weights * sample.outcome[arm])
    fit = fit_glm(design, link, weights, totals)
    if not fit.is_finite or fit.rank < rank:
        unit = 1 if link is IDENTITY else max(totals[0] / weights.sum(), 1)
        penalty = np.r_[0, np.full(design.column_count - 1, 4.0 * unit)]
        fit = fit_glm(design, link, weights, totals, penalty=penalty)
    return fit.coefficients


def _select_forward(products: np.ndarray, with_label: np.ndarray, max_terms: int) -> list[int]:
    """Select by forward least squares, sweeping each selected column out of the others."""
    floor = _TOLERANCE * np.diag(products)
    selected: list[int] = []
    first_gain = 0.0
    while len(selected) < max_terms:
        residual_variances = np.diag(products)
        gains = with_label**2 / np.where(residual_variances > floor, residual_variances, np.inf)
        # Gains that differ by rounding alone, as a category's last two levels do, go to the first.
        best = int(np.argmax(gains >= gains.max() * (1 - 1e-9)))
        first_gain = first_gain or gains[best]
        if gains[best] <= _TOLERANCE**2 * first_gain:
            break
        selected.append(best)
        with_label = with_label - products[best] * with_label[best] / residual_variances[best]
        products = products - np.outer(products[best], products[best]) / residual_variances[best]
    return selected
