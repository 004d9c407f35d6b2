"""Gradient-boosted trees on the residuals of the regression."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.ensemble import HistGradientBoostingRegressor

from evimart.responders.nuisance.basis import Basis
from evimart.responders.nuisance.family import Target
from evimart.responders.nuisance.regression import Regression

_BIN_COUNT = 63
_MAX_TREES = 150
_MIN_GAIN = 0.002  # of the held-out loss


@dataclass(frozen=True)
class ResidualProblem:
    """The inputs of the trees, and the Newton step from the regression to the target."""

    inputs: np.ndarray
    gradient: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_regression(
        cls, basis: Basis, columns: list[int], target: Target, fit: Regression
    ) -> ResidualProblem:
        link = fit.predict(basis)
        inputs = build_tree_inputs(basis, columns, link - target.fit_intercept())
        return cls(inputs, target.compute_gradient(link), target.compute_curvature(link))

    @property
    def step(self) -> np.ndarray:
        return self.gradient / self.weights

    def take(self, rows: np.ndarray) -> ResidualProblem:
        return ResidualProblem(self.inputs[rows], self.gradient[rows], self.weights[rows])


def build_tree_inputs(basis: Basis, columns: list[int], centred_link: np.ndarray) -> np.ndarray:
    """Bin `columns` and the regression's predictor, with which the trees can correct its link.

    Binning here is cheaper than scikit-learn's weighted quantiles.
    """
    inputs = np.array([centred_link, *(basis.columns[j] for j in columns)], dtype=np.float32)
    return np.round(_BIN_COUNT // 2 * np.tanh(inputs / 1.6)).T


def choose_tree_count(training: ResidualProblem, held_out: ResidualProblem, seed: int) -> int:
    """Return the tree count with the lowest held-out loss, or 0 if the gain is negligible."""
    model = _build_model(training, _MAX_TREES, seed).set_params(
        early_stopping=True, n_iter_no_change=8
    )
    model.fit(
        training.inputs,
        training.step,
        training.weights,
        X_val=held_out.inputs,
        y_val=held_out.step,
        sample_weight_val=held_out.weights,
    )
    losses = -model.validation_score_
    return int(losses.argmin()) if losses.min() < losses[0] * (1 - _MIN_GAIN) else 0


def fit_trees(
    training: ResidualProblem, tree_count: int, seed: int
) -> HistGradientBoostingRegressor:
    return _build_model(training, tree_count, seed).fit(
        training.inputs, training.step, training.weights
    )


def _build_model(
    training: ResidualProblem, tree_count: int, seed: int
) -> HistGradientBoostingRegressor:
    return HistGradientBoostingRegressor(
        max_iter=tree_count,
        learning_rate=0.12,
        max_leaf_nodes=8 if len(training.step) < 10_000 else 16,
        min_samples_leaf=15,
        l2_regularization=5.0,
        max_bins=_BIN_COUNT,
        early_stopping=False,
        random_state=seed % 2**32,
    )
