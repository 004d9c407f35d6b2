"""Missing-value codes, covariates that encode follow-up, and influential covariates."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from evimart.errors import InputError
from evimart.responders.fitted import select_patients
from evimart.responders.patients.missing_codes import find_missing_codes
from tests.responders.studies import analyse_table, get_effect, prepare_table, simulate_table

COUNT = 2_000
DISTRIBUTIONS = {
    "lab value": lambda random: random.normal(7.5, 1, COUNT).round(1),
    "blood pressure": lambda random: random.normal(130, 18, COUNT).round(),
    "cost": lambda random: random.lognormal(6, 1.2, COUNT).round(),
    "rare cost": lambda random: random.normal(50, 5, COUNT) * (random.random(COUNT) < 0.05),
    "days in hospital": lambda random: random.geometric(0.08, COUNT),
    "count": lambda random: random.poisson(2, COUNT),
    "scale of 0 to 10": lambda random: random.binomial(10, 0.6, COUNT),
    "change in score": lambda random: random.integers(-9, 10, COUNT),
    "small change": lambda random: random.integers(-2, 3, COUNT),
}


def check_table(table, **keys):
    return select_patients(*prepare_table(table, **keys))


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_ordinary_outcomes_have_no_missing_code(name):
    for seed in range(30):
        values = pa.chunked_array([DISTRIBUTIONS[name](np.random.default_rng(seed))])
        assert find_missing_codes(values, "outcome") == []


@pytest.mark.parametrize(
    ("name", "code", "count"),
    [
        *((name, code, 25) for name in DISTRIBUTIONS for code in (999, -99, 9999)),
        ("lab value", 99.9, 1),
        ("lab value", -1, 3),
        ("blood pressure", 888, 1),
        ("cost", -9, 1),
        ("scale of 0 to 10", 98, 2),
        ("blood pressure", 0, 20),
        ("lab value", 1000, 5),
    ],
)
def test_a_missing_code_is_found(name, code, count):
    values = np.append(DISTRIBUTIONS[name](np.random.default_rng(1)), [code] * count)
    assert find_missing_codes(pa.chunked_array([values]), "outcome") == [code]


@pytest.mark.parametrize(
    ("column", "outcome"), [("amount",) * 2, ("success",) * 2, ("x1", "amount")]
)
def test_a_declared_code_is_read_as_an_empty_cell(column, outcome):
    table, keys = simulate_table(300), {"outcome": outcome}
    keys["success"] = "higher" if outcome == "amount" else 1
    is_missing = table.index % 20 == 0
    coded = table.assign(**{column: table[column].mask(is_missing, 999)})
    with pytest.raises(InputError, match=rf"'{column}'.*`missing_values: {{{column}: \[999\]}}`"):
        check_table(coded, **keys)
    actual = check_table(coded, missing_values={column.upper(): "999"}, **keys)
    expected = check_table(table.assign(**{column: table[column].mask(is_missing)}), **keys)
    np.testing.assert_array_equal(actual.outcome, expected.outcome)
    np.testing.assert_array_equal(actual.columns, expected.columns)
    if column == "amount":
        assert check_table(coded, missing_values={column: []}, **keys).outcome.max() == 999


@pytest.fixture(scope="module")
def survival():
    random = np.random.default_rng(3)
    event_days, end_days = random.exponential(1_200, COUNT), random.uniform(300, 700, COUNT)
    days, entry = np.ceil(np.minimum(event_days, end_days)), random.integers(0, 2_000, COUNT)
    return pd.DataFrame(
        {
            "patient_id": range(COUNT),
            "treated": random.integers(0, 2, COUNT),
            "success": (event_days > end_days).astype(int),
            "days": days,
            "x_entry": pd.Timestamp("2015-01-01") + pd.to_timedelta(entry, "D"),
            "x_age": random.uniform(40, 80, COUNT).round(2),
            "draw": random.random(COUNT),
        }
    )


LEAKS = {
    "x_days": lambda t: t.days,
    "x_months": lambda t: (t.days / 30).round(),
    "x_remaining": lambda t: 800 - t.days,
    "x_date": lambda t: t.x_entry + pd.to_timedelta(t.days, "D"),
    "x_followUp": lambda t: t.days * t.draw,
    "x_exit_age": lambda t: (t.x_age + t.days / 365.25).round(2),
    "x_cause": lambda t: np.where((t.success == 0) & (t.draw < 0.3), "stroke", "none"),
    "x_bill": lambda t: np.where((t.success == 0) & (t.draw < 0.3), 9_000 * t.draw, 0),
}


@pytest.mark.parametrize("keys", [{}, {"time": "days"}], ids=["binary", "time to event"])
@pytest.mark.parametrize("name", LEAKS)
def test_a_covariate_that_encodes_follow_up_stops_the_run(survival, name, keys):
    table = survival.assign(**{name: LEAKS[name](survival)})
    with pytest.raises(InputError, match=f"^The covariate '{name}' [^;]*`allow_predictive`"):
        check_table(table, **keys)
    assert len(check_table(table, allow_predictive=name, **keys)) == COUNT


FOLLOW_UP_FLAGS = {
    "x_seen": lambda t: t.days > 180,
    "x_left": lambda t: (t.success == 1) & (t.days < 500),
    "x_deceased": lambda t: t.draw < 0.1,
}


@pytest.mark.parametrize("name", FOLLOW_UP_FLAGS)
def test_a_flag_that_follow_up_sets_stops_the_run(survival, name):
    with pytest.raises(InputError, match=f"^The covariate '{name}' [^;]*`allow_predictive`"):
        check_table(survival.assign(**{name: 1 * FOLLOW_UP_FLAGS[name](survival)}), time="days")


def test_an_arm_that_needs_months_of_follow_up_stops_the_run(survival):
    table = survival.assign(treated=survival.treated * (survival.days > 180))
    with pytest.raises(InputError, match="immortal time"):
        check_table(table, time="days")
    assert len(check_table(table, time="days", allow_predictive="treated")) == COUNT


@pytest.mark.parametrize("seed", range(5))
def test_a_hazard_that_rises_gradually_is_no_immortal_time(survival, seed):
    random = np.random.default_rng(seed)
    days = np.ceil(700 * random.weibull(np.where(survival.treated, 3, 0.7)))
    table = survival.assign(days=days.clip(0, 900), success=1 * (days > 900))
    assert len(check_table(table, time="days")) == COUNT


def test_a_covariate_that_differs_between_randomised_arms_stops_the_run(survival):
    table = survival.assign(x_ldl=survival.draw + 0.2 * survival.treated)
    assert len(check_table(table)) == COUNT
    with pytest.raises(InputError, match="'x_ldl' differs by arm"):
        check_table(table, treatment_probability=0.5)


@pytest.mark.parametrize("noise", ["count", "cost"])
def test_an_amount_that_accrues_during_follow_up_stops_the_run(survival, noise):
    random = np.random.default_rng(4)
    amounts = {
        "count": random.poisson(survival.days / 60),
        "cost": survival.days * random.lognormal(0, 0.6, COUNT),
    }
    with pytest.raises(InputError, match=r"^The covariate 'x_total' encodes"):
        check_table(survival.assign(x_total=amounts[noise]), time="days")


@pytest.mark.parametrize("seed", range(3))
def test_an_entry_date_and_strong_prognostic_factors_do_not_stop_the_run(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(20_000, 3))
    entry_days = random.uniform(0, 2_000, len(x))
    event_days = random.exponential(10.0 ** (2 + seed) / np.exp(x @ [0.8, 0.5, 0.3]))
    table = pd.DataFrame(x).add_prefix("x").assign(x_entry=entry_days, patient_id=range(len(x)))
    table = table.assign(x_low_risk=1 * (table.x0 < -1.5), x_late=1 * (entry_days > 1_990))
    table = table.assign(treated=table.index % 2, success=1 * (event_days > 2_000 - entry_days))
    table["days"] = np.ceil(np.minimum(event_days, 2_000 - entry_days))
    assert len(check_table(table, time="days")) == len(table)


@pytest.mark.parametrize("kind", ["change", "percent_change", "sum", "responder"])
def test_covariates_that_together_give_the_outcome_stop_the_run(survival, kind):
    random = np.random.default_rng(5)
    before, change, other = random.normal([[8], [0], [0]], 1, (3, COUNT))
    columns = {
        "change": {"x_b": change},
        "percent_change": {"x_b": 100 * change / before},
        "sum": {"x_b": change - other, "x_c": other},
        "responder": {"x_b": before + change},
    }[kind] | {"x_a": before}
    table, keys = survival.assign(**columns, success=before + change), {"success": "lower"}
    if kind == "responder":
        table["success"], keys = 1 * (change < -0.1 * before), {}
    elif kind == "change":
        table.loc[::10, list(columns)] = np.nan
    with pytest.raises(InputError, match=r"together with .* all but determines") as error:
        check_table(table, **keys)
    assert {name for name in table if f"'{name}'" in str(error.value)} == set(columns)


@pytest.mark.parametrize("code", [999, 9999, -1])
def test_a_missing_code_in_the_time_stops_the_run(survival, code):
    table = survival.assign(days=survival.days.mask(survival.draw < 0.02, code))
    with pytest.raises(InputError, match=f"'days': {code} looks like a code"):
        check_table(table, time="days")
    assert len(check_table(survival.assign(days=(2 * survival.days).clip(0, 999)), time="days"))


@pytest.mark.parametrize("intercept", [-3, 0, 2])
def test_strong_baseline_predictors_do_not_stop_the_run(intercept):
    random = np.random.default_rng(intercept + 3)
    severity = random.normal(0, 1, 20_000)
    table = pd.DataFrame(
        {
            "patient_id": range(len(severity)),
            "treated": random.integers(0, 2, len(severity)),
            "success": random.binomial(1, expit(-intercept - 2.5 * severity)),
            "x_severity": severity,
            "x_stage": severity.round(),
            "x_days_to_treatment": -severity,
        }
    )
    assert len(check_table(table)) == len(table)


@pytest.mark.parametrize("name", ["x_ldl_week12", "x_ldlPostIndex", "x_adherence"])
def test_a_covariate_named_as_a_later_measurement_stops_the_run_if_it_differs_by_arm(name):
    table, keys = simulate_table(600), {"outcome": "amount", "success": "higher"}
    with pytest.raises(InputError, match=f"'{name}' is named as a later measurement"):
        check_table(table.assign(**{name: table.x5 + table.treated}), **keys)
    unaffected = {name: table.x5, f"{name}_prior": table.x5 + table.treated}
    assert len(check_table(table.assign(**unaffected), **keys)) == len(table)


def test_a_mediator_is_named_with_the_shift_of_a_refitted_linear_model():
    table = simulate_table(1_500)
    table["x_ldl"] = table.treated + np.random.default_rng(5).normal(0, 1, len(table))
    table["x_site"] = np.array(list("abc"))[np.digitize(table.x1, [45, 55])]
    table["amount"] += 2 * table.x_ldl
    results = analyse_table(table, with_scores=False, outcome="amount", success="higher")
    influence = results["covariate_influence"].set_index("variable")
    assert influence.index[0] == "x_ldl" and influence.is_influential["x_ldl"]
    assert not influence.is_influential["x5"]
    assert "x_ldl" in results["summary"].influence_verdict[0]
    assert influence.difference.iloc[0] == get_effect(results, "doubly_robust").estimate

    def fit(names):
        return smf.ols(f"amount ~ treated + {' + '.join(names)}", table).fit().params["treated"]

    for name, row in influence.iterrows():
        expected = fit(influence.index.drop(name)) - fit(influence.index)
        assert row.difference_without - row.difference == pytest.approx(expected, abs=1e-4)
