from dataclasses import replace

import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight, survdiff

from evimart.stats.cox import fit_cox
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.estimates import Z_95
from evimart.stats.hazard_ratio import ArmLikelihood, estimate_hazard_ratio
from evimart.stats.risk_sets import build_risk_sets
from evimart.stats.survival import (
    HazardFactors,
    SurvivalData,
    compute_log_rank,
    compute_pseudo_values,
    estimate_survival,
)

GRID = np.arange(1.0, 9)


@pytest.fixture(scope="module")
def data():
    """Whole-number times, so that many are tied, and whole weights that change twice."""
    rng = np.random.default_rng(0)
    treated = rng.random(150) < 0.5
    time, weights = np.ceil(rng.exponential(4 + 3 * treated)), rng.integers(1, 5, (3, 150)) * 1.0
    return SurvivalData(time, rng.random(150) < 0.7, treated, weights, np.array([2.0, 5]))


def expand_rows(data):
    """A row for each patient, spell and unit of weight: entry, time, event and arm."""
    rows = [
        (start + 0.5, min(time, end), is_event and time <= end, treated)
        for start, end, weights in zip([0, 2, 5], [2, 5, np.inf], data.weights, strict=True)
        for time, is_event, treated, weight in zip(
            data.time, data.is_event, data.treated, weights, strict=True
        )
        for _ in range(int(weight) * (time > start))
    ]
    return np.array(rows, float).T


def compute_jackknife_error(statistic, data):
    """From each patient's influence, actual by perturbing their weights."""
    perturbed = (replace(data, weights=data.weights * (1 + 1e-6 * row)) for row in np.eye(150))
    start = statistic(data)
    return np.linalg.norm([(statistic(other) - start) / 1e-6 for other in perturbed], axis=0)


def compute_log_error(curve):
    return np.log(np.log(curve.low) / np.log(curve.survival)) * -np.log(curve.survival) / Z_95


def test_with_equal_weights_the_curve_and_band_are_greenwoods(data):
    curve = estimate_survival(replace(data, weights=np.full((3, 150), 7.0)), GRID)
    expected = SurvfuncRight(data.time, data.is_event)
    np.testing.assert_allclose(curve.survival, expected.surv_prob[:8])
    np.testing.assert_allclose(compute_log_error(curve) * curve.survival, expected.surv_prob_se[:8])
    np.testing.assert_array_equal(curve.at_risk, expected.n_risk[:8])


def test_the_weighted_curve_is_that_of_repeated_rows_with_a_jackknife_band(data):
    curve, (entry, time, is_event, _) = estimate_survival(data, GRID), expand_rows(data)
    hazards = [is_event[time == t].sum() / ((entry < t) & (t <= time)).sum() for t in GRID]
    np.testing.assert_allclose(curve.survival, np.cumprod(1 - np.array(hazards)))
    error = compute_jackknife_error(
        lambda rows: np.log(estimate_survival(rows, GRID).survival), data
    )
    np.testing.assert_allclose(compute_log_error(curve), error, rtol=1e-4)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_the_crude_hazard_ratio_matches_statsmodels(data, ties):
    actual = estimate_hazard_ratio(data, ties, is_weighted=False)
    fit = PHReg(data.time, data.treated[:, None] * 1.0, data.is_event, ties=ties).fit()
    assert (actual.value, actual.std_error) == pytest.approx((fit.params[0], fit.bse[0]))


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_the_cox_model_on_covariates_matches_statsmodels(data, ties):
    x = np.column_stack([data.treated, np.random.default_rng(1).normal(size=(150, 3))])
    expected = PHReg(data.time, x, data.is_event, ties=ties).fit().params
    actual = fit_cox(DesignMatrix(x), data.time, data.is_event, np.zeros(4), ties=ties)
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_a_covariate_that_determines_the_time_gets_a_bounded_coefficient():
    time = np.arange(20_000.0)
    design = DesignMatrix.from_columns([time], np.arange(len(time)))
    assert -30 < fit_cox(design, time, time < 5_000, np.ones(2))[1] < -9


def test_the_weighted_hazard_ratio_is_that_of_repeated_rows_with_a_jackknife_error(data):
    entry, time, is_event, treated = expand_rows(data)
    expected = PHReg(time, treated[:, None], is_event, entry=entry).fit().params[0]
    assert estimate_hazard_ratio(data, "breslow").value == pytest.approx(expected)
    for ties in "breslow", "efron":
        error = compute_jackknife_error(
            lambda rows, ties=ties: estimate_hazard_ratio(rows, ties).value, data
        )
        assert estimate_hazard_ratio(data, ties).std_error == pytest.approx(error, rel=1e-3)


def test_the_log_rank_test_matches_statsmodels(data):
    expected, _ = survdiff(data.time, data.is_event.astype(int), data.treated)
    assert compute_log_rank(data) == pytest.approx(expected)


def test_an_arm_without_events_has_no_hazard_ratio(data):
    for arm in data.treated, ~data.treated:
        assert np.isnan(
            estimate_hazard_ratio(replace(data, is_event=data.is_event & arm), "efron").value
        )


@pytest.fixture(scope="module")
def competing(data):
    return replace(data, is_competing=~data.is_event & (np.arange(150) % 3 > 0))


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_cumulative_incidence_matches_statsmodels(competing):
    unweighted = replace(competing, weights=np.ones((3, 150)))
    expected = CumIncidenceRight(competing.time, competing.is_event + 2 * competing.is_competing)
    np.testing.assert_allclose(
        1 - estimate_survival(unweighted, GRID).survival, expected.cinc[0][:8]
    )


def test_weighted_cumulative_incidence_has_a_jackknife_band(competing):
    error = compute_jackknife_error(
        lambda rows: np.log(estimate_survival(rows, GRID).survival), competing
    )
    np.testing.assert_allclose(
        compute_log_error(estimate_survival(competing, GRID)), error, rtol=1e-4
    )


def test_hazard_factors_scale_the_increments_of_curves_and_of_risks(competing):
    halved = replace(competing, hazard_factors=HazardFactors(np.full(150, 0.5), np.zeros((1, 150))))
    risks = [1 - estimate_survival(rows, GRID).survival for rows in (competing, halved)]
    assert risks[1][0] == pytest.approx(risks[0][0] / 2)
    error = compute_jackknife_error(lambda rows: estimate_survival(rows, GRID).survival, halved)
    [risk_sets] = build_risk_sets([halved])
    total = risk_sets.estimate_total(risk_sets.list_events(halved.is_event), GRID[-1])
    assert (total.value, total.variance) == pytest.approx((risks[1][-1], error[-1] ** 2), rel=1e-4)
    log_error = compute_log_error(estimate_survival(halved, GRID))
    np.testing.assert_allclose(log_error * (1 - risks[1]), error, rtol=1e-4)


def list_estimates(data):
    """Return the value and the variance of each estimate that hazard factors change."""
    [risk_sets], curve = build_risk_sets([data]), estimate_survival(data, GRID)
    events, ratio = risk_sets.list_events(data.is_event), estimate_hazard_ratio(data, "breslow")
    means = risk_sets.estimate_total(events, GRID[-1]), risk_sets.estimate_rate(events)
    values = [*curve.survival, ratio.value, *(mean.value for mean in means)]
    variances = np.r_[compute_log_error(curve) * curve.survival, ratio.std_error] ** 2
    return np.array([values, [*variances, *(mean.variance for mean in means)]])


def test_the_error_of_hazard_factors_follows_the_numerical_delta_method(competing):
    rng = np.random.default_rng(0)
    factors, direction = rng.uniform(0.5, 1, 150), rng.normal(0.3, 0.3, 150) * competing.treated

    def estimate(values, errors):
        return list_estimates(
            replace(competing, hazard_factors=HazardFactors(values, errors[None]))
        )

    fixed, uncertain = estimate(factors, 0 * direction), estimate(factors, direction)
    slopes = (estimate(factors * np.exp(1e-6 * direction), 0 * direction)[0] - fixed[0]) / 1e-6
    np.testing.assert_allclose(uncertain[1] - fixed[1], slopes**2, rtol=1e-3, atol=1e-12)


def test_pseudo_values_have_the_curves_mean_and_variance(competing):
    unweighted = replace(competing, weights=np.ones((1, 150)), edges=np.zeros(0))
    values, curve = compute_pseudo_values(unweighted, 6), estimate_survival(unweighted, GRID[5:6])
    assert values.mean() == pytest.approx(curve.survival[0])
    assert values.std() / 150**0.5 == pytest.approx((compute_log_error(curve) * curve.survival)[0])


def test_the_score_test_needs_no_event_in_one_arm(data):
    def compute_score_p_value(data):
        return ArmLikelihood(build_risk_sets(data.split_arms()), "breslow").compute_score_p_value()

    one_sided = replace(data, is_event=data.is_event & data.treated)
    assert compute_score_p_value(one_sided) < 1e-6
    single = replace(data, is_event=np.arange(150) == data.time.argmin())
    assert compute_score_p_value(single) > 0.3
