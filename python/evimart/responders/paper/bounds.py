"""Quick bounds on what adding a candidate to one arm's model would give.

They are in single precision, and only decide which candidates are worth an exact fit.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from evimart.responders.paper.arm_model import ArmModel
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import PivotedCholesky
from evimart.stats.links import IDENTITY

_SAFETY_FACTOR = 1.5
_MAX_PREDICTOR_CHANGE = 0.7  # of the predictor: beyond this, one Newton step gives no bound
_COLLINEARITY_TOLERANCE = 1e-3  # of a candidate's variation; single precision fails below it
_CONVERGENCE_TOLERANCE = 0.02  # of the predictor
_MAX_ITERATIONS = 6

Criterion = Literal["z", "gain"]


@dataclass(frozen=True)
class Bounds:
    """By candidate: its slope, the slope's variance, and the gain in log likelihood.

    Where `is_valid` is false the bounds don't hold.
    """

    slope: np.ndarray
    slope_margin: np.ndarray
    min_variance: np.ndarray
    max_gain: np.ndarray
    is_valid: np.ndarray


class BoundEstimator:
    """Bounds for the current state of a model."""

    def __init__(self, model: ArmModel) -> None:
        self._model, link = model, model.link
        self._mean = link.mean(model.fit.predictor)
        self._working = model.weights * link.variance(self._mean)
        self._weighted_residuals = model.weights * (model.outcome - self._mean)
        self._terms = model.terms.astype(np.float32)
        self.one_step_bounds = self._compute_one_step_bounds()

    def _compute_one_step_bounds(self) -> Bounds:
        """Take one Newton step for every candidate, from shared cross-products."""
        model, terms, working = self._model, self._terms, self._working
        meat = self._weighted_residuals**2 / model.counts
        vectors = np.array([working, meat, self._weighted_residuals], np.float32)
        factors = np.vstack([terms * vectors[0], terms * vectors[1], vectors[2]])
        crossed, meat_crossed, scores = np.split(factors @ model.x.T, [len(terms), -1])
        information, spread = model.squares @ vectors[0], model.squares @ vectors[1]

        # Residualise each candidate on the model's terms.
        design = DesignMatrix(model.terms.T)
        overlap = PivotedCholesky(design.compute_gram(working)).solve(crossed)
        residual_information = information - (crossed * overlap).sum(axis=0)
        spread = spread + (overlap * (design.compute_gram(meat) @ overlap - 2 * meat_crossed)).sum(
            axis=0
        )
        self._is_independent = residual_information > _COLLINEARITY_TOLERANCE * information
        residual_information = np.where(self._is_independent, residual_information, np.inf)
        slope = scores[0] / residual_information
        self._first_step = np.vstack([-overlap * slope, slope]).T

        # The step's error grows with the change in the variance function along it.
        moved = (
            _SAFETY_FACTOR * np.abs(slope) * model.third_moment_ratio * (model.link is not IDENTITY)
        )
        skew = working @ np.abs(model.link.skew(self._mean)) / working.sum()
        nonlinearity = skew * moved + (2 * skew + 0.2) * moved**2
        # The residuals change too, by about this share at most (the triangle inequality).
        shift = np.sqrt(model.fourth_moment * (working**2 @ (1 / model.counts)) / spread)
        error = nonlinearity + np.abs(slope) * shift + 0.01
        return Bounds(
            slope / model.scale,
            np.abs(slope) * (nonlinearity / 2 + 0.002) / model.scale,
            spread.clip(0) * ((1 - error).clip(0) / (residual_information * model.scale)) ** 2,
            slope * scores[0] / 2 * (1.005 + nonlinearity / 2),
            self._is_independent & (moved < _MAX_PREDICTOR_CHANGE),
        )

    def compute_tight_bounds(self, candidates: np.ndarray, criterion: Criterion) -> Bounds:
        """Run Newton's method to a loose tolerance, for the bounds that `criterion` reads."""
        model, link, terms = self._model, self._model.link, self._terms
        base, weights, outcome, per_draw = self._float32_rows
        change = self._first_step[candidates].astype(np.float32)
        variance, gain = np.zeros(len(candidates)), np.zeros(len(candidates))
        is_converged = np.zeros(len(candidates), bool)
        active = np.flatnonzero(self._is_independent[candidates])
        for _ in range(_MAX_ITERATIONS):
            if not len(active):
                break
            x = model.x[candidates[active]]
            move = change[active, :-1] @ terms + change[active, -1:] * x
            mean = link.mean(base + move)
            weighted_residuals = weights * (outcome - mean)
            inverse = self._invert_hessians(x, weights * link.variance(mean))
            gradient = np.column_stack(
                [weighted_residuals @ terms.T, np.vecdot(weighted_residuals, x)]
            )
            step = (inverse @ gradient[:, :, None])[:, :, 0]
            change[active] += step
            # No term exceeds 1, so the sum bounds the move of any row's predictor.
            distance = np.abs(step).sum(axis=1)
            has_converged = distance < _CONVERGENCE_TOLERANCE
            done = active[has_converged]
            if len(done) and criterion == "z":
                bread = inverse[has_converged, -1].astype(np.float32)
                influence = bread[:, :-1] @ terms + bread[:, -1:] * x[has_converged]
                variance[done] = (influence * weighted_residuals[has_converged]) ** 2 @ per_draw
            elif len(done):
                move = move[has_converged]
                improvement = outcome * move - link.cumulant(base + move) + self._cumulant
                gain[done] = improvement @ weights + np.vecdot(step, gradient)[has_converged] / 2
            is_converged[done] = True
            active = active[~has_converged & (distance < 10)]
        scale, slope = model.scale[candidates], change[:, -1].astype(float)
        return Bounds(
            slope / scale,
            (np.abs(slope) + 0.1) * 0.002 / scale,
            variance * (1 - 2 * _CONVERGENCE_TOLERANCE) / scale**2,
            gain * 1.005 + 1e-8 * weights.sum(),
            is_converged,
        )

    @cached_property
    def _float32_rows(self) -> np.ndarray:
        model = self._model
        rows = [model.fit.predictor, model.weights, model.outcome, 1 / model.counts]
        return np.array(rows, np.float32)

    @cached_property
    def _cumulant(self) -> np.ndarray:
        return self._model.link.cumulant(self._float32_rows[0])

    @cached_property
    def _pairs(self) -> np.ndarray:
        """The product of each pair of terms, in the order of a lower triangle."""
        terms = self._terms
        pairs = np.empty((len(terms) * (len(terms) + 1) // 2, terms.shape[1]), np.float32)
        for row, term in enumerate(terms):
            first = row * (row + 1) // 2
            np.multiply(terms[: row + 1], term, out=pairs[first : first + row + 1])
        return pairs

    def _invert_hessians(self, x: np.ndarray, working: np.ndarray) -> np.ndarray:
        """Invert each candidate's Hessian, giving NaN where it is ill-conditioned."""
        size, weighted = len(self._terms), working * x
        rows, columns = np.tril_indices(size + 1)
        parts = [working @ self._pairs.T, weighted @ self._terms.T, np.vecdot(weighted, x)]
        matrices = np.empty((len(x), size + 1, size + 1))
        matrices[:, rows, columns] = matrices[:, columns, rows] = np.column_stack(parts)
        matrices[~np.isfinite(matrices).all(axis=(1, 2))] = 0
        diagonals = np.diagonal(matrices, axis1=1, axis2=2)
        inverses = np.linalg.inv(matrices + np.eye(size + 1) * (1e-9 * diagonals + 1e-30)[:, None])
        inflation = np.abs(np.diagonal(inverses, axis1=1, axis2=2) * diagonals).max(axis=1)
        return np.where((inflation < 1 / _COLLINEARITY_TOLERANCE)[:, None, None], inverses, np.nan)
