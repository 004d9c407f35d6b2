"""Standardised mean differences between two groups of patients."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from evimart.stats.design_matrix import DesignMatrix

MAX_STANDARDISED_DIFFERENCE = 0.1


@dataclass(frozen=True)
class Balance:
    """By covariate. Means and standard deviations have a row for each group, the reference first.

    A difference is (m1 - m0) / sqrt((v1 + v0) / 2), with unweighted sample variances.
    """

    means: np.ndarray
    deviations: np.ndarray
    weighted_means: np.ndarray
    before: np.ndarray
    after: np.ndarray
    after_error: np.ndarray

    def is_within_chance(self, level: float) -> bool:
        """Return whether no difference significantly exceeds 0.1, at the family-wise `level`.

        In a small group, some of many covariates always exceed 0.1 by chance.
        """
        allowance = ndtri(1 - level / 2 / max(len(self.after), 1)) * self.after_error
        return bool((np.abs(self.after) <= MAX_STANDARDISED_DIFFERENCE + allowance).all())


class BalanceChecker:
    """Compares groups on the first `covariate_count` input columns of `design`."""

    def __init__(self, design: DesignMatrix, covariate_count: int) -> None:
        self._design, self._squares, self._count = design, design.square(), covariate_count

    def compare_groups(
        self, reference: np.ndarray, other: np.ndarray, weights: np.ndarray
    ) -> Balance:
        design, members = self._design, np.array([reference, other], float)
        shares = members * weights / (members @ weights)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        factors = np.vstack([members / sizes, shares, shares**2])
        indices = design.column_indices[: self._count]
        means, weighted, cross_terms = np.split(design.sum_columns(factors)[:, indices], 3)
        squares, _, cross_squares = np.split(self._squares.sum_columns(factors)[:, indices], 3)
        variances = (squares - means**2).clip(0) * sizes / (sizes - 1).clip(1)
        pooled = np.sqrt(variances.mean(axis=0))
        pooled[pooled < 1e-6] = np.inf  # constant in both groups, but for rounding
        sampling_variances = (
            cross_squares
            - 2 * weighted * cross_terms
            + weighted**2 * (shares**2).sum(axis=1)[:, None]
        )
        centre, scale = design.centre[: self._count], design.scale[: self._count]
        return Balance(
            centre + scale * means,
            scale * np.sqrt(variances),
            centre + scale * weighted,
            (means[1] - means[0]) / pooled,
            (weighted[1] - weighted[0]) / pooled,
            # A rare flag's own error is too small in the arm that happens to lack it.
            np.sqrt(np.maximum(sampling_variances.sum(axis=0) / pooled**2, (shares**2).sum())),
        )
