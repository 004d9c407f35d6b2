"""The `benefit` method against simulated risks under both arms."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evimart.responders.benefit.fitting import fit_benefit
from evimart.responders.orthogonal.effect_model import EffectModel
from tests.responders.score_data import NAMES, build_data, get_coefficients, simulate_covariates
from tests.responders.studies import analyse_table

pytestmark = pytest.mark.filterwarnings("error")


def fit_on(x, treated, outcome, effect, direction=1, max_terms=10):
    return fit_benefit(EffectModel(build_data(x, treated, outcome), effect, max_terms), direction)


def build_table(x, treated, **columns):
    table = pd.DataFrame(x, columns=[f"x_{name}" for name in NAMES])
    return table.assign(patient_id=np.arange(len(x)), treated=1 * treated, **columns)


def get_patient_rows(results):
    rows = results["patient_scores"].query("method == 'benefit'")
    return rows.sort_values("patient_id", key=lambda ids: ids.astype(int))


@pytest.fixture(scope="module")
def opposed_scales():
    """Smokers have the smaller odds ratio, and the larger gain: 15 points against 4."""
    rng = np.random.default_rng(0)
    x = simulate_covariates(rng, 12_000)
    treated = rng.random(len(x)) < expit(x[:, 2] - 0.5)
    risk = np.array([[0.05, 0.01], [0.5, 0.35]])[x[:, 2].astype(int), 1 * treated]
    return x, analyse_table(build_table(x, treated, success=1 * (rng.random(len(x)) > risk)))


def test_the_recommended_score_ranks_by_absolute_gain(opposed_scales):
    x, results = opposed_scales
    assert results["summary"].recommended_method[0] == "benefit"
    rows = get_patient_rows(results)
    means = rows.groupby(x[:, 2])[["predicted_comparator", "score"]].mean().to_numpy()
    np.testing.assert_allclose(means, [[0.05, 0.04], [0.5, 0.15]], atol=0.03)
    points = results["score_terms"].query("method == 'benefit' and term == 'x_smoker'")
    assert dict(zip(points.component, points.points, strict=True)) == {"risk": 10, "effect": -10}


def test_each_verdict_names_its_scale(opposed_scales):
    tests = opposed_scales[1]["score_tests"].set_index("method")
    assert tests.is_validated[["benefit", "orthogonal"]].all()
    assert "absolute benefit (risk difference) rose" in tests.verdict["benefit"]
    assert tests.verdict.drop("benefit").str.contains("relative benefit (odds", regex=False).all()
    assert list(tests.validation) == ["cross_fitting"] * 2 + ["single_split"] * 3


def test_the_card_and_the_table_give_each_patients_prediction(opposed_scales):
    x, results = opposed_scales
    rows, [model] = get_patient_rows(results), results["benefit_model"].itertuples()
    table = build_table(x, x[:, 0] > 0)
    for component, terms in (
        results["score_terms"].query("method == 'benefit'").groupby("component")
    ):
        total = sum(
            row.points
            * duckdb.from_df(table).select(row.sql).df().to_numpy()[:, 0]
            / row.points_per
            for row in terms.itertuples()
        )
        np.testing.assert_allclose(total, rows[f"{component}_points"], atol=1e-9)
    for predictions in rows.rename(columns={"score": "gain"}), results["benefit_table"]:
        baseline = model.risk_intercept + model.risk_slope * predictions.risk_points
        effect = model.effect_intercept + model.effect_risk_slope * predictions.risk_points
        effect += model.effect_slope * predictions.effect_points
        np.testing.assert_allclose(predictions.gain, expit(baseline) - expit(baseline + effect))
    grid = results["benefit_table"]
    np.testing.assert_allclose(grid.number_needed_to_treat, 1 / grid.gain)


def test_quarters_of_baseline_risk_show_both_scales(opposed_scales):
    quarters = opposed_scales[1]["risk_quarters"]
    lowest, highest = quarters.iloc[0], quarters.iloc[-1]
    assert quarters.patients.sum() == 12_000
    assert lowest.gain_low < 0.04 < lowest.gain_high < highest.gain_low < 0.15 < highest.gain_high
    assert (
        lowest.ratio_low < 0.2 < lowest.ratio_high and highest.ratio_low < 0.7 < highest.ratio_high
    )


@pytest.mark.parametrize("is_proportional", [True, False])
def test_gains_at_the_horizon_are_recovered_under_censoring(is_proportional):
    rng = np.random.default_rng(1)
    x = simulate_covariates(rng, 12_000)
    treated, rate = rng.random(len(x)) < 0.5, 0.3 * np.exp((x[:, 0] - 55) / 30)
    # Without proportional hazards, diabetic patients are harmed early and gain only late.
    ratio = np.full(len(x), 0.55) if is_proportional else 1 - 0.6 * x[:, 1]
    shape = np.where(treated & (not is_proportional), 1 - 0.65 * x[:, 1], 1) * 1.5
    time = (rng.exponential(size=len(x)) / (rate * np.where(treated, ratio, 1))) ** (1 / shape)
    censoring = rng.exponential(1.5, len(x))
    table = build_table(
        x, treated, time=np.minimum(time, censoring), success=1 * (time > censoring)
    )
    results = analyse_table(table, time="time", horizon=1)

    gain, predicted = np.exp(-rate * ratio) - np.exp(-rate), get_patient_rows(results).score
    assert np.corrcoef(predicted, gain)[0, 1] > 0.9
    assert np.mean(predicted) == pytest.approx(gain.mean(), abs=0.025)
    assert np.polyfit(predicted, gain, 1)[0] == pytest.approx(1, abs=0.25)
    assert results["summary"].is_validated[0]


@pytest.mark.parametrize("direction", [1, -1])
def test_a_numeric_outcome_is_predicted_in_its_own_units(direction):
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 3_000), rng.random(3_000) < 0.5
    baseline, effect = 100 + 0.2 * x[:, 0], 1 + 4 * x[:, 1]
    outcome = baseline + treated * effect + rng.standard_normal(len(x))
    score = fit_on(x, treated, outcome, "difference", direction)
    prediction = score.predict(x)
    assert np.abs(prediction.comparator - baseline).max() < 0.4
    assert np.abs(prediction.gain - direction * effect).max() < 0.4
    assert get_coefficients(score.effect.score) == {"diabetes": 10 * direction}
    assert direction * get_coefficients(score.risk.score)["age"] < 0


def test_a_constant_ratio_of_means_gives_gains_that_follow_the_baseline():
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 4_000), rng.random(4_000) < 0.5
    baseline = np.exp(x[:, 0] / 40)
    score = fit_on(x, treated, rng.poisson(baseline * (1 - 0.4 * treated)), "ratio", -1)
    np.testing.assert_allclose(score.predict(x).gain, 0.4 * baseline, rtol=0.2)


def test_a_constant_difference_ranks_nobody():
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 1_000), rng.random(1_000) < 0.5
    score = fit_on(x, treated, x[:, 0] / 7 + treated + rng.standard_normal(1_000), "difference")
    assert score.is_constant and score.risk.terms
    [gain] = set(score.predict(x).gain)
    assert gain == pytest.approx(1, abs=0.15)


def test_each_score_has_at_most_max_terms():
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 2_000), rng.random(2_000) < 0.5
    index = (x / x.std(axis=0)).sum(axis=1)
    score = fit_on(x, treated, index * (1 + treated) + rng.random(2_000), "difference", max_terms=2)
    assert len(score.risk.terms) == len(score.effect.terms) == 2


def test_test_rows_do_not_reach_any_score():
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 1_500), rng.random(1_500) < 0.5
    success = 1 * (rng.random(1_500) < expit((x[:, 0] - 55) / 20 + 2 * treated * x[:, 1]))
    table = build_table(x, treated, success=success)
    before = analyse_table(table)
    is_test = (get_patient_rows(before).split == "test").to_numpy()
    after = analyse_table(table.assign(success=np.where(is_test, 1 - success, success)))
    assert before["score_tests"].terms[0]
    assert list(before["score_tests"].sql) == list(after["score_tests"].sql)
