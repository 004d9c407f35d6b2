"""One arm's half of the marginal structural model, as it grows by a variable a step.

The model g(E[Y^a | M]) = b0 + b1 a + b2 M + b3 a M is a separate regression in each arm: b3 is the
difference of their slopes, and its sandwich variance is the sum of theirs.
"""

import copy
from dataclasses import dataclass

import numpy as np

from evimart.responders.paper.sample import Sample
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import GlmFit, compute_influence, fit_glm
from evimart.stats.links import Link


@dataclass(frozen=True)
class CandidateFit:
    """The exact fit with one more candidate, whose slope is in its original units."""

    fit: GlmFit
    slope: float
    variance: float
    gain: float


class ArmModel:
    """`x` has a row for each candidate, centred and at most 1 in size, in single precision.

    `third_moment_ratio` and `fourth_moment` measure the tails of each candidate's distribution.
    """

    def __init__(self, sample: Sample, arm: np.ndarray, link: Link) -> None:
        self.link, self.counts, self.outcome = link, sample.counts[arm], sample.outcome[arm]
        weights = sample.counts * sample.treatment_weights * sample.outcome_weights
        self.weights = weights[arm] / weights.mean()
        self._columns, self._rows = sample.candidate_columns, sample.rows[arm]
        self._standardize()
        self.terms, self._selected = np.ones((1, len(arm))), list[int]()
        self._set_fit(self._fit(self.terms, None))

    def _standardize(self) -> None:
        candidate_count = len(self._columns)
        self.x = np.empty((candidate_count, len(self._rows)), np.float32)
        self.squares = np.empty_like(self.x)
        self._centre, self.scale = np.zeros(candidate_count), np.ones(candidate_count)
        self.third_moment_ratio, self.fourth_moment = (
            np.zeros(candidate_count),
            np.zeros(candidate_count),
        )
        share = self.weights / self.weights.sum()
        single_weights, squared = np.array(
            [self.weights, self.weights**2 / self.counts], np.float32
        )
        squared_sum = squared.sum()
        for j, (column, x, squares) in enumerate(
            zip(self._columns, self.x, self.squares, strict=True)
        ):
            values = column.take(self._rows)
            low, high = float(values.min()), float(values.max())
            self._centre[j] = centre = low if low == high else values @ share
            self.scale[j] = max(high - centre, centre - low) or 1
            x[:] = (values - centre) / self.scale[j]
            np.square(x, out=squares)
            self.third_moment_ratio[j] = (
                (squares * np.abs(x)) @ single_weights / (squares @ single_weights or 1)
            )
            self.fourth_moment[j] = (squares * squares) @ squared / squared_sum

    def fit_candidate(self, candidate: int) -> CandidateFit | None:
        """Fit with `candidate` added. Return None if it is collinear or separates the outcome."""
        terms = self._append_term(candidate)
        fit = self._fit(terms, np.r_[self.fit.coefficients, 0])
        if not fit.is_finite or fit.rank < len(terms):
            return None
        design, scale = DesignMatrix(terms.T), self.scale[candidate]
        influences = compute_influence(
            design, self.link, fit, self.weights, self.weights * self.outcome
        )
        variance = influences**2 @ (1 / self.counts) / scale**2
        gain = self._compute_log_likelihood(fit) - self._likelihood
        return CandidateFit(fit, fit.coefficients[-1] / scale, variance, gain)

    def add(self, candidate: int, candidate_fit: CandidateFit) -> ArmModel:
        """Return a model with `candidate` added, which shares this one's candidates."""
        model = copy.copy(self)
        model.terms, model._selected = self._append_term(candidate), [*self._selected, candidate]
        model._set_fit(candidate_fit.fit)
        return model

    def get_slopes(self, candidates: list[int]) -> np.ndarray:
        """Return the coefficients of added `candidates`, in their original units."""
        indices = [1 + self._selected.index(candidate) for candidate in candidates]
        return self.fit.coefficients[indices] / self.scale[candidates]

    def _set_fit(self, fit: GlmFit) -> None:
        self.fit, self._likelihood = fit, self._compute_log_likelihood(fit)

    def _fit(self, terms: np.ndarray, start: np.ndarray | None) -> GlmFit:
        totals = terms @ (self.weights * self.outcome)
        return fit_glm(
            DesignMatrix(terms.T), self.link, self.weights, totals, start=start, tolerance=1e-7
        )

    def _append_term(self, candidate: int) -> np.ndarray:
        values = self._columns[candidate].take(self._rows) - self._centre[candidate]
        return np.vstack([self.terms, values / self.scale[candidate]])

    def _compute_log_likelihood(self, fit: GlmFit) -> float:
        return self.weights @ (self.outcome * fit.predictor - self.link.cumulant(fit.predictor))
