"""Repeated sequential cross-fitting, which tests a method on all rows without one fixed split.

A repeat puts the rows into folds in a random order. Each fold tests the effects that were fitted
on the folds before it, so that under the null hypothesis the folds' z statistics are martingale
differences and their weighted sum is standard normal. The repeats' sums are then averaged.

Rows enter only through sums over blocks, so a repeat costs the same at any number of rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, ndtr
lazy from scipy.optimize import brentq

from evimart.responders.nuisance.basis import Feature
from evimart.responders.nuisance.search import FeatureMatrix, find_largest, split_features
from evimart.responders.orthogonal.data import ScoreData
from evimart.responders.orthogonal.heterogeneity import list_test_features
from evimart.responders.orthogonal.prior import Prior
from evimart.responders.orthogonal.pseudo_outcomes import (
    Effect,
    PseudoOutcomes,
    compute_mean_derivatives,
    compute_pseudo_outcomes,
)

SIGNIFICANCE_LEVEL = 0.05
_CRITICAL_Z = 2.0627  # the value at which `combine_repeats` gives the significance level
_FOLD_COUNT = 8
_BLOCKS_PER_FOLD = 32
_MAX_FEATURES = 500
_GRAM_ROWS = 8_000
_BATCH_REPEATS, _MAX_REPEATS = 25, 400
_PRIOR_VARIANCE = 9.0  # of a modifier's true z statistic in all rows
_INCLUSION_ODDS = 0.3  # that one of the single effects is not null


@dataclass(frozen=True)
class CrossFitTest:
    """A one-sided test that the effect rises with its prediction from other rows.

    Attributes:
        p_value: Combined over the repeats.
        repeat_count: The number of repeats.
        stability: The share of repeats that alone give the combined result.
        predictions: For the first rows, the mean prediction of all fits, up to a linear transform.
    """

    p_value: float
    repeat_count: int
    stability: float
    predictions: np.ndarray

    def compute_agreement(self, score: np.ndarray) -> float:
        """Correlate `score`, given for all rows, with the predictions that were tested."""
        score = score[: len(self.predictions)]
        if not (np.ptp(score) and np.ptp(self.predictions)):
            return 0.0
        return float(np.corrcoef(score, self.predictions)[0, 1])


def combine_repeats(mean_z: float) -> float:
    """Return a one-sided p-value for the mean of exchangeable standard normal statistics.

    It is the probability of the normal tail whose conditional mean is `mean_z`. By the
    Hardy-Littlewood maximal inequality it is valid under any dependence and any stopping rule.
    """
    if mean_z < 1e-6:
        return 1.0
    threshold = brentq(lambda t: np.sqrt(2 / np.pi) / erfcx(t / np.sqrt(2)) - mean_z, -10, mean_z)
    return float(ndtr(-threshold))


class CrossFitter:
    """Fits effects on the scale `effect`, and tests them on that scale or as absolute gains.

    Args:
        data: All rows, which must be fittable.
        effect: The scale on which effects are additive in the features.
        max_terms: The maximum number of features in one fit.
        seed: Seeds the repeats.
    """

    def __init__(self, data: ScoreData, effect: Effect, max_terms: int, seed: int) -> None:
        self._max_terms, self._seed = min(max_terms, 10), seed
        prior = Prior.from_data(data, effect)
        features, probabilities, _ = list_test_features(prior)
        indices = find_largest(probabilities, _MAX_FEATURES)
        features = [features[index] for index in indices]
        self._log_odds = np.log(_INCLUSION_ODDS * probabilities[indices]).astype(np.float32)

        relative = compute_pseudo_outcomes(data, effect)
        absolute = compute_pseudo_outcomes(data, "difference")
        self._derivatives = compute_mean_derivatives(data, effect)
        sample, weights = prior.basis.take(slice(_GRAM_ROWS)), relative.weights[:_GRAM_ROWS]
        self._design = FeatureMatrix.from_features(sample, features, weights)
        self._gram = (self._design.compute_gram() / weights.sum()).astype(np.float32)
        self._roots = np.sqrt(weights)

        # Row 0 is the intercept. A coefficient of 1 is one standard error of it in all rows.
        dispersion = relative.estimate_dispersion(np.full(len(data), relative.compute_mean()))
        unit = np.sqrt(dispersion * relative.weights.sum())
        self._relative_sums, self._absolute_sums = self._sum_gradients(
            prior, features, [(relative, np.ones(len(data))), (absolute, self._derivatives)]
        )
        self._training_sums = self._relative_sums / unit
        self._training_sums[:, 0] = _sum_blocks(relative.weights * relative.effects) / unit
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    def run_test(self, *, is_absolute: bool) -> CrossFitTest:
        """Add repeats until the Monte Carlo error is too small to change the result."""
        sums = self._absolute_sums if is_absolute else self._relative_sums
        z = np.zeros(0)
        for index in range(_MAX_REPEATS // _BATCH_REPEATS):
            if index == len(self._batches):
                self._batches.append(self._fit_batch(index))
            z = np.r_[z, _compute_z(*self._batches[index], sums)]
            if abs(z.mean() - _CRITICAL_Z) > 4 * z.std() / np.sqrt(len(z)):
                break
        mean = np.mean([fits[:, -1] for fits, _ in self._batches[: index + 1]], axis=(0, 1))
        predictions = mean[0] + self._design.predict(mean[1:]) / self._roots
        if is_absolute:
            predictions *= self._derivatives[: len(predictions)]
        stability = np.mean((z > _CRITICAL_Z) == (z.mean() > _CRITICAL_Z))
        return CrossFitTest(combine_repeats(z.mean()), len(z), float(stability), predictions)

    def _sum_gradients(
        self,
        prior: Prior,
        features: list[Feature],
        targets: list[tuple[PseudoOutcomes, np.ndarray]],
    ) -> np.ndarray:
        """Sum, by block, the covariance of each target's effects with its factor times a feature.

        Returns:
            An array indexed by target, block and feature, with the intercept first.
        """
        gradients = np.array([t.weights * (t.effects - t.compute_mean()) for t, _ in targets])
        factors = np.array([factor for _, factor in targets])
        shares = np.array([t.weights / t.weights.sum() for t, _ in targets]) * factors
        sums, means = [_sum_blocks(gradients * factors)[:, None]], [shares.sum(axis=1)[None]]
        weighted, start = (gradients * factors).astype(np.float32), 0
        for group in split_features(features, gradients.shape[1]):
            values, columns = prior.basis.evaluate(group), slice(start, start := start + len(group))
            values -= self._design.means[columns, None].astype(np.float32)
            values /= self._design.deviations[columns, None].astype(np.float32)
            sums.append(np.array([_sum_blocks(values * gradient) for gradient in weighted]))
            means.append(values @ shares.T.astype(np.float32))
        centring = np.vstack(means).T[:, :, None] * _sum_blocks(gradients)[:, None]
        return (np.concatenate(sums, axis=1) - centring).transpose(0, 2, 1)

    def _fit_batch(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return coefficients, and a mask of the blocks that test them, by repeat and fold."""
        rng = np.random.default_rng([self._seed, index])
        ordered = np.tile(np.arange(_FOLD_COUNT), (_BATCH_REPEATS, _BLOCKS_PER_FOLD))
        folds, tested = rng.permuted(ordered, axis=1)[:, None], np.arange(1, _FOLD_COUNT)[:, None]
        slopes = ((folds < tested) @ self._training_sums).astype(np.float32)
        shares = (tested / _FOLD_COUNT).astype(np.float32)
        effects = self._fit_single_effects(slopes[..., 1:], shares)
        return np.concatenate([slopes[..., :1] / shares, effects], axis=-1), folds == tested

    def _fit_single_effects(self, slopes: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Approximate the spike-and-slab posterior mean as a sum of single effects (SuSiE).

        Args:
            slopes: Each feature's gradient in the training rows, by repeat and fold.
            shares: The share of all rows that are training rows, by fold.
        """
        precisions = shares * np.diag(self._gram) + 1 / _PRIOR_VARIANCE
        log_odds = self._log_odds - np.log(_PRIOR_VARIANCE * precisions) / 2
        effects, explained = np.zeros((2, self._max_terms, *slopes.shape), np.float32)
        for term in 2 * list(range(self._max_terms)):
            slopes = slopes + explained[term]
            exponents = log_odds + slopes**2 / precisions / 2
            maximum = np.maximum(exponents.max(axis=-1, keepdims=True), 0)
            odds = np.exp(np.maximum(exponents - maximum, -40))  # subnormal floats are slow
            total = odds.sum(axis=-1, keepdims=True) + np.exp(-maximum)
            effects[term] = odds / total * slopes / precisions
            explained[term] = shares * np.tensordot(effects[term], self._gram, axes=1)
            slopes = slopes - explained[term]
        return effects.sum(axis=0)


def _compute_z(coefficients: np.ndarray, is_tested: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return each repeat's z statistic. A fold's weight rises with the size of its training set."""
    by_block = coefficients @ sums.T
    std_errors = np.sqrt(np.mean(by_block**2, axis=-1) * _BLOCKS_PER_FOLD)
    z = np.sum(by_block * is_tested, axis=-1) / np.where(std_errors > 0, std_errors, np.inf)
    weights = np.arange(1, _FOLD_COUNT) ** 0.5
    return z @ weights / np.linalg.norm(weights)


def _sum_blocks(values: np.ndarray) -> np.ndarray:
    """Sum the last axis in blocks of consecutive rows. With few rows, some blocks are empty."""
    row_count = values.shape[-1]
    starts = np.linspace(0, row_count, _FOLD_COUNT * _BLOCKS_PER_FOLD, endpoint=False).astype(int)
    return np.add.reduceat(values, starts, axis=-1) * (np.diff(starts, append=row_count) > 0)
