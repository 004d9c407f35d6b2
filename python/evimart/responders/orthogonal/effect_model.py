"""The best estimate of each patient's effect on one scale, which the sparse scores approximate."""

from functools import cached_property

import numpy as np

from evimart.responders.nuisance.search import sum_by_column
from evimart.responders.orthogonal.data import ScoreData
from evimart.responders.orthogonal.heterogeneity import compute_heterogeneity_p_value
from evimart.responders.orthogonal.model_average import (
    EffectFunction,
    ModelAverage,
    fit_model_average,
)
from evimart.responders.orthogonal.prior import Prior
from evimart.responders.orthogonal.pseudo_outcomes import Effect, compute_pseudo_outcomes
from evimart.responders.orthogonal.sparse_score import fit_sparse_score
from evimart.responders.terms import Score

_SAMPLE_ROWS = 8_000  # the estimated effect is noise-free, so a sample suffices to project it
_RESAMPLE_ROWS = 2_000


class EffectModel:
    """Each step is computed once, on first use, so that two scores can share it.

    Args:
        data: The training rows, which must be fittable.
        effect: The scale of the effects.
        max_terms: The maximum number of terms in a score.
        bootstraps: The number of resamples for the selection shares.
        seed: Seeds the test, the sampler and the resamples.
    """

    def __init__(
        self, data: ScoreData, effect: Effect, max_terms: int, bootstraps: int = 0, seed: int = 1
    ) -> None:
        self.effect, self.max_terms, self.bootstraps = effect, max_terms, bootstraps
        self.data, self.sample = data, data.take(slice(_SAMPLE_ROWS))
        self.pseudo_outcomes = compute_pseudo_outcomes(data, effect)
        self._prior, self._rng = Prior.from_data(data, effect), np.random.default_rng(seed)
        self.p_value = compute_heterogeneity_p_value(self.pseudo_outcomes, self._prior, self._rng)

    def predict_sample(self, *, with_indices: bool = True) -> np.ndarray:
        """Return the effect for each row of `sample`.

        Args:
            with_indices: Whether to include the part that follows the prognostic index or the
                propensity, and not any one covariate.
        """
        function = self._average.get_effect_function()
        if not with_indices:
            function = function.restrict(len(self.sample.columns))
        effects = self._evaluate(function, len(self.sample))
        # The outcome model also uses main effects, so its weight rises with the uncertainty.
        weight = min(0.15 + 1.5 * self._average.estimate_uncertainty(), 0.5)
        blend = effects + weight * (self.pseudo_outcomes.predicted[: len(effects)] - effects)
        # Restore the scale, because the outcome model's effects are over-shrunk.
        blend *= effects.std() / (blend.std() + 1e-300)
        centre = np.average(blend, weights=self.pseudo_outcomes.weights[: len(effects)])
        return self.pseudo_outcomes.compute_mean() + blend - centre

    def fit_score(self, *, with_indices: bool = True) -> Score:
        """Project `predict_sample` onto at most `max_terms` terms."""
        effects = self.predict_sample(with_indices=with_indices)
        return self._project(self._average.get_effect_function(), effects)

    def compute_selection_shares(self, score: Score) -> tuple[float, ...] | None:
        """Return, for each term, the share of resamples whose score uses its variables."""
        if not self.bootstraps:
            return None
        return tuple(
            float(np.mean([columns.issuperset(term.columns) for columns in self._resampled]))
            for term in score.terms
        )

    @cached_property
    def _average(self) -> ModelAverage:
        return fit_model_average(self.pseudo_outcomes, self._prior, self._rng)

    @cached_property
    def _resampled(self) -> list[set[int]]:
        # The outcome model is fixed across resamples, so blending would overstate stability.
        functions = [self._average.resample(self._rng) for _ in range(self.bootstraps)]
        return [self._project(f, self._evaluate(f, _RESAMPLE_ROWS)).columns for f in functions]

    def _evaluate(self, function: EffectFunction, row_count: int) -> np.ndarray:
        basis = self._prior.basis.take(slice(row_count))
        return basis.combine(function.features, function.coefficients)

    def _project(self, function: EffectFunction, effects: np.ndarray) -> Score:
        rows, column_count = slice(len(effects)), len(self._prior.basis.columns)
        importance = sum_by_column(function.features, function.importance, column_count)
        return fit_sparse_score(
            self.sample.x[rows],
            self.sample.basis.take(rows),
            effects,
            importance[: len(self.sample.columns)],
            self.max_terms,
        )
