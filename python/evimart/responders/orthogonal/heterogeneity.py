"""Whether the training rows show any effect modification at all.

The statistic is a Bayes factor that treats the variables as independent. Its null distribution
comes from flipping the signs of the residuals, which allows for the variables' correlation and
for unequal variances. The features are fixed before any effect is seen.
"""

from itertools import combinations

import numpy as np
from scipy.special import logsumexp

from evimart.responders.nuisance.basis import MIN_SCALE, Feature
from evimart.responders.nuisance.search import find_largest, split_features
from evimart.responders.orthogonal.prior import Prior
from evimart.responders.orthogonal.pseudo_outcomes import PseudoOutcomes

_FLIP_COUNT = 399
_GROUP_COUNT = 256  # of rows, each flipped as one
_MODIFIER_COUNTS = (1, 4, 10)  # the expected numbers, over which the Bayes factor is averaged
_VARIANCE = 6.0  # of a modifier's true z statistic


def compute_heterogeneity_p_value(
    pseudo_outcomes: PseudoOutcomes, prior: Prior, rng: np.random.Generator
) -> float:
    """Test against a constant effect. The rows must be in random order."""
    features, probabilities, starts = list_test_features(prior)
    sums, information = _sum_by_group(pseudo_outcomes, prior, features)
    signs = rng.choice(np.array([-1, 1], dtype=np.float32), (1 + _FLIP_COUNT, _GROUP_COUNT))
    signs[0] = 1
    squares = (signs @ sums.T).astype(float) ** 2 / (np.sum(sums**2, axis=1) + 1e-20)

    signal = _VARIANCE * information
    factors = np.exp(squares * signal / (1 + signal) / 2) / np.sqrt(1 + signal)
    shares = np.add.reduceat(probabilities, starts)
    factors = np.add.reduceat(factors * probabilities, starts, axis=1) / shares
    statistics = logsumexp(
        [
            np.log1p(-np.expm1(-count * shares) * (factors - 1)).sum(axis=1)
            for count in _MODIFIER_COUNTS
        ],
        axis=0,
    )
    return float(np.mean(statistics >= statistics[0]))


def list_test_features(prior: Prior) -> tuple[list[Feature], np.ndarray, np.ndarray]:
    """Return features, their prior probabilities, and the start index of each variable or pair."""
    basis, variables = prior.basis, prior.compute_variable_probabilities()
    groups: list[list[Feature]] = []
    probabilities: list[float] = []
    for main_effect in basis.main_effects:
        column = main_effect[0].column
        shapes = [
            (factor,) for factor in (*basis.list_steps(column), *basis.list_curves(column)[:1])
        ]
        groups.append([main_effect, *shapes])
        probabilities += [
            variables[column] / 2,
            *[variables[column] / 2 / max(len(shapes), 1)] * len(shapes),
        ]
        if not shapes:
            probabilities[-1] *= 2
    top_columns = [j for j in find_largest(variables[:-2], 14) if basis.scales[j].cuts]
    for first, second in combinations(top_columns, 2):
        groups.append([(basis.get_main_factor(first), basis.get_main_factor(second))])
        probabilities.append(variables[first] * variables[second] / 2)
    starts = np.cumsum([0, *map(len, groups)])[:-1]
    return [feature for group in groups for feature in group], np.array(probabilities), starts


def _sum_by_group(
    pseudo_outcomes: PseudoOutcomes, prior: Prior, features: list[Feature]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's gradient in each group of rows, and its relative information."""
    shares = (pseudo_outcomes.weights / pseudo_outcomes.weights.sum()).astype(np.float32)
    gradient = pseudo_outcomes.weights * (pseudo_outcomes.effects - pseudo_outcomes.compute_mean())
    gradient = (gradient / (gradient.std() + 1e-100)).astype(np.float32)
    edges = np.linspace(0, len(shares), _GROUP_COUNT, endpoint=False).astype(int)
    is_filled = np.diff(edges, append=len(shares)) > 0
    sums, variances = [], []
    for block in split_features(features, len(shares)):
        values = prior.basis.evaluate(block)
        values -= (values @ shares)[:, None]
        variances.append(values**2 @ shares)
        sums.append(np.add.reduceat(values * gradient, edges, axis=1) * is_filled)
    return np.vstack(sums), np.minimum(np.concatenate(variances) / MIN_SCALE**2, 1)
