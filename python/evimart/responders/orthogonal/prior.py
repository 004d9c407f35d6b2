"""The prior probability that each feature modifies the effect.

A variable's probability is a mixture of four components: any variable; a common one; one that
predicts the outcome or the treatment; one of the strongest predictors. The data update the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from evimart.responders.nuisance.basis import MIN_SCALE, Basis, Factor, Feature
from evimart.responders.orthogonal.data import ScoreData
from evimart.responders.orthogonal.pseudo_outcomes import Effect

# A feature's kind is the kind of its one factor, or one of the two kinds of product.
LINEAR, STEP, CURVE, RULE, PRODUCT = range(5)
KIND_COUNT = 5

_COMPONENT_WEIGHTS = np.array([0.04, 0.16, 0.55, 0.25])
_CONCENTRATION = 4.0  # in modifiers
# Of the prognostic index and of the propensity. Odds ratios vary least with baseline risk.
_INDEX_PROBABILITIES = {
    "odds_ratio": (0.01, 0.002),
    "hazard_ratio": (0.01, 0.002),
    "ratio": (0.05, 0.002),
    "difference": (0.05, 0.002),
}
_PRODUCT_PROBABILITY = 0.2
_SPREAD_ROWS = 20_000
_HEREDITY = 0.3  # the share of products' variables that are drawn from the modifiers found
_SHAPE_PROBABILITIES = {LINEAR: 0.5, STEP: 0.3, CURVE: 0.2}


@dataclass(frozen=True)
class Prior:
    basis: Basis  # the covariates, then the two indices
    components: np.ndarray  # a distribution over the covariates in each row
    mixture: np.ndarray
    indices: tuple[float, float]
    modifiers: np.ndarray  # for each variable, its latest posterior inclusion probability

    @classmethod
    def from_data(cls, data: ScoreData, effect: Effect) -> Prior:
        basis, nuisance = data.basis.join(_build_indices(data)), data.nuisance
        column_count = len(nuisance.outcome_evidence)
        varies = np.array([scale.low < scale.high for scale in basis.scales[:column_count]])
        deviations = np.array(
            [column[:_SPREAD_ROWS].std() for column in basis.columns[:column_count]]
        )
        common = np.minimum(deviations / MIN_SCALE, 1) ** 4
        evidence = nuisance.outcome_evidence + nuisance.treatment_evidence
        components = np.array(
            [varies, common, common * _grade_evidence(evidence), common * (evidence + 0.1)]
        )
        return cls(
            basis,
            components / components.sum(axis=1, keepdims=True),
            _COMPONENT_WEIGHTS,
            _INDEX_PROBABILITIES[effect],
            np.zeros(len(basis.scales)),
        )

    def compute_variable_probabilities(self) -> np.ndarray:
        covariates = self.mixture @ self.components * (1 - sum(self.indices))
        return np.r_[covariates, self.indices] + 1e-12

    def compute_parent_probabilities(self) -> np.ndarray:
        """Return each variable's probability of being a factor of a product."""
        probabilities = self.compute_variable_probabilities()
        inherited = (self.modifiers + probabilities) / (self.modifiers.sum() + 1)
        return (1 - _HEREDITY) * probabilities + _HEREDITY * inherited

    def update(self, feature_counts: np.ndarray) -> Prior:
        """Update the mixture weights, given the expected number of features on each variable."""
        modifiers = np.minimum(feature_counts, 1)
        inclusion = modifiers[: self.components.shape[1]]
        joint = self.mixture[:, None] * (self.components + 1e-12)
        counts = joint / joint.sum(axis=0) @ inclusion + _CONCENTRATION * _COMPONENT_WEIGHTS
        return replace(self, mixture=counts / counts.sum(), modifiers=modifiers)

    def compute_feature_probabilities(self, features: Sequence[Feature]) -> np.ndarray:
        """Return each feature's probability among all possible features, listed or not."""
        variables = {
            1: self.compute_variable_probabilities(),
            2: self.compute_parent_probabilities(),
        }
        probabilities = np.empty(len(features))
        for index, feature in enumerate(features):
            probability = (
                1 - _PRODUCT_PROBABILITY if len(feature) == 1 else 2 * _PRODUCT_PROBABILITY
            )
            for factor in feature:
                probability *= variables[len(feature)][
                    factor.column
                ] * self._compute_shape_probability(factor, len(feature) == 1)
            probabilities[index] = probability
        return probabilities

    def get_kind(self, feature: Feature) -> int:
        if len(feature) == 1:
            return self._get_factor_kind(feature[0])
        return RULE if all(factor.shape in ("above", "below") for factor in feature) else PRODUCT

    def compute_kind_probabilities(self) -> np.ndarray:
        """Return the probability of each kind of feature."""
        flags = self.compute_variable_probabilities() @ [
            scale.is_flag for scale in self.basis.scales
        ]
        single = (1 - flags) * np.array(list(_SHAPE_PROBABILITIES.values())) + [flags, 0, 0]
        rule = (flags + single[STEP]) ** 2
        products = _PRODUCT_PROBABILITY * np.array([rule, 1 - rule])
        return np.r_[(1 - _PRODUCT_PROBABILITY) * single, products] + 1e-3

    def _get_factor_kind(self, factor: Factor) -> int:
        if factor.shape == "linear" or self.basis.scales[factor.column].is_flag:
            return LINEAR
        return STEP if factor.shape in ("above", "below") else CURVE

    def _compute_shape_probability(self, factor: Factor, is_alone: bool) -> float:
        """Return the probability of `factor` given its variable. A product has both sides."""
        scale, kind = self.basis.scales[factor.column], self._get_factor_kind(factor)
        if scale.is_flag:
            return 1.0 if is_alone else 0.5
        if kind == LINEAR:
            return _SHAPE_PROBABILITIES[LINEAR]
        if kind == STEP:
            choices = len(scale.cuts) if is_alone else 2 * len(scale.coarse_cuts)
            return _SHAPE_PROBABILITIES[STEP] / choices
        return _SHAPE_PROBABILITIES[CURVE] / (
            4 if factor.shape == "square" else 2 * len(scale.coarse_cuts)
        )


def _build_indices(data: ScoreData) -> Basis:
    """Return the prognostic index and the propensity logit, as candidate modifiers."""
    means = np.array([data.nuisance.if_comparator, data.nuisance.if_treated])
    if data.is_binary:
        means = logit(means.clip(1e-4, 1 - 1e-4))
    # Mixed as the arms are, the prediction's noise is unrelated to the effects' noise.
    prognosis = means[0] + data.treated.mean() * (means[1] - means[0])
    propensity = logit(data.nuisance.propensity.clip(1e-4, 1 - 1e-4))
    # Centred, so that single precision keeps its digits.
    return Basis.from_columns([prognosis - prognosis.mean(), propensity])


def _grade_evidence(evidence: np.ndarray) -> np.ndarray:
    """Map a squared z statistic to near 1 for a clear predictor, and near 0 otherwise."""
    return expit(2 * np.log(evidence / 4 + 1e-9)) + 0.02
