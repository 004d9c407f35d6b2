"""Gates, leakage, degenerate tables, and what a result must not depend on."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from evimart.errors import InputError
from tests.responders.studies import analyse_table, get_effect, prepare_table, simulate_table


@pytest.fixture(scope="module")
def table():
    return simulate_table(1_500)


@pytest.fixture(scope="module")
def results(table):
    return analyse_table(table, bootstraps=2)


def list_failed_gates(results):
    return set(results["gates"].query("not is_passed").gate)


def assert_same(one, other):
    """Compare the stages' tables, from which every mart is selected."""
    assert [name for name, table in one.stages.items() if table != other.stages[name]] == []


def test_the_default_finds_the_modifiers_and_passes_its_gates(table, results):
    assert not list_failed_gates(results) and results["summary"].is_validated[0]
    terms = results["score_terms"].query("method == 'orthogonal'")
    assert "x1" in terms.variables.explode().values
    actual = get_effect(results, "doubly_robust")
    assert actual.ci_low < np.exp(logit(table.p1.mean()) - logit(table.p0.mean())) < actual.ci_high


def test_the_default_weights_balance_spreads_too(table):
    table = table.assign(x5=table.x5 * (1 + 0.15 * table.treated))
    rows = table.merge(analyse_table(table, with_scores=False)["cohort"][["patient_id", "weight"]])
    arms = [rows[rows.treated == arm] for arm in (0, 1)]
    spreads = [np.average(arm.x5**2, weights=arm.weight) for arm in arms]
    assert spreads[1] / spreads[0] == pytest.approx(1, abs=0.04)


def test_row_order_changes_nothing(table, results):
    assert_same(results, analyse_table(table.sample(frac=1, random_state=0), bootstraps=2))


def test_the_number_of_threads_changes_nothing(monkeypatch):
    runs = []
    monkeypatch.setattr("evimart.responders.threads._MIN_PARALLEL_ROWS", 0)
    for threads in 1, 2:
        monkeypatch.setattr("os.process_cpu_count", lambda threads=threads: threads)
        runs.append(analyse_table(simulate_table(1_200), bootstraps=1, max_terms=3))
    assert_same(*runs)


def test_each_patient_of_a_large_table_keeps_their_own_row():
    table = simulate_table(100_000)
    patients, _ = prepare_table(table)
    own = table.set_index("patient_id").loc[patients.details["patient_id"].to_pylist()]
    assert (own.treated == patients.treated).all() and (own.success == patients.outcome).all()
    assert own.x5.to_numpy() == pytest.approx(patients.columns[4])


def test_test_rows_have_no_say_in_a_score(table, results):
    is_test = table.patient_id.isin(results["cohort"].query("split == 'test'").patient_id)
    other = table.mask(is_test, simulate_table(1_500, seed=5), axis=0)
    # `patients` counts the whole cohort.
    terms = (
        r["score_terms"].drop(columns="patients")
        for r in (results, analyse_table(other, bootstraps=2))
    )
    pd.testing.assert_frame_equal(*terms, check_exact=True)


@pytest.mark.parametrize(
    ("role", "leak"),
    [
        ("treatment", lambda t: t.treated ^ (t.index % 70 == 0)),
        ("treatment", lambda t: t.treated * (10 + t.x1)),
        ("treatment", lambda t: np.array(list("acbd"))[2 * t.treated + t.x3]),
        ("treatment", lambda t: np.where(t.treated, 2, 1 + 2 * t.x3)),
        ("outcome", lambda t: t.x1.mask(t.success == 1)),
        ("outcome", lambda t: t.success + t.x5 / 10),
    ],
)
def test_a_covariate_that_gives_the_answer_away_stops_the_run(table, role, leak):
    with pytest.raises(InputError, match=f"'x_late' all but determines the {role}"):
        analyse_table(table.assign(x_late=leak(table)))


def test_a_numeric_leak_stops_the_run_unless_it_is_allowed(table):
    table = table[:400].assign(x_before=table.amount + table.x5 / 10)
    keys = {"outcome": "amount", "success": "higher"}
    with pytest.raises(InputError, match="'x_before' all but determines the outcome"):
        analyse_table(table, **keys)
    assert analyse_table(table, allow_predictive="x_before", **keys)["summary"].is_fitted[0]


def test_a_numeric_outcomes_offset_changes_no_effect(table):
    near, far = (
        analyse_table(table[:400].assign(success=table.amount + offset), success="higher")
        for offset in (0, 1e9)
    )
    for name, columns in (
        ("average_effects", ["estimate", "std_error"]),
        ("score_terms", "coefficient"),
    ):
        np.testing.assert_allclose(far[name][columns], near[name][columns], atol=1e-3)


def test_poor_overlap_fails_a_gate_and_trimming_names_the_estimand(table):
    rng = np.random.default_rng(7)
    table = table.assign(x6=(table.treated * 2.3 + rng.normal(size=1_500)))
    table["x7"] = table.treated * 2 + rng.normal(size=1_500)
    assert "equipoise" in list_failed_gates(analyse_table(table))
    trimmed = analyse_table(table, trim=0.1, adjustment="plain")
    assert trimmed["attrition"].patients.iloc[-1] == len(trimmed["cohort"]) < 500
    assert "between 0.1 and 0.9" in trimmed["summary"].estimand_label[0]
    assert "equipoise" not in list_failed_gates(trimmed)


def test_a_negative_control_exposes_hidden_confounding_and_withholds_validation(table):
    rng = np.random.default_rng(7)
    table = table.assign(fall=rng.binomial(1, expit(3 * table.x2 - 7)))
    sound = analyse_table(table, negative_controls="fall")
    assert not list_failed_gates(sound)
    blind = analyse_table(table, negative_controls="fall", exclude="x2")
    assert list_failed_gates(blind) == {"negative_controls"}
    assert blind["score_tests"].p_value.min() < 0.01 and not blind["score_tests"].is_validated.any()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t[:0], "empty"),
        (lambda t: t[:25], "too few patients"),
        (lambda t: t[t.treated == 1], "too few patients"),
        (lambda t: t.assign(success=np.nan), "too few patients"),
        (lambda t: t.assign(success=0), "same outcome"),
        (lambda t: t.assign(success=1 * (t.index > 2)), "too few events"),
    ],
)
def test_a_cohort_too_small_is_published_with_the_reason(table, change, reason):
    results = analyse_table(change(table))
    assert reason in results["summary"].why_not_fitted[0]
    assert len(results["cohort"]) == results["attrition"].patients.iloc[-1] == len(change(table))


@pytest.mark.parametrize("adjustment", ["robust", "plain", "paper"])
def test_more_columns_than_rows_give_an_estimate_and_no_validated_score(adjustment):
    noise = pd.DataFrame(np.random.default_rng(7).normal(size=(120, 200))).add_prefix("x_")
    results = analyse_table(simulate_table(120).join(noise), adjustment=adjustment, bootstraps=1)
    assert 0.1 < get_effect(results, "doubly_robust").estimate < 10
    assert list_failed_gates(results) and not results["score_tests"].is_validated.any()


def test_an_arm_without_failures_has_a_difference_but_no_odds_ratio(table):
    table = table[:500].assign(success=table.success | table.treated)
    results = analyse_table(table, bootstraps=1)
    assert results["average_effects"].estimate.isna().all()
    assert "too few events for a ratio" in results["average_effects"].note[0]
    assert "was 0.0% against" in results["summary"].verdict[0]
    assert get_effect(analyse_table(table, effect="difference"), "doubly_robust").ci_low > 0.3


def test_a_method_that_selects_nothing_scores_everyone_zero(table):
    results = analyse_table(table.assign(x1=1), covariates="x1")
    assert results["score_terms"].empty and not results["patient_scores"].score.any()
    assert not results["score_tests"].is_validated.any()


def test_without_test_rows_scores_are_fitted_but_not_judged(table):
    results = analyse_table(table.assign(half="train"), split="half")
    assert len(results["score_terms"]) and results["score_tests"].p_value.isna().all()
    assert "test set is too small" in results["summary"].verdict[0]
