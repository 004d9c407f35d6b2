"""Estimates under censoring that weights can't correct, against simulations with a known truth."""

import numpy as np
import pytest

from evimart.responders.protocol.measures import Clock, compare_first_events
from evimart.stats.risk_sets import Increments, build_risk_sets
from evimart.stats.standardization import standardize_hazards, standardize_increments
from evimart.stats.survival import SurvivalData, estimate_survival


def test_standardised_estimates_have_their_sampling_error_under_staggered_entry():
    """Late entrants have a higher hazard, and none of them is followed to the horizon."""
    rng, count, rows = np.random.default_rng(0), 1_200, []
    for _ in range(200):
        entry, treated, ones = rng.random(count), np.arange(count) % 2 == 0, np.ones(count)
        event_time, end = rng.exponential(6 / np.exp(entry)), np.minimum(1.4 * (1 - entry), 1)
        data = SurvivalData.from_times(np.minimum(event_time, end), event_time < end, treated)
        arms = standardize_hazards(data, ones < 0, entry[None], ones, 1).split_arms()
        estimates = compare_first_events(arms, Clock(1, None), "efron").estimates
        rows.append([(estimate.value, estimate.std_error) for estimate in estimates.values()])
    values, std_errors = np.transpose(rows, (2, 0, 1))
    np.testing.assert_allclose(values.std(axis=0) / std_errors.mean(axis=0), 1, atol=0.1)


@pytest.mark.parametrize("stop_rate", [0, 1])
def test_standardised_hazards_are_those_without_censoring(stop_rate):
    """High-risk patients leave so soon that hardly any reach the end, and no weight is given."""
    rng, count = np.random.default_rng(0), 40_000
    risk = rng.normal(0, 0.7, count)
    event_time = rng.exponential(2 / np.exp(risk))
    end = np.minimum(rng.exponential(size=count) / (stop_rate * np.exp(1.5 * risk) + 1e-12), 2)
    ones, treated = np.ones(count), np.arange(count) % 2 == 0
    data = SurvivalData.from_times(np.minimum(event_time, end), event_time < end, treated)
    standardised, grid = standardize_hazards(data, ones < 0, risk[None], ones, 2), np.array([1, 2])
    expected = (event_time > grid[:, None]).mean(axis=1)
    assert estimate_survival(standardised, grid).survival == pytest.approx(expected, abs=0.01)
    if stop_rate:
        assert (estimate_survival(data, grid).survival > expected + 0.05).all()
    else:
        np.testing.assert_allclose(standardised.hazard_factors.values, 1)


@pytest.mark.parametrize("cost_deviation", [0, 1.2], ids=["count", "cost"])
def test_standardised_totals_are_unbiased_under_staggered_entry(cost_deviation):
    """Late entrants have more visits, and none of them is followed to the horizon."""
    rng, count, rows = np.random.default_rng(0), 1_000, []
    for _ in range(150):
        entry, ones = rng.random(count), np.ones(count)
        end = np.ceil(np.minimum(140 * (1 - entry), 100))
        patients = np.repeat(
            range(count), rng.poisson(2 * np.exp(entry) * rng.gamma(2, 0.5, count))
        )
        costs = rng.lognormal(-(cost_deviation**2) / 2, cost_deviation, len(patients))
        visits = Increments(patients, rng.integers(1, 101, len(patients)) * 1.0, costs)
        visits = visits.take(visits.time <= end[patients])
        arm = SurvivalData.from_times(end, ones < 0, ones > 0)
        [risk_sets] = build_risk_sets([arm], visits.time)
        scaled = standardize_increments(arm, visits, entry[None], ones, 100)
        arm_means = (risk_sets.estimate_total(amounts, 100) for amounts in (visits, scaled))
        rows.append([(mean.value - 2 * (np.e - 1), mean.variance**0.5) for mean in arm_means])
    (unscaled_errors, errors), (_, std_errors) = np.transpose(rows, (2, 1, 0))
    assert unscaled_errors.mean() < -2 * unscaled_errors.std()
    assert abs(errors.mean()) < 0.3 * errors.std()
    assert errors.std() / std_errors.mean() == pytest.approx(1, abs=0.12)
