"""The level, the power and the stability of the cross-fitted verdict."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from evimart.responders.orthogonal.cross_fitting import CrossFitter, combine_repeats
from tests.responders.score_data import build_data, build_nuisance, simulate_covariates
from tests.responders.studies import analyse_table, simulate_table

pytestmark = pytest.mark.filterwarnings("error")


def simulate_data(seed, modification, average=0.0, row_count=1_000):
    """Simulate a confounded study, with the true propensity and a true baseline risk."""
    rng = np.random.default_rng(seed)
    x = simulate_covariates(rng, row_count)
    baseline, propensity = (x[:, 0] - 30) / 20, expit((x[:, 0] - 55) / 30)
    treated = rng.random(row_count) < propensity
    effect = average + modification * (x[:, 1] - 0.4)
    outcome = rng.random(row_count) < expit(baseline + treated * effect)
    nuisance = build_nuisance(propensity, expit(baseline + average), expit(baseline))
    return build_data(x, treated, outcome, nuisance)


def run_test(data, is_absolute=True):
    return CrossFitter(data, "odds_ratio", 10, seed=1).run_test(is_absolute=is_absolute)


@pytest.mark.parametrize("p_value", [0.5, 0.05, 1e-4, 1e-30])
def test_the_combined_p_value_inverts_the_mean_of_a_normal_tail(p_value):
    tail_mean = stats.norm.pdf(stats.norm.isf(p_value)) / p_value
    assert combine_repeats(tail_mean) == pytest.approx(p_value, rel=1e-6)
    assert combine_repeats(-tail_mean) == 1


def test_at_most_5_percent_of_studies_with_no_effect_pass():
    p_values = np.array([run_test(simulate_data(seed, 0)).p_value for seed in range(100)])
    assert np.mean(p_values < 0.05) <= 0.05


def test_one_odds_ratio_for_all_passes_on_the_absolute_scale_only():
    data = simulate_data(0, 0, average=1, row_count=10_000)
    assert run_test(data).p_value < 0.001
    assert run_test(data, is_absolute=False).p_value > 0.05


def test_a_real_modifier_validates_at_every_seed_and_more_often_than_in_one_split():
    table = simulate_table(1_500, modification=0.6)
    tests = [analyse_table(table, seed=seed)["score_tests"].iloc[0] for seed in range(5)]
    assert all(test.is_validated and test.validation == "cross_fitting" for test in tests)
    assert np.mean([test.p_value < test.split_p_value for test in tests]) > 0.5
    assert all(test.repeats >= 25 and test.stability > 0.5 for test in tests)


def test_a_given_split_keeps_the_single_test():
    table = simulate_table(1_000)
    table["half"] = np.where(table.index % 2, "train", "test")
    tests = analyse_table(table, split="half")["score_tests"]
    assert set(tests.validation) == {"single_split"}
    assert list(tests.p_value) == list(tests.split_p_value)
