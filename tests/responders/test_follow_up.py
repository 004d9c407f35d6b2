"""Staggered entry, horizons and deaths, in simulations with a known truth."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

from evimart.errors import InputError
from evimart.responders.analysis import fit_study
from tests.responders.studies import analyse_table, get_effect, prepare_table

KEYS = {"outcome": "status", "success": "well", "time": "days", "effect": "difference"}


def simulate_cohort(size, seed=0):
    rng = np.random.default_rng(seed)
    columns = {"treated": rng.integers(2, size=size), "x_frail": rng.integers(2, size=size)}
    return pd.DataFrame({"patient_id": range(size), **columns}), rng


def follow(table, rng, event_rate, end, death_rate=1e-12):
    """Add the first of an event, death and the end of follow-up, for daily hazards."""
    times = [rng.exponential(size=len(table)) / rate for rate in (event_rate, death_rate)]
    times = np.array([*times, end * np.ones(len(table))])
    status = np.array(["stroke", "died", "well"])[times.argmin(axis=0)]
    return table.assign(days=np.ceil(times.min(axis=0)), status=status)


def analyse(table, **keys):
    return analyse_table(table, **{"with_scores": False} | KEYS | keys)


def assert_risks(effect, comparator, treated, tolerance=0.03):
    assert 1 - effect.comparator_mean == pytest.approx(comparator, abs=tolerance)
    assert 1 - effect.treated_mean == pytest.approx(treated, abs=tolerance)


@pytest.mark.parametrize(
    ("covariate", "adjustment"), [("date", "robust"), ("date", "plain"), ("site", "robust")]
)
def test_a_covariate_that_determines_follow_up_leaves_no_bias(covariate, adjustment):
    table, rng = simulate_cohort(4_000)
    entry = rng.integers(1_825, size=len(table))
    if covariate == "site":
        entry = entry // 365 * 365
    table["x_entry"] = entry if covariate == "date" else [f"site {day}" for day in entry]
    table = follow(table, rng, np.where(table.treated, 1 / 5_000, 1 / 2_000), 1_826 - entry)
    results = analyse(table, horizon=900, adjustment=adjustment, with_scores=True)
    for estimator in "weighted", "doubly_robust":
        assert_risks(get_effect(results, estimator), 1 - np.exp(-0.45), 1 - np.exp(-0.18))
    assert get_effect(results, "doubly_robust").std_error < 0.025
    assert results["gates"].is_passed.all() and not results["score_tests"].is_validated.any()


def test_a_calendar_trend_is_extrapolated_to_late_entrants():
    table, rng = simulate_cohort(12_000)
    table["x_entry"] = rng.integers(1_460, size=len(table))
    rate, death_rate = np.exp(-table.x_entry / 700) / 500, np.exp(table.x_entry / 700) / 12_000
    table = follow(table, rng, rate, 1_461 - table.x_entry, death_rate)
    results = analyse(table, horizon=900, death="died", death_strategy="competing")

    def compute_risk(own_rate, day):
        return (own_rate / (rate + death_rate) * -np.expm1(-day * (rate + death_rate))).mean()

    risk = compute_risk(rate, 900)
    assert_risks(get_effect(results, "doubly_robust"), risk, risk, 0.02)
    assert 1 - get_effect(results, "crude").treated_mean > risk + 0.03
    risks = results["risks"].set_index("cause")[["comparator_risk", "treated_risk"]].mean(axis=1)
    assert risks["event"] == pytest.approx(risk, abs=0.015)
    assert risks["death"] == pytest.approx(compute_risk(death_rate, 900), abs=0.015)
    survival = results["survival_curves"].groupby("time").survival.mean()
    assert 1 - survival[450] == pytest.approx(compute_risk(rate, 450), abs=0.015)


def test_without_censoring_the_imputed_outcome_is_the_outcome():
    table, rng = simulate_cohort(400)
    patients, study = prepare_table(follow(table, rng, 1 / 500, 365), **KEYS)
    population = fit_study(patients, study).populations["all"]
    np.testing.assert_array_equal(population.outcome, patients.outcome)


@pytest.fixture(scope="module")
def short_follow_up():
    table, rng = simulate_cohort(2_000)
    table["treated"] = 1 * (table.patient_id % 4 == 0)
    return follow(table, rng, 1 / 1_500, rng.uniform(1, np.where(table.treated, 400, 2_500)))


def test_the_default_horizon_is_one_that_both_arms_reach(short_follow_up):
    results = analyse(short_follow_up)
    assert results["summary"].horizon[0] == pytest.approx(300, abs=20)
    assert results["gates"].is_passed.all()
    ends = results["survival_curves"].groupby("treated").time.max()
    assert list(ends) == list(short_follow_up.groupby("treated").days.max())


def test_a_horizon_that_an_arm_cannot_reach_gives_no_estimate(short_follow_up):
    results = analyse(short_follow_up, horizon=600)
    assert "follow_up" in set(results["gates"].query("not is_passed").gate)
    assert results["average_effects"].estimate.isna().all()
    assert "nobody was followed to the horizon" in results["summary"].verdict[0]


def test_if_everyone_has_the_event_the_default_horizon_is_the_median_time():
    table, rng = simulate_cohort(301)
    table = follow(table, rng, 1 / 100, 1e6)
    table.loc[0, ["status", "days"]] = "well", 1
    assert prepare_table(table, **KEYS)[0].follow_up.horizon == table.days.median()


def test_hazard_ratios_curves_and_labels_stop_at_the_users_horizon(short_follow_up):
    table, results = short_follow_up, analyse(short_follow_up, horizon=200)
    is_event = (table.status == "stroke") & (table.days <= 200)
    expected = PHReg(table.days.clip(0, 200), table[["treated"]], is_event, ties="efron").fit()
    actual = get_effect(results, "crude", table="hazard_ratios")
    assert actual.estimate == pytest.approx(np.exp(expected.params[0]))
    assert actual.events == is_event.sum()
    assert (
        results["survival_curves"].time.max() == results["cumulative_incidence"].time.max() == 200
    )
    assert "risk of 'stroke' by day 200 was" in results["summary"].verdict[0]


@pytest.fixture(scope="module")
def deadly():
    """Equal stroke hazards, higher mortality on the treatment, and dropout of the frail."""
    table, rng = simulate_cohort(6_000)
    frailty = 1 + table.x_frail
    end = np.minimum(rng.exponential(3_000 / frailty**2), 800)
    return follow(table, rng, frailty / 2_000, end, np.where(table.treated, 1 / 900, 1 / 9_000))


def compute_true_risks(death_rate):
    event_rate = np.array([1, 2]) / 2_000
    either = -np.expm1(-730 * (event_rate + death_rate))
    event = (either * event_rate / (event_rate + death_rate)).mean()
    return {"event": event, "death": either.mean() - event, "event_or_death": either.mean()}


@pytest.mark.parametrize("strategy", [None, "competing", "censor"])
def test_each_death_strategy_estimates_its_own_risk(deadly, strategy):
    results = analyse(deadly, horizon=730, death="died", death_strategy=strategy)
    truths = [compute_true_risks(rate) for rate in (1 / 9_000, 1 / 900)]
    expected = {
        None: [truth["event_or_death"] for truth in truths],
        "competing": [truth["event"] for truth in truths],
        "censor": [compute_true_risks(0)["event"]] * 2,
    }
    assert_risks(get_effect(results, "doubly_robust"), *expected[strategy])
    ends = results["survival_curves"].query("time == 730")
    assert list(1 - ends.survival) == pytest.approx(expected[strategy], abs=0.03)

    risks = results["risks"].set_index("cause")
    for arm, truth in zip(("comparator", "treated"), truths, strict=True):
        assert risks[f"{arm}_risk"].to_dict() == pytest.approx(truth, abs=0.03)
    assert risks.hazard_ratio["event"] == pytest.approx(1, abs=0.15)
    assert risks.hazard_ratio_low["death"] < 10 < risks.hazard_ratio_high["death"]
    summary = results["summary"].iloc[0]
    assert summary.has_deaths and f"{risks.treated_risk['death']:.1%} against" in summary.verdict
    assert ("did worse" in summary.verdict) == (strategy is None)


@pytest.mark.parametrize(
    ("strategy", "success"), [("composite", 0), ("competing", 1), ("censor", np.nan)]
)
def test_deaths_are_read_without_a_time(deadly, strategy, success):
    table = deadly[:600]
    results = analyse(table, time=None, death="Died", death_strategy=strategy, covariates=[])
    np.testing.assert_array_equal(results["cohort"].query("is_death").success.unique(), [success])
    mortality = (table.status == "died").groupby(table.treated).mean()
    deaths = results["risks"].set_index("cause").loc["death"]
    assert [deaths.comparator_risk, deaths.treated_risk] == pytest.approx(list(mortality))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "If one value marks death, give it as `death`"),
        ({"death": "dead"}, "no row holds 'dead'"),
        ({"death": "well"}, "`success` and `death` are both"),
        ({"death_strategy": "censor"}, "it needs `death`"),
    ],
)
def test_a_fault_in_the_death_keys_is_named(deadly, keys, message):
    with pytest.raises(InputError, match=message):
        prepare_table(deadly[:200], **KEYS | keys)
