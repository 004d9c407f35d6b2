"""Projection of an estimated effect onto a few terms, by forward selection with swaps."""

from itertools import combinations, product

import numpy as np

from evimart.responders.nuisance.basis import Basis, Factor, Feature
from evimart.responders.nuisance.search import FeatureSearch, find_largest, list_products
from evimart.responders.terms import MIN_TERM_PATIENTS, Condition, Rule, Score, Term, Variable

# The share of the effect's variance that a term must explain: higher for more complex terms.
_VARIABLE_COST, _THRESHOLD_COST, _PAIR_COST = 0.001, 0.002, 0.003
_ROUND_COUNT = 3
_MIN_INDEPENDENT_SHARE = 0.05  # of a term's variance, so that no two terms nearly cancel


def fit_sparse_score(
    x: np.ndarray,
    basis: Basis,
    effects: np.ndarray,
    importance: np.ndarray,
    max_terms: int,
    *,
    merge_flags: bool = False,
) -> Score:
    """Fit at most `max_terms` terms to `effects`.

    Args:
        x: Covariates in their own units.
        basis: The same rows, standardised.
        effects: The noise-free value to approximate for each row.
        importance: For each variable, its priority as a candidate for thresholds and pairs.
        max_terms: The maximum number of terms.
        merge_flags: Whether a full score may join two flags that do not interact in one rule.
    """
    if not np.ptp(effects):
        return Score()
    target = (effects - effects.mean()) / effects.std()
    log_prior = len(x) * 0.002 * np.log(importance / (importance.max() + 1e-100) + 1e-4)
    selected: list[Feature] = []
    residual = target
    for round_number in range(_ROUND_COUNT):
        search = FeatureSearch(basis, residual, np.ones(len(x)))
        candidates = [
            *selected,
            *_list_candidates(search, log_prior, round_number > 0),
            *_list_variants(basis, selected),
        ]
        if merge_flags and len(selected) == max_terms:
            candidates += _list_merged_flags(search, selected)
        features = list(dict.fromkeys(candidates))
        values = basis.evaluate(features)
        costs = np.where(
            _find_rare(basis, features, values), np.inf, _compute_costs(basis, features)
        )
        selection = _Selection(_standardize(x, basis, features, values), target, costs)
        indices = selection.improve(list(range(len(selected))), max_terms)
        for group in _group_by_pair(features, indices):
            indices = selection.rebuild(indices, group)
        selected, residual = (
            [features[index] for index in indices],
            selection.compute_residual(indices),
        )
    return _fit_coefficients(x, [_build_term(basis, feature) for feature in selected], effects)


def _list_candidates(
    search: FeatureSearch, log_prior: np.ndarray, with_pairs: bool
) -> list[Feature]:
    basis, main_effects = search.basis, search.basis.main_effects
    candidates = [
        main_effects[index] for index in find_largest(search.compute_gains(main_effects), 40)
    ]
    candidates += [
        (basis.get_main_factor(j),) for j in find_largest(log_prior, 30) if basis.scales[j].cuts
    ]
    for j in search.find_nonlinear_columns(8, log_prior):
        candidates += [(step,) for step in basis.list_steps(j, is_fine=True)]
        for low, high in combinations(basis.list_steps(j), 2):
            candidates.append((low, high._replace(shape="below")))
    for pair in search.find_interactions(log_prior, 30, only_rules=True) if with_pairs else ():
        candidates += [feature for feature in list_products(basis, pair) if _is_rule(feature)]
    return candidates


def _list_variants(basis: Basis, selected: list[Feature]) -> list[Feature]:
    """List the selected rules with a cut moved, a condition dropped, or conditions reversed."""
    candidates: list[Feature] = []
    for feature in filter(_is_rule, selected):
        if len(_get_columns(feature)) == 2:
            candidates += filter(_is_rule, list_products(basis, (feature[0], feature[1])))
        for index, factor in enumerate(feature):
            candidates.append((factor._replace(shape="above"),))
            for cut in basis.scales[factor.column].cuts:
                candidates.append(
                    (*feature[:index], factor._replace(cut=cut), *feature[index + 1 :])
                )
    return candidates


def _list_merged_flags(search: FeatureSearch, selected: list[Feature]) -> list[Feature]:
    """List rules on two flags, with which a full score can use one more without another term."""
    basis = search.basis
    flags = [factor for (factor,) in basis.main_effects if basis.scales[factor.column].is_flag]
    omitted = [flags[i] for i in find_largest(search.compute_gains([(f,) for f in flags]), 8)]
    used = [flag for flag in flags if (flag,) in selected]
    pairs = [*product(used, omitted), *combinations(omitted, 2)]
    return [rule for pair in pairs if pair[0] != pair[1] for rule in list_products(basis, pair)]


def _group_by_pair(features: list[Feature], indices: list[int]) -> list[set[int]]:
    """Group each pair with the other terms on its variables, which fewer terms may replace."""
    pairs = dict.fromkeys(_get_columns(features[i]) for i in indices if len(features[i]) == 2)
    return [{i for i in indices if _get_columns(features[i]) <= pair} for pair in pairs]


def _get_columns(feature: Feature) -> frozenset[int]:
    return frozenset(factor.column for factor in feature)


def _is_rule(feature: Feature) -> bool:
    return all(factor.shape in ("above", "below") for factor in feature)


def _find_rare(basis: Basis, features: list[Feature], values: np.ndarray) -> np.ndarray:
    """Return a mask of the rules that single out too few patients, or have a flag that does."""

    def is_rare(counts: np.ndarray) -> np.ndarray:
        return np.minimum(counts, values.shape[1] - counts) < MIN_TERM_PATIENTS

    flags = {j for f in features if len(f) > 1 for j in _get_columns(f) if basis.scales[j].is_flag}
    rare_flags = {j for j in flags if is_rare(basis.columns[j].sum())}
    has_rare_flag = [not rare_flags.isdisjoint(_get_columns(feature)) for feature in features]
    return (is_rare(values.sum(axis=1)) & list(map(_is_rule, features))) | has_rare_flag


def _compute_costs(basis: Basis, features: list[Feature]) -> np.ndarray:
    main_effects = set(basis.main_effects)
    costs = {1: _THRESHOLD_COST, 2: _PAIR_COST}
    return np.array([_VARIABLE_COST if f in main_effects else costs[len(f)] for f in features])


def _standardize(
    x: np.ndarray, basis: Basis, features: list[Feature], values: np.ndarray
) -> np.ndarray:
    """Centre `values` in place, to unit norm. As in the score, linear terms keep their outliers."""
    for row, (factor, *_) in zip(values, features, strict=True):
        if factor.shape == "linear":
            scale = basis.scales[factor.column]
            row[:] = np.clip((x[:, factor.column] - scale.centre) / scale.spread, -1e12, 1e12)
    values -= values.mean(axis=1, keepdims=True)
    values /= np.sqrt(np.einsum("ij,ij->i", values, values))[:, None] + 1e-6
    return values


class _Selection:
    """Best-subset regression by local search, computing only the cross-products it needs."""

    def __init__(self, values: np.ndarray, target: np.ndarray, costs: np.ndarray) -> None:
        self.values, self.target, self.costs = values, target, costs
        self.slopes = (values @ target.astype(np.float32)) / np.sqrt(len(target))
        self.rows: dict[int, np.ndarray] = {}

    def improve(self, indices: list[int], max_terms: int) -> list[int]:
        for _ in range(4 * max_terms):
            before = set(indices)
            if len(indices) < max_terms:
                indices = self._add_best(indices)
            for index in list(indices):
                indices = self._add_best([other for other in indices if other != index])
            if set(indices) == before:
                break
        return indices

    def rebuild(self, indices: list[int], dropped: set[int]) -> list[int]:
        """Replace the `dropped` terms by forward selection, if that improves the objective."""
        other = [index for index in indices if index not in dropped]
        for _ in range(len(indices) - len(other)):
            other = self._add_best(other)
        return max(
            indices, other, key=lambda s: self._solve(s) @ self.slopes[s] - self.costs[s].sum()
        )

    def compute_residual(self, indices: list[int]) -> np.ndarray:
        fitted = self._solve(indices).astype(np.float32) @ self.values[indices]
        return self.target - np.sqrt(len(self.target)) * fitted

    def _solve(self, indices: list[int]) -> np.ndarray:
        return np.linalg.solve(self._get_gram_rows(indices)[:, indices], self.slopes[indices])

    def _add_best(self, indices: list[int]) -> list[int]:
        """Add the term whose gain most exceeds its cost, if any does."""
        rows = self._get_gram_rows(indices)
        projections = np.linalg.inv(rows[:, indices]) @ rows
        residual_variances = 1 - np.einsum("ij,ij->j", rows, projections)
        slopes = self.slopes - self.slopes[indices] @ projections
        gains = (
            np.where(
                residual_variances > _MIN_INDEPENDENT_SHARE,
                slopes**2 / np.maximum(residual_variances, 0.01),
                0,
            )
            - self.costs
        )
        return [*indices, int(gains.argmax())] if gains.max() > 0 else indices

    def _get_gram_rows(self, indices: list[int]) -> np.ndarray:
        for index in indices:
            if index not in self.rows:
                self.rows[index] = (self.values @ self.values[index]).astype(float)
        return np.array([self.rows[index] for index in indices]).reshape(-1, len(self.values))


def _build_term(basis: Basis, feature: Feature) -> Term:
    conditions = tuple(_build_condition(basis, factor) for factor in feature)
    if len(feature) == 1 and (feature[0].shape == "linear" or conditions[0].operator == "yes"):
        return Variable(feature[0].column)
    return Rule(conditions)


def _build_condition(basis: Basis, factor: Factor) -> Condition:
    scale, is_above = basis.scales[factor.column], factor.shape == "above"
    if scale.is_flag and (scale.low, scale.high) == (0, 1):
        return Condition(factor.column, "yes" if is_above else "no")
    return Condition(factor.column, ">" if is_above else "<=", factor.cut)


def _fit_coefficients(x: np.ndarray, terms: list[Term], effects: np.ndarray) -> Score:
    """Fit least squares in the terms' own units, and order the terms by contribution."""
    if not terms:
        return Score()
    values = np.column_stack([term.evaluate(x) for term in terms])
    deviations = values.std(axis=0) + 1e-100
    sizes = np.linalg.lstsq((values - values.mean(axis=0)) / deviations, effects, rcond=1e-6)[0]
    order = find_largest(np.abs(sizes), len(terms))
    return Score(tuple(terms[i] for i in order), tuple((sizes / deviations)[order].tolist()))
