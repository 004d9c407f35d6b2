"""The posterior mean of the effect, averaged over sparse non-linear models."""

from dataclasses import dataclass

import numpy as np

from evimart.responders.nuisance.basis import Basis, Feature
from evimart.responders.nuisance.search import (
    FeatureMatrix,
    FeatureSearch,
    find_largest,
    list_products,
    sum_by_column,
)
from evimart.responders.orthogonal.prior import Prior
from evimart.responders.orthogonal.pseudo_outcomes import PseudoOutcomes
from evimart.responders.orthogonal.sampler import Posterior, Sampler

_SWEEPS = (8, 15, 70)  # in each round of searching for features and averaging over them
_RESAMPLE_SWEEPS = 12


@dataclass(frozen=True)
class EffectFunction:
    """An effect for any patient, up to a constant."""

    features: list[Feature]
    coefficients: np.ndarray
    importance: np.ndarray  # each feature's contribution, as a standard deviation

    def restrict(self, column_count: int) -> EffectFunction:
        """Drop the features that use no variable among the first `column_count`."""
        is_kept = [any(f.column < column_count for f in feature) for feature in self.features]
        return EffectFunction(self.features, self.coefficients * is_kept, self.importance * is_kept)


class ModelAverage:
    """The posterior over models made of the given features."""

    def __init__(
        self,
        pseudo_outcomes: PseudoOutcomes,
        prior: Prior,
        features: list[Feature],
        dispersion: float,
        start: list[Feature],
        sweeps: int,
        rng: np.random.Generator,
    ) -> None:
        self.pseudo_outcomes, self.features = pseudo_outcomes, features
        self.design = FeatureMatrix.from_features(prior.basis, features, pseudo_outcomes.weights)
        self.roots, self.total_weight = (
            np.sqrt(pseudo_outcomes.weights),
            pseudo_outcomes.weights.sum(),
        )
        self.std_error = np.sqrt(dispersion / self.total_weight)
        gram = self.design.compute_gram() / self.total_weight
        self.sampler = Sampler(gram + 1e-5 * np.eye(len(features)), features, prior)
        self.slopes = self._compute_slopes(pseudo_outcomes.effects - pseudo_outcomes.compute_mean())
        selected_indices = [features.index(feature) for feature in start]
        self.posterior = self.sampler.run(self.slopes, selected_indices, sweeps, rng)
        explained = self.design.predict(self.posterior.coefficients * self.std_error)
        self.fitted = pseudo_outcomes.compute_mean() + explained / self.roots

    def get_effect_function(self) -> EffectFunction:
        return self._build_effect_function(self.posterior)

    def estimate_uncertainty(self) -> float:
        """Estimate the posterior variance, as a share of the true effect's variance."""
        coefficients, unknown = self.posterior.coefficients, self.posterior.inclusion.sum()
        return float(unknown / (unknown + coefficients @ self.sampler.gram @ coefficients))

    def resample(self, rng: np.random.Generator) -> EffectFunction:
        """Average on a bootstrap resample, keeping the Gram matrix fixed."""
        row_count = len(self.roots)
        counts = np.bincount(rng.integers(row_count, size=row_count), minlength=row_count)
        slopes = self.slopes + self._compute_slopes(
            (counts - 1) * (self.pseudo_outcomes.effects - self.fitted)
        )
        return self._build_effect_function(self.sampler.run(slopes, [], _RESAMPLE_SWEEPS, rng))

    def _compute_slopes(self, effects: np.ndarray) -> np.ndarray:
        return self.design.dot(self.roots * effects / self.std_error) / self.total_weight

    def _build_effect_function(self, posterior: Posterior) -> EffectFunction:
        sizes = posterior.coefficients * self.std_error
        importance = np.abs(sizes) * np.sqrt(self.sampler.diagonal)
        return EffectFunction(self.features, sizes / self.design.deviations, importance)


def fit_model_average(
    pseudo_outcomes: PseudoOutcomes, prior: Prior, rng: np.random.Generator
) -> ModelAverage:
    """Alternate between screening for candidate features and sampling models of them."""
    basis, column_count = prior.basis, len(prior.basis.columns)
    fitted = np.full(len(pseudo_outcomes.effects), pseudo_outcomes.compute_mean())
    dispersion = min(
        pseudo_outcomes.estimate_dispersion(fitted),
        pseudo_outcomes.estimate_dispersion(pseudo_outcomes.predicted),
    )
    retained: list[Feature] = []
    start: list[Feature] = []
    likely: list[Feature] = []
    for sweeps in _SWEEPS:
        precisions = pseudo_outcomes.weights / dispersion
        search = FeatureSearch(basis, precisions * (pseudo_outcomes.effects - fitted), precisions)
        log_prior = 2 * np.log(prior.compute_parent_probabilities())
        candidates = [
            *retained,
            *_list_candidates(search, log_prior, is_first=not retained),
            *_list_shifted_cuts(basis, likely),
        ]
        features = list(dict.fromkeys(candidates))
        average = ModelAverage(pseudo_outcomes, prior, features, dispersion, start, sweeps, rng)

        inclusion = average.posterior.inclusion
        start = [features[index] for index in average.posterior.final_indices]
        retained = start + [features[index] for index in find_largest(inclusion, 150)]
        likely = [
            features[index] for index in find_largest(inclusion, 12) if inclusion[index] > 0.1
        ]
        prior, fitted = (
            prior.update(sum_by_column(features, inclusion, column_count)),
            average.fitted,
        )
        dispersion = pseudo_outcomes.estimate_dispersion(fitted)
    return average


def _list_candidates(
    search: FeatureSearch, log_prior: np.ndarray, *, is_first: bool
) -> list[Feature]:
    """List features to sample. The first round only ranks variables, so it tries few shapes."""
    basis, main_effects = search.basis, search.basis.main_effects
    priority = (
        search.compute_gains(main_effects)
        + log_prior[[main_effect[0].column for main_effect in main_effects]]
    )
    candidates = [main_effects[index] for index in find_largest(priority, 120)]
    nonlinear = search.find_nonlinear_columns(12, log_prior)
    if is_first:
        return candidates + [(step,) for j in nonlinear for step in basis.list_steps(j)]
    for rank, j in enumerate(nonlinear):
        candidates += [
            (factor,) for factor in (*basis.list_steps(j, is_fine=rank < 6), *basis.list_curves(j))
        ]
    for pair in search.find_interactions(log_prior, 24):
        candidates += list_products(basis, pair)
    return candidates


def _list_shifted_cuts(basis: Basis, features: list[Feature]) -> list[Feature]:
    """List the products among `features`, with one cut-point moved to a nearby value."""
    shifted: list[Feature] = []
    for feature in features:
        for index, factor in enumerate(feature):
            if len(feature) == 2 and factor.shape != "linear":
                cuts = basis.scales[factor.column].cuts
                cut_index = cuts.index(factor.cut)
                for cut in cuts[max(cut_index - 3, 0) : cut_index + 4]:
                    shifted.append(
                        (*feature[:index], factor._replace(cut=cut), *feature[index + 1 :])
                    )
    return shifted
