"""Matching, strata, the empirical null and Bross's formula, against independent answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize
from statsmodels.stats.meta_analysis import combine_effects

from evimart.stats.bross import compute_log_bias
from evimart.stats.empirical_null import compute_heterogeneity_p_value, fit_empirical_null
from evimart.stats.estimates import Estimate
from evimart.stats.matching import compute_matching_weights, compute_stratum_weights, match_pairs


def simulate_scores(seed, count=200):
    rng = np.random.default_rng(seed)
    treated = rng.random(count) < 0.35
    return rng.normal(treated, 1), treated


@pytest.mark.parametrize("seed", range(10))
def test_matching_equals_a_search_of_all_pairs(seed):
    scores, treated = simulate_scores(seed)
    max_distance = (0.05, 0.3, 9)[seed % 3]
    distances = np.where(~treated[:, None] & treated, abs(scores[:, None] - scores), np.inf)
    expected = []
    while distances.min() <= max_distance:
        comparator, case = np.unravel_index(distances.argmin(), distances.shape)
        distances[comparator], distances[:, case] = np.inf, np.inf
        expected.append([comparator, case])
    assert match_pairs(scores, treated, max_distance).tolist() == expected


def test_equal_scores_are_matched_exactly():
    scores, treated = simulate_scores(0, 2_000)
    scores = scores.round()
    weights = compute_matching_weights(scores, treated, caliper=0.2)
    for score in np.unique(scores):
        arms = [(scores == score) & (treated == arm) for arm in (False, True)]
        assert [weights[arm].sum() for arm in arms] == [min(map(np.sum, arms))] * 2


def test_reused_comparators_take_equal_shares_of_the_treated():
    scores = np.array([0, 0, 0, 0, 0, 0, 5, 5, 5, 20])
    treated = np.array([0, 0, 1, 1, 1, 1, 0, 0, 1, 1], bool)
    weights = compute_matching_weights(scores, treated, caliper=0.1, reuses_comparators=True)
    assert weights.tolist() == [2, 2, 1, 1, 1, 1, 0, 1, 1, 0]


def test_further_comparators_share_their_partners_weight():
    scores = np.array([0, 0.01, -0.02, 0.03, 5, 5.01, 9, 20])
    treated = np.array([1, 0, 0, 0, 1, 0, 1, 0], bool)
    weights = compute_matching_weights(scores, treated, caliper=0.1, max_ratio=2)
    assert weights.tolist() == [1, 0.5, 0.5, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("estimand", ["everyone", "treated"])
def test_stratum_weights_give_the_directly_standardised_difference(estimand):
    scores, treated = simulate_scores(1, 1_000)
    table = pd.DataFrame({"treated": treated, "outcome": scores**2})
    cuts = np.quantile(scores[treated] if estimand == "treated" else scores, [0.2, 0.4, 0.6, 0.8])
    table["stratum"] = pd.cut(scores, [-np.inf, *cuts, np.inf], labels=False)
    means = table.pivot_table("outcome", "stratum", "treated")
    sizes = (table[treated] if estimand == "treated" else table).groupby("stratum").size()
    weights = compute_stratum_weights(scores, treated, estimand, 5)
    comparator, case = (np.average(table.outcome, weights=weights * a) for a in (~treated, treated))
    assert case - comparator == pytest.approx(np.average(means[True] - means[False], weights=sizes))


def test_a_stratum_without_one_arm_is_left_out():
    scores, treated = np.arange(8.0), np.array([0, 0, 0, 0, 1, 0, 1, 0], bool)
    assert compute_stratum_weights(scores, treated, "everyone", 2).tolist() == [0] * 4 + [1] * 4


def simulate_controls(rng, count, mean, deviation):
    errors = rng.uniform(0.05, 0.4, count)
    values = rng.normal(mean, np.hypot(deviation, errors))
    return [Estimate(value, error, True) for value, error in zip(values, errors, strict=True)]


@pytest.mark.parametrize("deviation", [0, 0.1, 0.5])
def test_null_maximises_the_likelihood(deviation):
    controls = simulate_controls(np.random.default_rng(0), 40, 0.2, deviation)
    values, errors = np.array([(c.value, c.std_error) for c in controls]).T
    expected = minimize(
        lambda p: -stats.norm.logpdf(values, p[0], np.hypot(p[1], errors)).sum(), [0, 0.3]
    ).x
    null = fit_empirical_null([*controls, Estimate(is_ratio=True)])
    assert (null.mean, null.deviation) == pytest.approx((expected[0], abs(expected[1])), abs=1e-3)
    assert null.control_count == 40
    draws = stats.norm.ppf(np.linspace(0, 1, 100_001)[1:-1]) * null.deviation + null.mean
    assert null.expected_absolute_error == pytest.approx(abs(draws).mean(), abs=1e-4)


@pytest.mark.parametrize("count", [5, 30])
def test_calibrated_intervals_cover_under_systematic_error(count):
    rng, covered = np.random.default_rng(1), []
    for _ in range(600):
        outcome, *controls = simulate_controls(rng, count + 1, 0.3, 0.2)
        calibrated = fit_empirical_null(controls).calibrate(outcome)
        covered.append(calibrated.ci_low < 1 < calibrated.ci_high)
        assert covered[-1] == (calibrated.p_value > 0.05)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_four_controls_give_no_null():
    assert fit_empirical_null(simulate_controls(np.random.default_rng(0), 4, 0, 0)) is None


def test_interaction_test_matches_statsmodels():
    estimates = simulate_controls(np.random.default_rng(2), 4, 0, 0.2)
    values, errors = np.array([(e.value, e.std_error) for e in estimates]).T
    expected = combine_effects(values, errors**2).test_homogeneity().pvalue
    assert compute_heterogeneity_p_value([*estimates, Estimate()]) == pytest.approx(expected)


def test_bross_bias_is_the_crude_risk_ratio_of_a_treatment_without_effect():
    cells = [(1, 1, 600, 0.3), (1, 0, 400, 0.1), (0, 1, 200, 0.3), (0, 0, 800, 0.1)]
    rows = [(arm, flag, i < size * risk) for arm, flag, size, risk in cells for i in range(size)]
    treated, flag, is_event = np.array(rows, bool).T
    biases = compute_log_bias([flag, np.zeros_like(flag)], treated, is_event)
    assert np.exp(biases) == pytest.approx(
        [is_event[treated].mean() / is_event[~treated].mean(), 1]
    )
