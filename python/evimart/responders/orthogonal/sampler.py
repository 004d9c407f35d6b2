"""Averaging over sparse models, by Gibbs sampling on cross-products.

A model is a row of slots, each empty or holding one feature. A step redraws one slot from all
the features at once, with the coefficients integrated out, so the chain mixes between cut-points.
Kinds of feature that other slots hold are likelier, as in Polya's urn, so a table whose effects
are all linear loses little to the candidate steps and products.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evimart.responders.nuisance.basis import Feature
from evimart.responders.orthogonal.prior import KIND_COUNT, Prior

SLOT_COUNT = 24
_OCCUPIED_PRIOR, _EMPTY_PRIOR = 4.0, 3.0  # the beta prior on the share of slots in use
_KIND_STRENGTH = 8.0  # the urn's prior weight, in features
_DEGREES_OF_FREEDOM = 5.0  # of the coefficients' t distribution
_MIN_SCALE = 2.0  # of that distribution, in standard errors


@dataclass(frozen=True)
class Posterior:
    coefficients: np.ndarray
    inclusion: np.ndarray
    final_indices: list[int]  # the model at which the chain ended


class Sampler:
    """`gram` is in units where a common feature's coefficient has a standard error of 1."""

    def __init__(self, gram: np.ndarray, features: Sequence[Feature], prior: Prior) -> None:
        self.gram, self.diagonal = gram, np.diag(gram).copy()
        self.probabilities = prior.compute_feature_probabilities(features)
        self.kinds = np.array([prior.get_kind(feature) for feature in features])
        self.kind_weights = _KIND_STRENGTH * prior.compute_kind_probabilities()

    def run(
        self, slopes: np.ndarray, start: list[int], sweeps: int, rng: np.random.Generator
    ) -> Posterior:
        """Average the coefficients over `sweeps` passes through the slots.

        Args:
            slopes: Each feature's cross-product with the target, in the units of `gram`.
            start: The indices of the initial model's features.
            sweeps: The number of passes, of which the first fifth is burn-in.
            rng: The random generator.
        """
        slots = np.array(start + [-1] * (SLOT_COUNT - len(start)))
        scale = max(_MIN_SCALE**2, np.sum(slopes[start] ** 2) / SLOT_COUNT)
        variances = np.full(SLOT_COUNT, scale)
        coefficients, inclusion = np.zeros((2, len(slopes)))
        burn_in = sweeps // 5
        for sweep in range(sweeps):
            scale, variances = self._draw_variances(slopes, slots, scale, variances, rng)
            model = None
            for slot, uniform in enumerate(rng.random(SLOT_COUNT)):
                if model is None or slots[slot] >= 0:
                    slots[slot] = -1
                    model = _Model(self, slopes, slots[slots >= 0], variances[slots >= 0])
                probabilities, sizes = model.evaluate_additions(variances[slot])
                if sweep >= burn_in:
                    inclusion += probabilities
                    coefficients += model.compute_mean(probabilities * sizes)
                drawn = np.searchsorted(np.cumsum(probabilities), uniform)
                if drawn < len(slopes):
                    slots[slot], model = drawn, None
        sample_count = sweeps - burn_in
        return Posterior(
            coefficients / sample_count / SLOT_COUNT,
            inclusion / sample_count,
            slots[slots >= 0].tolist(),
        )

    def compute_prior_odds(self, selected: np.ndarray) -> np.ndarray:
        """Return each feature's prior odds against an empty slot, given the other slots."""
        kinds = 1 + np.bincount(self.kinds[selected], minlength=KIND_COUNT) / self.kind_weights
        kinds *= (len(selected) + _OCCUPIED_PRIOR) / (SLOT_COUNT - 1 - len(selected) + _EMPTY_PRIOR)
        kinds /= 1 + len(selected) / _KIND_STRENGTH
        odds = self.probabilities * kinds[self.kinds]
        odds[selected] = 0
        return odds

    def _draw_variances(
        self,
        slopes: np.ndarray,
        slots: np.ndarray,
        scale: float,
        variances: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[float, np.ndarray]:
        """Draw each slot's variance: the t prior is a scale mixture of normals."""
        is_full = slots >= 0
        selected, squares = slots[is_full], np.zeros(SLOT_COUNT)
        root = np.linalg.cholesky(
            self.gram[np.ix_(selected, selected)] + np.diag(1 / variances[is_full])
        )
        whitened = np.linalg.solve(root, slopes[selected]) + rng.standard_normal(len(selected))
        squares[is_full] = np.linalg.solve(root.T, whitened) ** 2
        variances = (_DEGREES_OF_FREEDOM * scale + squares) / rng.chisquare(
            _DEGREES_OF_FREEDOM + is_full
        )
        if len(selected):
            scale = rng.chisquare(_DEGREES_OF_FREEDOM * len(selected)) / (
                _DEGREES_OF_FREEDOM * np.sum(1 / variances[is_full])
            )
        return max(scale, _MIN_SCALE**2), variances


class _Model:
    """The features in the other slots, and what each further feature would add to them."""

    def __init__(
        self, sampler: Sampler, slopes: np.ndarray, selected: np.ndarray, variances: np.ndarray
    ) -> None:
        rows = sampler.gram[selected]
        self.selected, self.odds = (selected, sampler.compute_prior_odds(selected))
        inverse = np.linalg.inv(rows[:, selected] + np.diag(1 / variances))
        self.projections = inverse @ rows
        self.coefficients = inverse @ slopes[selected]
        self.slopes = slopes - self.coefficients @ rows
        explained = np.einsum("ij,ij->j", rows, self.projections)
        self.information = np.maximum(sampler.diagonal - explained, 0)
        self.slopes[selected] = 0

    def evaluate_additions(self, variance: float) -> tuple[np.ndarray, np.ndarray]:
        """Return each feature's probability of filling the slot, and its coefficient if so."""
        precisions = self.information + 1 / variance
        sizes = self.slopes / precisions
        exponents = sizes * self.slopes / 2
        max_exponent = exponents.max()
        odds = self.odds * np.exp(exponents - max_exponent) / np.sqrt(variance * precisions)
        return odds / (odds.sum() + np.exp(-max_exponent)), sizes

    def compute_mean(self, added: np.ndarray) -> np.ndarray:
        """Return the expected coefficients, given the expectations `added` for the slot."""
        added[self.selected] = self.coefficients - self.projections @ added
        return added
