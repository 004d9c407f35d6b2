"""The estimators on risk sets, against statsmodels and against literal loops over the times."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from evimart.responders.protocol.measures import Clock, compare_first_events
from evimart.stats.follow_up_moments import FollowUpMoments
from evimart.stats.hazard_ratio import ArmLikelihood
from evimart.stats.risk_sets import Increments, build_risk_sets
from evimart.stats.survival import SurvivalData

HORIZON = 14


def simulate_arms(seed, count=40, is_weighted=True):
    """Simulate tied times, competing events, and weights that change after days 4 and 9."""
    rng, arms = np.random.default_rng(seed), []
    for arm in (False, True):
        time, cause = rng.integers(0, 20, count) * 1.0, rng.integers(0, 3, count)
        weights = rng.uniform(0.3, 3, (3, count)) if is_weighted else np.ones((3, count))
        treated, edges = np.full(count, arm), np.array([4.0, 9.0])
        arms.append(SurvivalData(time, cause == 1, treated, weights, edges, cause == 2))
    return arms


def get_weights(data, time):
    return data.weights[(time > data.edges).sum()] * (data.time >= time)


def compute_jackknife_variance(estimate, data):
    """Sum the squared derivatives of `estimate` with respect to each patient's log weight."""
    steps = 1e-5 * np.eye(len(data.time))
    values = [
        [estimate(replace(data, weights=data.weights * (1 + sign * step))) for step in steps]
        for sign in (1, -1)
    ]
    return ((np.subtract(*values) / 2e-5) ** 2).sum()


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_hazard_ratio_matches_statsmodels(ties):
    arms = simulate_arms(0, 300, is_weighted=False)
    time, is_event, treated = (
        np.concatenate([getattr(arm, name) for arm in arms]) * 1.0
        for name in ("time", "is_event", "treated")
    )
    expected = PHReg(time, treated[:, None], is_event, ties=ties).fit()
    ratio = ArmLikelihood(build_risk_sets(arms), ties).estimate_ratio(is_robust=False)
    assert (ratio.value, ratio.std_error) == pytest.approx((*expected.params, *expected.bse))


def test_weighted_hazard_ratio_maximises_the_literal_likelihood():
    arms = simulate_arms(1)

    def compute_loss(coefficient):
        loss = 0
        for time in range(20):
            weights = [get_weights(arm, time) for arm in arms]
            events = [
                w @ (a.is_event & (a.time == time)) for w, a in zip(weights, arms, strict=True)
            ]
            total = weights[0].sum() + weights[1].sum() * np.exp(coefficient)
            loss += sum(events) * np.log(total or 1) - events[1] * coefficient
        return loss

    ratio = ArmLikelihood(build_risk_sets(arms), "breslow").estimate_ratio()
    assert ratio.value == pytest.approx(minimize_scalar(compute_loss).x, abs=1e-6)

    def estimate(comparator, treated):
        sets = build_risk_sets([comparator, treated])
        return ArmLikelihood(sets, "breslow").estimate_ratio().value

    variance = compute_jackknife_variance(lambda data: estimate(data, arms[1]), arms[0])
    variance += compute_jackknife_variance(lambda data: estimate(arms[0], data), arms[1])
    assert ratio.std_error**2 == pytest.approx(variance, rel=1e-5)


def test_risks_and_restricted_means_match_statsmodels():
    arms = simulate_arms(2, 300, is_weighted=False)
    row = compare_first_events(arms, Clock(HORIZON, "days"), "efron").shared
    incidence = CumIncidenceRight(arms[1].time, arms[1].is_event + 2 * arms[1].is_competing)
    assert row["treated_risk"] == pytest.approx(incidence.cinc[0][incidence.times <= HORIZON][-1])

    arms = [replace(arm, is_competing=None) for arm in arms]
    comparison = compare_first_events(arms, Clock(HORIZON, "days"), "efron")
    areas, variances = [], []
    for arm in arms:
        curve = SurvfuncRight(arm.time, arm.is_event)
        indices = np.searchsorted(curve.surv_times, np.arange(HORIZON + 1), side="right")
        areas.append(np.r_[1, curve.surv_prob][indices[:-1]].sum())
        variances.append(curve.surv_prob_se[indices[-1] - 1] ** 2)
    assert comparison.estimates["rmst_difference"].value == pytest.approx(areas[1] - areas[0])
    assert comparison.estimates["risk_difference"].std_error ** 2 == pytest.approx(sum(variances))


@pytest.mark.parametrize("seed", range(3))
def test_mean_costs_and_rates_match_literal_loops(seed):
    data, rng = simulate_arms(seed)[0], np.random.default_rng(seed)
    rows = rng.integers(0, len(data.time), 100)
    costs = Increments(rows, rng.integers(0, data.time[rows] + 1) * 1.0, rng.exponential(9, 100))

    def sum_costs(data, time):
        return get_weights(data, time)[rows] @ (costs.amount * (costs.time == time))

    def compute_mean(data):
        total, survival = 0, 1
        for time in range(HORIZON + 1):
            weights = get_weights(data, time)
            total += survival * sum_costs(data, time) / weights.sum()
            is_end = (data.is_event | data.is_competing) & (data.time == time)
            survival *= 1 - weights @ is_end / weights.sum()
        return total

    def compute_rate(data):
        exposure = sum(get_weights(data, time).sum() for time in range(3, 20))
        return sum(sum_costs(data, time) for time in range(20)) / exposure

    [sets] = build_risk_sets([data], costs.time)
    for result, compute in (
        (sets.estimate_total(costs, HORIZON), compute_mean),
        (sets.estimate_rate(costs, start=2), compute_rate),
    ):
        assert result.value == pytest.approx(compute(data))
        assert result.variance == pytest.approx(compute_jackknife_variance(compute, data), rel=1e-5)


def test_an_arm_without_events_has_a_difference_but_no_ratio():
    comparator, treated = simulate_arms(3)
    treated = replace(treated, is_event=np.zeros(40, bool))
    comparison = compare_first_events([comparator, treated], Clock(HORIZON, "days"), "efron")
    assert comparison.estimates["risk_difference"].value == -comparison.shared["comparator_risk"]
    for measure in ("hazard_ratio", "risk_ratio"):
        assert np.isnan(comparison.estimates[measure].value)
        assert comparison.details[measure]["note"] == "An arm has too few events."
    assert comparison.details["hazard_ratio"]["test_p_value"] < 0.01


def test_a_risk_is_not_extrapolated_past_follow_up():
    arms = [
        replace(arm, is_event=arm.is_event & (arm.time < 9), is_competing=None)
        for arm in simulate_arms(4)
    ]
    comparison = compare_first_events(arms, Clock(25, "days"), "efron")
    assert comparison.estimates["hazard_ratio"].std_error > 0
    for measure in ("risk_difference", "rmst_difference"):
        assert "nobody was followed" in comparison.details[measure]["note"]


@pytest.mark.parametrize(("seed", "event_share"), [(0, 0.3), (1, 0.05), (2, 0), (3, 1)])
@pytest.mark.parametrize("horizon", [HORIZON, 25])
def test_moments_of_the_patients_without_an_event_give_the_same_estimates(
    seed, event_share, horizon
):
    rng, arms, cases, others = np.random.default_rng(seed), [], [], []
    for window in simulate_arms(seed, 80):
        is_event, is_prior = rng.random((2, 80)) < [[event_share], [0.2]]
        time = np.where(is_event, rng.integers(0, window.time + 1), window.time)
        arm = replace(window, time=time, is_event=is_event, is_competing=None).select(~is_prior)
        arms.append(arm)
        cases.append(arm.select(arm.is_event))
        others.append(FollowUpMoments.from_data(window).exclude(window.select(is_event | is_prior)))
    clock = Clock(horizon, "days", start=2)
    expected = compare_first_events(arms, clock, "efron")
    actual = compare_first_events(cases, clock, "efron", others)
    assert actual.shared == pytest.approx(expected.shared, nan_ok=True)
    for measure, estimate in expected.estimates.items():
        assert vars(actual.estimates[measure]) == pytest.approx(vars(estimate), nan_ok=True)
        assert actual.details[measure] == pytest.approx(expected.details[measure], nan_ok=True)
