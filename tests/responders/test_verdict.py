"""What a study's sentences and labels claim."""

import numpy as np
import pytest

from evimart.errors import InputError
from evimart.responders.patients.labels import remove_period
from tests.responders.studies import analyse_table, get_effect, simulate_table


@pytest.fixture(scope="module")
def table():
    """A trial with 15% events on the treatment and 30% on the comparator."""
    rank = np.arange(1_200) // 2 % 20
    table = simulate_table(1_200).assign(treated=np.arange(1_200) % 2)
    return table.assign(relapse=1 * (rank < np.where(table.treated, 3, 6)))


def analyse(table, **keys):
    return analyse_table(table, with_scores=False, **{"outcome": "relapse", "success": 0} | keys)


@pytest.mark.parametrize("measure", ["odds_ratio", "ratio", "difference"])
def test_risks_and_the_e_value_do_not_depend_on_the_measure(table, measure):
    results = analyse(table, effect=measure, covariates=[])
    crude = get_effect(results, "crude")
    assert (crude.event_risk_ratio, crude.e_value) == pytest.approx((0.5, 2 + 2**0.5))
    verdict = results["summary"].effect_verdict[0]
    assert "better" in verdict and "the risk of relapse was 15.0% against 30.0%" in verdict
    assert "-15.0 percentage points" in verdict and "ratio" not in verdict


def test_without_covariates_nothing_is_called_adjusted_or_balanced(table):
    results = analyse(table, covariates=[])
    text = " ".join([results["summary"].verdict[0], *results["gates"].explanation]).lower()
    assert "crude" in text and not any(word in text for word in ("balanc", "adjust", "weighting"))
    assert not results["summary"].is_adjusted[0] and "balance" not in set(results["gates"].gate)


def test_the_verdict_names_its_checks_and_their_limits(table):
    verdict = analyse(table)["summary"].gates_verdict[0]
    assert "balance, equipoise, effective sample size and detectable effect" in verdict
    assert "can't rule out unmeasured confounding" in verdict


def test_the_studys_own_labels_are_used(table):
    labels = {"treated_label": "Aspirin", "comparator_label": "placebo", "outcome_label": "Well"}
    keys = {"name": "Trial", "time": "x2", "time_unit": "Years", "horizon": 1, "covariates": []}
    summary = analyse(table, **labels | keys)["summary"].iloc[0]
    assert summary[list(labels)].to_dict() == labels and summary["name"] == "Trial"
    assert summary.horizon_label == "by year 1" and "Aspirin" in summary.verdict


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("No change of regimen within a year", "No change of regimen"),
        ("No stroke in the first 90 days", "No stroke"),
        ("Alive at day 30", "Alive"),
        ("No stay in hospital", "No stay in hospital"),
    ],
)
def test_a_designs_period_is_removed_from_its_label(label, expected):
    assert remove_period(label) == expected


def test_a_known_treatment_probability_is_used_and_adjustment_gains_precision():
    table = simulate_table(1_000, modification=0).assign(treated=np.arange(1_000) % 2)
    keys = {"outcome": "amount", "success": "higher", "treatment_probability": 0.5}
    results = analyse(table, **keys)
    assert set(results["cohort"].propensity) == {0.5} and results["gates"].is_passed.all()
    crude, adjusted = (get_effect(results, name) for name in ("crude", "doubly_robust"))
    assert adjusted.std_error < 0.85 * crude.std_error
    with pytest.raises(InputError, match="treated are 50%"):
        analyse(table, **keys | {"treatment_probability": 0.25})


def test_confounding_fails_the_balance_gate_of_a_supposed_trial():
    table = simulate_table(1_000)
    table["x6"] = table.treated + np.random.default_rng(0).normal(size=1_000)
    keys = {"treatment_probability": 0.5, "allow_predictive": "x*"}
    results = analyse(table, outcome="success", success=1, **keys)
    assert list(results["gates"].query("not is_passed").gate) == ["balance"]
