"""Generalised linear models by Newton's method, with collinearity and separation detected."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpotrs, dpstrf
lazy from scipy.optimize import lsq_linear

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.links import IDENTITY, Link

_MAX_ITERATIONS = 100
_COLLINEARITY_TOLERANCE = 1e-11


class PivotedCholesky:
    """A factorised symmetric matrix. Columns that others span get the solution 0."""

    def __init__(self, matrix: np.ndarray) -> None:
        diagonal = np.diag(matrix)
        scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, np.inf))
        factor, pivots, self.rank, _ = dpstrf(
            matrix * scale * scale[:, None], tol=_COLLINEARITY_TOLERANCE
        )
        self._indices = pivots[: self.rank] - 1
        self._factor = np.asfortranarray(factor[: self.rank, : self.rank])
        self._scale = scale[self._indices]

    def solve(self, right_side: np.ndarray) -> np.ndarray:
        solution = np.zeros(right_side.shape)
        if self.rank:
            scaled, _ = dpotrs(self._factor, (right_side[self._indices].T * self._scale).T)
            solution[self._indices] = (scaled.T * self._scale).T
        return solution

    def solve_bounded(self, right_side: np.ndarray, lower_bounds: np.ndarray) -> np.ndarray:
        """Minimise x'Ax / 2 - x'`right_side` subject to x >= `lower_bounds`."""
        factor, solution = np.triu(self._factor), np.zeros(len(right_side))
        target = solve_triangular(factor, right_side[self._indices] * self._scale, trans="T")
        bounds = (lower_bounds[self._indices] / self._scale, np.inf)
        solution[self._indices] = lsq_linear(factor, target, bounds, "bvls").x * self._scale
        return solution


@dataclass(frozen=True)
class GlmFit:
    """If not `is_finite`, the data are separated: `predictor` gives the right means in the limit,
    but some coefficients have no finite value."""

    coefficients: np.ndarray
    predictor: np.ndarray
    rank: int
    is_finite: bool


def fit_glm(
    design: DesignMatrix,
    link: Link,
    weights: np.ndarray,
    totals: np.ndarray,
    *,
    start: np.ndarray | None = None,
    penalty: np.ndarray | None = None,
    prior_mean: np.ndarray | float = 0.0,
    lower_bounds: np.ndarray | None = None,
    tolerance: float = 1e-9,
) -> GlmFit:
    """Solve X'(weights * mean(X b)) + penalty * (b - prior_mean) = totals for b.

    The Hessian dominates the cost, so it is reused while convergence stays fast.

    Args:
        design: X.
        link: The canonical link of the working model.
        weights: A weight for each row; with `LOG`, also its exposure.
        totals: X'(weights * outcome) for a regression, or the target moments for balancing.
        start: Initial coefficients. The default is the intercept-only fit.
        penalty: The ridge penalty (prior precision) of each coefficient.
        prior_mean: The values that `penalty` shrinks the coefficients towards.
        lower_bounds: The minimum of each coefficient, or -inf.
        tolerance: Iteration stops once no row's predictor changes by this much.
    """
    ridge = np.zeros(design.column_count) if penalty is None else penalty
    if start is None:
        start = np.zeros(design.column_count)
        with np.errstate(all="ignore"):
            start[0] = np.nan_to_num(link.apply(totals[0] / weights.sum()), posinf=0, neginf=0)
    beta = start if lower_bounds is None else np.maximum(start, lower_bounds)
    predictor = design.predict(beta)

    def compute_loss(beta: np.ndarray, predictor: np.ndarray) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            shrinkage = ridge @ (beta - prior_mean) ** 2 / 2
            return weights @ link.cumulant(predictor) - totals @ beta + shrinkage

    def compute_step(hessian: PivotedCholesky, gradient: np.ndarray) -> np.ndarray:
        if lower_bounds is None:
            return hessian.solve(gradient)
        return hessian.solve_bounded(gradient, lower_bounds - beta)

    hessian, rank, information, last_gain = None, 0, 0.0, np.inf
    for _ in range(_MAX_ITERATIONS):
        mean = link.mean(predictor)
        gradient = totals - design.sum_columns(weights * mean) - ridge * (beta - prior_mean)
        if hessian is None or gradient @ (step := compute_step(hessian, gradient)) > last_gain / 50:
            working_weights = weights * link.variance(mean)
            hessian = PivotedCholesky(design.compute_gram(working_weights) + np.diag(ridge))
            rank, information = rank or hessian.rank, information or working_weights.sum()
            step = compute_step(hessian, gradient)
        change, last_gain = design.predict(step), gradient @ step
        max_change = np.abs(change).max()
        if link is IDENTITY or max_change < tolerance or last_gain < 1e-24 * information:
            return GlmFit(beta + step, predictor + change, rank, hessian.rank >= rank)
        if last_gain < 1e-11 * information and max_change > 0.2:  # diverging at constant loss
            break
        if max_change > 1:  # a shorter step always lowers the loss
            loss = compute_loss(beta, predictor)
            while max_change > 1 and not compute_loss(beta + step, predictor + change) <= loss:
                step, change, max_change = step / 2, change / 2, max_change / 2
        beta, predictor = beta + step, predictor + change
    return GlmFit(beta, predictor, rank, False)


def fit_regression(
    design: DesignMatrix, link: Link, outcome: np.ndarray, weights: np.ndarray
) -> GlmFit:
    """Fit an unpenalised weighted regression of `outcome` on `design`."""
    return fit_glm(design, link, weights, design.sum_columns(weights * outcome))


def compute_influence(
    design: DesignMatrix,
    link: Link,
    fit: GlmFit,
    weights: np.ndarray,
    weighted_outcome: np.ndarray,
    index: int = -1,
) -> np.ndarray:
    """Return each row's influence on coefficient `index`. The squares sum to its HC0 variance."""
    mean = link.mean(fit.predictor)
    hessian = PivotedCholesky(design.compute_gram(weights * link.variance(mean)))
    bread = hessian.solve(np.eye(design.column_count)[index])
    return design.predict(bread) * (weighted_outcome - weights * mean)
