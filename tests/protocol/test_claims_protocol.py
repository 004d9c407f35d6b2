"""Whole protocols on simulated cohorts with a known truth."""

import numpy as np
import pandas as pd
import pytest

from evimart.errors import InputError
from tests.protocol.cohorts import (
    ON_TREATMENT,
    Simulation,
    analyse_cohort,
    get_estimate,
    simulate_cohort,
)

SMALL = {"patient_count": 1_200, "code_count": 4, "yearly_hazard": 0.3, "secondary_ratios": (2,)}
SAME_COLUMNS = ["outcome", "measure", "estimate", "std_error", "treated_events", "horizon"]


@pytest.fixture(scope="module")
def connection():
    simulation = Simulation(
        9_000,
        yearly_hazard=0.15,
        secondary_ratios=(2,),
        control_count=6,
        female_factor=0.3,
        has_costs=True,
    )
    return simulate_cohort(simulation)


@pytest.fixture(scope="module")
def results(connection):
    analyses = [ON_TREATMENT, {"name": "matched", "adjustment": "matched"}]
    return analyse_cohort(
        connection, subgroups="sex", analyses=analyses, death_strategy="competing"
    )


def assert_close_to_truth(row, truth):
    scale = np.log if row.name[0].endswith("_ratio") else float
    assert abs(scale(row.estimate) - scale(truth)) < 3 * row.std_error


def test_every_outcome_analysis_and_subgroup_has_its_measures(results):
    estimates = results["estimates"]
    counts = estimates.groupby(["analysis", "subgroup"]).size()
    assert counts.tolist() == [8 * 5 + 2 + 1] * 9
    assert estimates.estimate.notna().all()
    assert results["analyses"].is_balanced.all()
    assert results["gates"].is_passed.all()


def test_primary_rows_equal_the_other_tables(results):
    ratios = results["hazard_ratios"].set_index(["population", "estimator"]).loc["all", "weighted"]
    row = get_estimate(results)
    assert (row.estimate, row.ci_low) == pytest.approx((ratios.estimate, ratios.ci_low))
    assert row.treated_events + row.comparator_events == ratios.events
    effects = results["average_effects"].set_index(["population", "estimator"])
    headline, row = effects.loc["all", "doubly_robust"], get_estimate(results, "risk_ratio")
    assert row.treated_risk == pytest.approx(1 - headline.treated_mean)
    assert row.ci_high == pytest.approx(headline.event_risk_ratio_high)
    control = results["negative_controls"].set_index("outcome").loc["control_2"]
    assert control.estimate == get_estimate(results, outcome="control_2").estimate


def test_counts_equal_a_query_of_the_cohort(connection, results):
    [expected] = connection.sql("""
        select count(*), count(*) filter (event_day <= least(end_day, 365)),
            sum(least(event_day, end_day, 365)) / 365.25
        from int_cohort__members join int_cohort__risk_windows using (member_index)
        left join (from int_cohort__outcomes where outcome_key = 1) using (member_index)
        where treated = 1 and follow_up = 'on_treatment_30'
    """).fetchall()
    row = get_estimate(results, outcome="secondary_0", analysis="on_treatment")
    actual = row.treated_patients, row.treated_events, row.treated_person_years
    assert actual == pytest.approx(expected)


def test_on_treatment_recovers_each_subgroups_effect(results):
    for subgroup, truth in ("sex = male", 0.5), ("sex = female", 0.15):
        row = get_estimate(results, analysis="on_treatment", subgroup=subgroup)
        assert_close_to_truth(row, truth)
        assert row.interaction_p_value < 0.001
    assert get_estimate(results, subgroup="sex = female").ci_low > 0.25  # diluted by stopping
    assert np.isnan(get_estimate(results).interaction_p_value)


@pytest.mark.parametrize("analysis", ["primary", "on_treatment", "matched"])
def test_further_outcomes_recover_their_effects(results, analysis):
    for measure, outcome, truth in (
        ("hazard_ratio", "secondary_0", 2),
        ("hazard_ratio", "control_0", 1),
        ("rate_difference", "visits", 1),
        ("mean_difference", "visits", 1),
        ("mean_difference", "spending", 100),
    ):
        assert_close_to_truth(get_estimate(results, measure, outcome, analysis), truth)


def test_a_hidden_confounder_fails_the_gate_and_is_calibrated_away():
    simulation = Simulation(
        6_000, hazard_ratio=1, yearly_hazard=0.2, control_count=30, hidden_effect=1
    )
    results = analyse_cohort(simulate_cohort(simulation))
    row = get_estimate(results)
    assert row.ci_low > 1.1
    assert row.calibrated_ci_low < 1 < row.calibrated_ci_high
    assert not results["gates"].set_index("gate").is_passed["systematic_error"]
    assert results["analyses"].control_count.tolist() == [30]
    assert np.isnan(get_estimate(results, "risk_difference").calibrated_ci_low)


def test_an_analysis_equals_the_study_with_its_keys():
    variants = [
        {"adjustment": "matched", "caliper": 0.1, "match_ratio": 2},
        {"adjustment": "stratified", "strata": 5, "estimand": "overlap"},
        {"adjustment": "plain", "horizon": 180, "death_strategy": "censor"},
        {"trim": 0.3},
        {"hdps": 1, "exclude": "age"},
    ]
    connection = simulate_cohort(Simulation(**SMALL))
    analyses = [{"name": f"variant {i}"} | keys for i, keys in enumerate(variants)]
    estimates = analyse_cohort(connection, analyses=[*analyses, ON_TREATMENT])["estimates"]
    expected = [analyse_cohort(connection, **keys) for keys in variants]
    expected.append(
        analyse_cohort(simulate_cohort(Simulation(**SMALL, follow_up="on_treatment_30")))
    )
    for analysis, alone in zip([*analyses, ON_TREATMENT], expected, strict=True):
        actual = estimates[estimates.analysis == analysis["name"]].reset_index()
        pd.testing.assert_frame_equal(actual[SAME_COLUMNS], alone["estimates"][SAME_COLUMNS])
    assert len(expected[4]["balance"]) == 3


def test_a_prior_outcome_removes_a_patient_from_that_outcome_alone():
    connection = simulate_cohort(Simulation(**SMALL))
    connection.execute("""
        delete from int_cohort__outcomes where outcome_key = 1 and member_index < 200;
        insert into int_cohort__outcomes by name
        select 1 as outcome_key, range as member_index, -5 as event_day, 1 as value,
            true as is_prior
        from range(200)
    """)
    estimates = analyse_cohort(connection)["estimates"].groupby("outcome").first()
    assert (estimates.treated_patients + estimates.comparator_patients).tolist() == [1_200, 1_000]


def test_small_subgroups_and_analyses_get_a_note():
    connection = simulate_cohort(Simulation(**SMALL))
    results = analyse_cohort(
        connection, subgroups="age > 88", analyses=[{"name": "early", "horizon": 1}]
    )
    assert get_estimate(results, subgroup="age > 88").note == "An arm has too few patients."
    assert np.isnan(get_estimate(results, subgroup="age <= 88").interaction_p_value)
    assert "The cohort has" in get_estimate(results, analysis="early").note
    with pytest.raises(
        InputError, match=r"subgroups: no column matches 'agee'\. Did you mean 'age'"
    ):
        analyse_cohort(connection, subgroups="agee > 65")
    with pytest.raises(InputError, match="analyses: 'late': horizon: nobody was followed to 900"):
        analyse_cohort(connection, analyses=[{"name": "late", "horizon": 900}])
