"""One target's out-of-fold predictions: a regression and boosted trees, stacked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evimart.parallel import map_parallel
from evimart.responders.nuisance.basis import Basis, Scale
from evimart.responders.nuisance.boosting import (
    ResidualProblem,
    build_tree_inputs,
    choose_tree_count,
    fit_trees,
)
from evimart.responders.nuisance.family import Target
from evimart.responders.nuisance.regression import Regression, fit_regression_path, predict_all
from evimart.responders.nuisance.search import find_largest, sum_by_column
from evimart.responders.threads import choose_thread_count

_TREE_COLUMN_COUNT = 24
_ARM = Scale(0, 1, 0, 1, (0.0,), (0.0,), is_flag=True)


@dataclass(frozen=True)
class CrossFit:
    predictions: np.ndarray  # one row, or with a treatment two: comparator, then treated
    evidence: np.ndarray  # for each covariate, about the squared z statistic of its main effects


def cross_fit(
    basis: Basis,
    values: np.ndarray,
    weights: np.ndarray,
    is_training: np.ndarray,
    seed: int,
    treated: np.ndarray | None = None,
    exposure: np.ndarray | None = None,
) -> CrossFit:
    """Predict a training row from the other folds, and a test row from the mean of all folds.

    Args:
        basis: The covariates.
        values: The target. It may be NaN where `weights` is 0.
        weights: Row weights.
        is_training: The rows that the models are fitted on.
        seed: Determines the folds.
        treated: If given, the arm is a covariate, and the target is predicted under each arm.
        exposure: If given, `values` flags events, and their rate per unit of exposure is predicted.
    """
    column_count, is_known = len(basis.columns), is_training & (weights > 0)
    known = values[is_known].astype(float)
    centre = np.average(known, weights=weights[is_known])
    is_constant = known.min() == known.max() if exposure is None else not known.any()
    if len(known) < 10 or is_constant or not column_count:
        return CrossFit(
            np.full((1 + (treated is not None), len(values)), centre), np.zeros(column_count)
        )

    is_binary = bool(np.isin(known, (0, 1)).all())
    centre, spread = (0.0, 1.0) if is_binary else (centre, known.std())
    target = Target(
        np.where(is_known, (values - centre) / spread, 0),
        np.where(is_known, weights / weights[is_known].mean(), 0),
        is_binary,
        exposure,
    )
    arms = np.zeros(len(values), int) if treated is None else treated.astype(int)
    folds = _assign_folds(is_training, 4 * is_known + 2 * arms + is_binary * target.values, seed)
    models = _FoldModels(basis, target, folds, None if treated is None else arms)

    fits = models.fit_regressions()
    evidence = np.mean([_sum_main_evidence(fit, column_count) for fit in fits], axis=0)
    links = models.stack(models.predict_links(fits, seed), arms)
    return CrossFit(centre + spread * target.invert_link(links), evidence)


def _assign_folds(is_training: np.ndarray, strata: np.ndarray, seed: int) -> np.ndarray:
    """Return each training row's fold, stratified by `strata`, and -1 for test rows."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(is_training))
    rows = rows[np.argsort(strata[rows], kind="stable")]
    folds = np.full(len(is_training), -1)
    folds[rows] = np.arange(len(rows)) % (
        5 if len(rows) < 8_000 else 4 if len(rows) < 40_000 else 3
    )
    return folds


def _sum_main_evidence(fit: Regression, column_count: int) -> np.ndarray:
    is_main = [all(factor.column < column_count for factor in feature) for feature in fit.features]
    return sum_by_column(fit.features, fit.evidence * is_main, column_count + 1)[:column_count]


class _FoldModels:
    def __init__(
        self, basis: Basis, target: Target, folds: np.ndarray, arms: np.ndarray | None
    ) -> None:
        self.target, self.folds = target, folds
        self.arm = None if arms is None else len(basis.columns)
        self.basis = basis if arms is None else _append_arm(basis, arms)
        self.counterfactual_bases = (
            [basis] if arms is None else [_append_arm(basis, np.full(len(arms), a)) for a in (0, 1)]
        )

    def split_rows(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of a fold's training rows and of its held-out rows."""
        is_known, is_held_out = self.target.weights > 0, self.folds == fold
        return np.flatnonzero(is_known & ~is_held_out), np.flatnonzero(is_known & is_held_out)

    def fit_regressions(self) -> list[Regression]:
        """Fit each fold's regression, at the point of the path with the lowest total loss."""

        def evaluate_path(fold: int) -> tuple[list[Regression], np.ndarray]:
            training, held_out = self.split_rows(fold)
            path = fit_regression_path(
                self.basis.take(training), self.target.take(training), self.arm
            )
            features = {feature for fit in path for feature in fit.features}
            links = predict_all(path, self.basis.take_for(features, held_out))
            return path, self.target.take(held_out).compute_loss(links)

        def refit_best(fold: int) -> Regression:
            training, fit = self.split_rows(fold)[0], paths[fold][best]
            return fit.refit(
                self.basis.take_for(fit.features, training), self.target.take(training)
            )

        paths, losses = zip(*self._map_folds(evaluate_path), strict=True)
        best = np.sum(losses, axis=0).argmin()
        return self._map_folds(refit_best)

    def _map_folds[T](self, function: Callable[[int], T]) -> list[T]:
        fold_indices = range(self.folds.max() + 1)
        return map_parallel(function, fold_indices, choose_thread_count(len(self.folds)))

    def predict_links(self, fits: list[Regression], seed: int) -> np.ndarray:
        """Return predictions indexed by model (regression, trees), arm and row."""

        def get_residuals(fold: int) -> ResidualProblem:
            return ResidualProblem.from_regression(
                self.basis, columns[fold], self.target, fits[fold]
            )

        def predict(fold: int) -> np.ndarray:
            shares = (self.folds == fold) + (self.folds < 0) / len(fits)
            rows = np.flatnonzero(shares)
            links = np.array([fits[fold].predict(basis) for basis in self.counterfactual_bases])
            steps = np.zeros_like(links)
            if tree_count:
                trees = fit_trees(
                    get_residuals(fold).take(self.split_rows(fold)[0]), tree_count, seed
                )
                for basis, link, step in zip(self.counterfactual_bases, links, steps, strict=True):
                    inputs = build_tree_inputs(
                        basis, columns[fold], link - self.target.fit_intercept()
                    )
                    step[rows] = trees.predict(inputs[rows])
            return np.array([links, steps]) * shares

        column_count = len(self.basis.columns)
        columns = [
            find_largest(sum_by_column(f.features, f.evidence, column_count), _TREE_COLUMN_COUNT)
            for f in fits
        ]
        first = get_residuals(0)
        training, held_out = self.split_rows(0)
        tree_count = choose_tree_count(first.take(training), first.take(held_out), seed)
        return np.sum(self._map_folds(predict), axis=0)

    def stack(self, predictions: np.ndarray, arms: np.ndarray) -> np.ndarray:
        """Weigh the two models by their out-of-fold predictions, and undo residual shrinkage.

        Each arm gets a free intercept, so the penalties leave the average effect alone.
        """
        rows = np.flatnonzero(self.target.weights > 0)
        links, steps = predictions
        centre = links[arms[rows], rows].mean()
        intercepts = np.eye(len(links))[:, :, None] * np.ones(len(arms))
        parts = np.array([links - centre, steps, *intercepts])
        prior_mean = np.r_[1.0, 0.5, np.full(len(links), centre)]
        design, target = parts[:, arms[rows], rows], self.target.take(rows)
        penalties = np.r_[10.0, 4.0, np.full(len(links), 0.3)] * target.estimate_dispersion(
            prior_mean @ design
        )
        return np.tensordot(
            target.fit_ridge(design, penalties, prior_mean, prior_mean), parts, axes=1
        )


def _append_arm(basis: Basis, arms: np.ndarray) -> Basis:
    return basis.join(Basis([arms.astype(np.float32)], [_ARM]))
