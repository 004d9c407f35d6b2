"""Screening of many candidate features for those that explain a residual."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from evimart.responders.nuisance.basis import MIN_SCALE, Basis, Factor, Feature, Shape

_BLOCK_CELLS = 1_000_000  # values computed at a time, so that they stay in the cache


@dataclass(frozen=True)
class FeatureMatrix:
    """Centred and scaled features, multiplied by the square root of the row weights."""

    matrix: np.ndarray
    means: np.ndarray
    deviations: np.ndarray

    @classmethod
    def from_features(
        cls, basis: Basis, features: Sequence[Feature], weights: np.ndarray
    ) -> FeatureMatrix:
        matrix = basis.evaluate(features)
        means = matrix @ (weights / weights.sum()).astype(np.float32)
        matrix -= means[:, None]
        matrix *= np.sqrt(weights, dtype=np.float32)
        variances = np.einsum("ij,ij->i", matrix, matrix) / weights.sum()
        deviations = np.maximum(np.sqrt(variances), MIN_SCALE).astype(np.float32)
        matrix /= deviations[:, None]
        return cls(matrix, means.astype(float), deviations.astype(float))

    def compute_gram(self) -> np.ndarray:
        return (self.matrix @ self.matrix.T).astype(float)

    def dot(self, vector: np.ndarray) -> np.ndarray:
        return (self.matrix @ vector.astype(np.float32)).astype(float)

    def predict(self, coefficients: np.ndarray) -> np.ndarray:
        return (coefficients.astype(np.float32) @ self.matrix).astype(float)


def split_features(features: Sequence[Feature], row_count: int) -> Iterator[Sequence[Feature]]:
    """Split `features` into blocks whose values fit in the CPU cache."""
    size = max(_BLOCK_CELLS // row_count, 1)
    return (features[start : start + size] for start in range(0, len(features), size))


@dataclass(frozen=True)
class FeatureSearch:
    """A weighted least-squares problem: `gradient` is weight times residual.

    A feature's gain is the reduction in the sum of squares from fitting it alone. Where the weights
    are precisions, that is its squared z statistic.
    """

    basis: Basis
    gradient: np.ndarray
    weights: np.ndarray

    def compute_gains(self, features: Sequence[Feature]) -> np.ndarray:
        total = self.weights.sum()
        gradient = self.gradient - self.weights * self.gradient.sum() / total
        gradient, shares = gradient.astype(np.float32), (self.weights / total).astype(np.float32)
        is_flag = np.array([self.basis.is_flag_feature(feature) for feature in features], bool)
        slopes, means, squares = np.zeros((3, len(features)))
        for index in np.flatnonzero(is_flag).tolist():  # read in place, and not squared
            column = self.basis.columns[features[index][0].column]
            slopes[index], means[index] = column @ gradient, column @ shares
        squares[is_flag] = means[is_flag]
        others, size = np.flatnonzero(~is_flag), max(_BLOCK_CELLS // len(shares), 1)
        for start in range(0, len(others), size):
            block = others[start : start + size]
            values = self.basis.evaluate([features[index] for index in block.tolist()])
            slopes[block], means[block] = values @ gradient, values @ shares
            squares[block] = np.square(values, out=values) @ shares
        return slopes**2 / np.maximum(squares - means**2, MIN_SCALE**2) / total

    def find_nonlinear_columns(self, count: int, log_prior: np.ndarray) -> list[int]:
        """Return the `count` variables with the highest gain of a step plus `log_prior`."""
        steps = [(step,) for j in range(len(log_prior)) for step in self.basis.list_steps(j)]
        columns = np.array([step.column for (step,) in steps], dtype=int)
        best = np.full(len(log_prior), -np.inf)
        np.maximum.at(best, columns, self.compute_gains(steps) + log_prior[columns])
        return [j for j in find_largest(best, count) if np.isfinite(best[j])]

    def find_interactions(
        self, log_prior: np.ndarray, count: int, *, only_rules: bool = False
    ) -> list[tuple[Factor, Factor]]:
        """Return the `count` pairs of factors whose product gains most.

        Args:
            log_prior: Added to each variable's gain. Only the 30 highest are paired.
            count: The number of pairs.
            only_rules: Whether to exclude linear factors.
        """
        varying = [j for j in find_largest(log_prior, 30) if self.basis.scales[j].cuts]
        factors = [self.basis.get_main_factor(j) for j in varying]
        factors += [step for j in varying[:14] for step in self.basis.list_steps(j)]
        if only_rules:
            factors = [factor for factor in factors if factor.shape != "linear"]
        values = self.basis.evaluate([(factor,) for factor in factors])
        weights = self.weights.astype(np.float32)
        values -= (values @ weights / weights.sum())[:, None]
        slopes = (values * self.gradient.astype(np.float32)) @ values.T
        values *= values * np.sqrt(weights)
        information = np.maximum(values @ values.T, weights.sum() * (MIN_SCALE / 2) ** 2)

        columns = np.array([factor.column for factor in factors], dtype=int)
        first, second = np.nonzero(columns[:, None] < columns)
        priority = (slopes.astype(float) ** 2 / information)[first, second]
        priority += log_prior[columns[first]] + log_prior[columns[second]]
        selected: dict[tuple[int, int], list[tuple[Factor, Factor]]] = {}
        for index in find_largest(priority, len(priority)):
            pair = factors[first[index]], factors[second[index]]
            same_columns = selected.setdefault((pair[0].column, pair[1].column), [])
            if len(same_columns) < 4:  # so that one pair of variables cannot fill the list
                same_columns.append(pair)
                count -= 1
            if not count:
                break
        return [pair for same_columns in selected.values() for pair in same_columns]


def list_products(basis: Basis, pair: tuple[Factor, Factor]) -> list[Feature]:
    """List the products for an interaction: each side of each cut, as a step or a hinge."""

    def list_sides(factor: Factor, shapes: tuple[Shape, Shape]) -> list[Factor]:
        if factor.shape == "linear":
            return [factor]
        if len(basis.scales[factor.column].cuts) < 3:
            shapes = ("above", "below")
        return [factor._replace(shape=shape) for shape in shapes]

    rules = product(*(list_sides(factor, ("above", "below")) for factor in pair))
    hinge_products = product(
        *(list_sides(factor, ("right_hinge", "left_hinge")) for factor in pair)
    )
    return list(dict.fromkeys([*rules, *hinge_products]))


def find_largest(values: np.ndarray, count: int) -> list[int]:
    """Return the indices of the `count` largest `values`, in descending order."""
    return np.argsort(-values, kind="stable")[:count].tolist()


def sum_by_column(features: Sequence[Feature], sizes: np.ndarray, column_count: int) -> np.ndarray:
    """Sum `sizes` over the features that use each variable."""
    totals = np.zeros(column_count)
    for feature, size in zip(features, sizes, strict=True):
        for factor in feature:
            totals[factor.column] += size
    return totals
