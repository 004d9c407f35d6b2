"""A sparse regression that selects features in rounds: linear terms, then curves and products.

Each round searches the residual for features and runs the lasso on the quadratic expansion of
the loss. The last round yields a path of fits, among which cross-validation chooses.
"""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.linear_model import lasso_path

from evimart.responders.nuisance.basis import Basis, Feature
from evimart.responders.nuisance.family import Target
from evimart.responders.nuisance.search import (
    FeatureMatrix,
    FeatureSearch,
    find_largest,
    list_products,
    sum_by_column,
)

_THRESHOLDS = np.array([6, 4, 3, 2.4, 1.9, 1.5, 1.1])  # the z statistic at which a feature enters
_SEARCH_THRESHOLD = 2.2
_RELAXATIONS = (1.0, 0.35, 0.08)  # the share of the lasso's shrinkage that is kept
_MAX_ROUNDS = 4


@dataclass(frozen=True)
class Regression:
    features: list[Feature]
    coefficients: np.ndarray
    intercept: float
    penalties: np.ndarray  # of the ridge regression that has these coefficients
    evidence: np.ndarray  # about each feature's squared z statistic

    def predict(self, basis: Basis) -> np.ndarray:
        return self.intercept + basis.combine(self.features, self.coefficients)

    def refit(self, basis: Basis, target: Target) -> Regression:
        """Refit on the exact loss, starting from this fit to its quadratic expansion."""
        if not target.is_binary:
            return self
        design = np.vstack([np.ones(len(target.values), np.float32), basis.evaluate(self.features)])
        start = np.r_[self.intercept, self.coefficients]
        beta = target.fit_ridge(design, np.r_[0.01, self.penalties], start)
        return Regression(self.features, beta[1:], beta[0], self.penalties, self.evidence)


def predict_all(fits: list[Regression], basis: Basis) -> np.ndarray:
    """Return a row of predictions for each fit, evaluating shared features once."""
    features = list(dict.fromkeys(feature for fit in fits for feature in fit.features))
    indices = {feature: index for index, feature in enumerate(features)}
    coefficients = np.zeros((len(fits), len(features)), dtype=np.float32)
    for row, fit in zip(coefficients, fits, strict=True):
        row[[indices[feature] for feature in fit.features]] = fit.coefficients
    return np.array([[fit.intercept] for fit in fits]) + coefficients @ basis.evaluate(features)


class _QuadraticLoss:
    """The loss as a quadratic in the coefficients of some features, about a current fit."""

    def __init__(
        self, basis: Basis, target: Target, features: list[Feature], link: np.ndarray
    ) -> None:
        weights = target.compute_curvature(link)
        response = link + target.compute_gradient(link) / weights
        self.features, self.size = features, weights.sum()
        self.mean = weights @ response / self.size
        response = (response - self.mean) * np.sqrt(weights)
        design = FeatureMatrix.from_features(basis, features, weights)
        self.means, self.deviations = design.means, design.deviations
        self.gram, self.slopes = design.compute_gram(), design.dot(response)
        self.gram[np.diag_indices(len(features))] += 1e-4 * self.size  # for collinear features
        self.norm = np.sqrt(response @ response) + 1e-9
        # Without it, a flag that separates the outcomes would have no finite coefficient.
        self.min_penalties = target.is_binary * 0.1 / self.deviations**2

    def fit_path(
        self, thresholds: np.ndarray, relaxations: tuple[float, ...], dispersion: float
    ) -> list[Regression]:
        strengths = thresholds * np.sqrt(dispersion * self.size)
        return [
            self._relax(beta, strength * relaxation, dispersion)
            for beta, strength in zip(self._solve_lasso(strengths), strengths, strict=True)
            for relaxation in relaxations
        ]

    def _solve_lasso(self, strengths: np.ndarray) -> np.ndarray:
        if not self.features:
            return np.zeros((len(strengths), 0))
        # Given cross-products, the solver reads only the shape of X and the norm of y.
        _, path, _ = lasso_path(
            np.asfortranarray(self.slopes[None] / self.norm),
            np.array([self.norm]),
            alphas=strengths,
            precompute=self.gram,
            Xy=self.slopes,
            check_input=False,
            tol=5e-4,
            max_iter=20_000,
        )
        return path.T

    def _relax(self, lasso: np.ndarray, strength: float, dispersion: float) -> Regression:
        """Refit with ridge penalties `strength` / |coefficient|, which relax the lasso."""
        selected = np.flatnonzero(lasso)
        gram, deviations = self.gram[np.ix_(selected, selected)], self.deviations[selected]
        penalties = strength / np.abs(lasso[selected]) + self.min_penalties[selected]
        beta = np.linalg.solve(gram + np.diag(penalties), self.slopes[selected])
        return Regression(
            [self.features[index] for index in selected],
            beta / deviations,
            self.mean - self.means[selected] @ (beta / deviations),
            penalties * deviations**2,
            beta**2 * np.diag(gram) / dispersion,
        )


def fit_regression_path(basis: Basis, target: Target, arm: int | None) -> list[Regression]:
    """Return fits from the sparsest to the densest. `arm` is the treatment's column, if any."""
    link = np.full(len(target.values), target.fit_intercept())
    dispersion = target.estimate_dispersion(link)
    fit = Regression([], np.zeros(0), link[0], np.zeros(0), np.zeros(0))
    for round_number in range(_MAX_ROUNDS):
        search = FeatureSearch(basis, target.compute_gradient(link), target.compute_curvature(link))
        candidates = basis.main_effects + (
            _list_nonlinear_features(search, fit, dispersion, arm) if round_number else []
        )
        gains = search.compute_gains(candidates) / dispersion
        candidates = [candidates[index] for index in find_largest(gains, 250) if gains[index] > 1.5]
        expansion = _QuadraticLoss(
            basis, target, list(dict.fromkeys(fit.features + candidates)), link
        )

        loss, parameter_count = target.compute_loss(link), len(fit.features)
        # For a numeric target, the noise level and the fit converge jointly.
        for _ in range(1 if target.is_binary else 2):
            (fit,) = expansion.fit_path(np.array([_SEARCH_THRESHOLD]), (0.35,), dispersion)
            fit = fit.refit(basis, target)
            link = fit.predict(basis)
            dispersion = target.estimate_dispersion(link, 2 * len(fit.features))
        null_gain = 3 * max(len(fit.features) - parameter_count, 0) * dispersion
        if round_number and loss - target.compute_loss(link) < null_gain + 0.02 * loss:
            break
    return expansion.fit_path(_THRESHOLDS, _RELAXATIONS, dispersion)


def _list_nonlinear_features(
    search: FeatureSearch, fit: Regression, dispersion: float, arm: int | None
) -> list[Feature]:
    """List candidate curves and products, favouring the variables of `fit`."""
    basis = search.basis
    log_prior = dispersion * np.log1p(sum_by_column(fit.features, fit.evidence, len(basis.columns)))
    candidates: list[Feature] = [
        (factor,)
        for j in search.find_nonlinear_columns(10, log_prior)
        for factor in (*basis.list_steps(j, is_fine=True), *basis.list_curves(j))
    ]
    if arm is not None:
        log_prior[arm] = log_prior.max() + dispersion
        contrast = basis.columns[arm] - basis.columns[arm].mean()
        main_effects = [
            main_effect for main_effect in basis.main_effects if main_effect[0].column != arm
        ]
        modifying = FeatureSearch(basis, search.gradient * contrast, search.weights * contrast**2)
        for index in find_largest(modifying.compute_gains(main_effects), 12):
            candidates += list_products(basis, (main_effects[index][0], basis.get_main_factor(arm)))
    for pair in search.find_interactions(log_prior, 30):
        candidates += list_products(basis, pair)
    return list(dict.fromkeys(candidates))
