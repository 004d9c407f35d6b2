import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from statsmodels.duration.survfunc import SurvfuncRight

from evimart.responders.analysis import fit_study
from tests.responders.studies import (
    add_censoring,
    analyse_table,
    get_effect,
    prepare_table,
    simulate_table,
)


def test_success_is_read_at_the_horizon():
    rows = [(0, 99), (0, 100), (0, 101), (1, 99), (1, 100), (1, 101)]
    text = "".join(f"{n},{n % 2},{good},{days},1\n" for n, (good, days) in enumerate(rows))
    patients, _ = prepare_table(
        "patient_id,treated,success,days,x\n" + text, time="days", horizon=100
    )
    order = np.argsort(patients.details["patient_id"].to_pylist())
    np.testing.assert_array_equal(patients.outcome[order], [0, 0, 1, np.nan, 1, 1])
    assert patients.labels.outcome == "success = 1 by day 100"


@pytest.fixture(scope="module")
def population():
    table = simulate_table(8_000)
    return table, 0.8 * table.treated + 1.2 * logit(table.p0)


def test_crude_chances_under_censoring_are_kaplan_meiers(population):
    table = add_censoring(*population)[:500].round({"days": -1})
    actual = get_effect(analyse_table(table, time="days", horizon=300), "crude")
    for arm, mean in enumerate([actual.comparator_mean, actual.treated_mean]):
        rows = table[table.treated == arm]
        curve = SurvfuncRight(rows.days, 1 - rows.success)
        assert mean == pytest.approx(curve.surv_prob[curve.surv_times <= 300][-1])


@pytest.mark.parametrize("adjustment", ["robust", "plain"])
@pytest.mark.parametrize("cause", ["censoring", "missing"])
def test_unknown_outcomes_that_depend_on_covariates_leave_no_bias(population, adjustment, cause):
    table, risk = population
    if cause == "censoring":
        results = analyse_table(add_censoring(table, risk), time="days", adjustment=adjustment)
    else:
        is_missing = np.random.default_rng(1).logistic(size=len(table)) < risk - 1
        results = analyse_table(
            table.assign(success=table.success.mask(is_missing)), adjustment=adjustment
        )
    known = results["cohort"].dropna(subset="success").merge(table, on="patient_id")
    assert len(results["cohort"]) == len(table) and known.p1.mean() < table.p1.mean() - 0.05
    true, actual = (table.p0.mean(), table.p1.mean()), get_effect(results, "doubly_robust")
    assert (actual.comparator_mean, actual.treated_mean) == pytest.approx(true, abs=0.025)
    actual = get_effect(results, "weighted")
    assert actual.ci_low < np.exp(np.diff(logit(true))) < actual.ci_high
    if cause == "censoring":
        ends = results["survival_curves"].query("population == 'all' and time == 365")
        assert ends.ci_low.lt(list(true)).all() and ends.ci_high.gt(list(true)).all()
        assert (ends.ci_high - ends.ci_low).max() < 0.1


@pytest.mark.parametrize("cause", ["censoring", "missing"])
def test_many_weak_causes_of_unknown_outcomes_are_weighted_away(cause):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(3_000, 60))).add_prefix("x")
    risk = 0.06 * x.sum(axis=1)
    table = x.assign(patient_id=x.index, treated=x.index % 2, success=rng.integers(2, size=len(x)))
    if cause == "censoring":
        patients, study = prepare_table(add_censoring(table, risk), time="days", horizon=365)
    else:
        is_missing = rng.logistic(size=len(x)) < risk - 1
        patients, study = prepare_table(table.assign(success=table.success.mask(is_missing)))
    fitted = fit_study(patients, study).populations["all"].weights
    weights = fitted.outcome * fitted.censoring
    risk = 0.06 * np.sum(patients.columns, axis=0)
    unweighted, weighted = (
        np.average(risk, weights=w) - risk.mean() for w in (weights > 0, weights)
    )
    assert abs(weighted) < abs(unweighted) / 4
