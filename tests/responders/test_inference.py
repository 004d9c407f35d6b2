"""Effects and the validation of scores, recomputed from the published rows by other means."""

import numpy as np
import pytest
import statsmodels.api as sm

from evimart.responders.scoring.targeting import Benefits
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from tests.responders import literal
from tests.responders.studies import analyse_table, get_effect, simulate_table


@pytest.fixture(scope="module")
def table():
    return simulate_table(3_000)


@pytest.fixture(scope="module")
def plain(table):
    return analyse_table(table, adjustment="plain")


@pytest.fixture(scope="module")
def held_out(table, plain):
    """The test rows, with the msm score and with weights from statsmodels."""
    scores = plain["patient_scores"].query("method == 'msm' and split == 'test'")
    rows = table.merge(scores, on="patient_id")
    weights = literal.stabilised_weights(rows.filter(like="x").to_numpy(), rows.treated.to_numpy())
    return rows.assign(weight=weights)


def assert_odds_ratio(actual, rows):
    fit = literal.glm(rows.success, sm.add_constant(rows.treated), "odds_ratio", rows.weight)
    expected = [np.exp(fit.params.treated), fit.bse.treated, *np.exp(fit.conf_int().loc["treated"])]
    assert [actual.estimate, actual.std_error, actual.ci_low, actual.ci_high] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("measure", literal.FAMILIES)
@pytest.mark.parametrize("estimand", ["everyone", "treated", "overlap"])
def test_weighted_effects_match_statsmodels(table, measure, estimand):
    table = table[:600]
    e = literal.glm(table.treated, sm.add_constant(table.filter(like="x")), "odds_ratio").predict()
    tilt = {"everyone": 1, "treated": e, "overlap": e * (1 - e)}[estimand]
    weights = tilt / np.where(table.treated, e, 1 - e)
    fit = literal.glm(table.success, sm.add_constant(table.treated), measure, weights)
    actual = get_effect(
        analyse_table(table, adjustment="plain", effect=measure, estimand=estimand), "weighted"
    )
    value = actual.estimate if measure == "difference" else np.log(actual.estimate)
    assert (value, actual.std_error) == pytest.approx((fit.params.treated, fit.bse.treated))


def test_crude_effects_and_those_of_test_rows_match_statsmodels(table, plain, held_out):
    assert_odds_ratio(get_effect(plain, "crude"), table.assign(weight=1))
    assert_odds_ratio(get_effect(plain, "weighted", "test"), held_out)


def test_the_test_of_a_score_matches_statsmodels(plain, held_out):
    design = literal.with_products(held_out.treated.to_numpy(), held_out[["score"]].to_numpy())
    fit = literal.glm(held_out.success.to_numpy(), design, "odds_ratio", held_out.weight.to_numpy())
    actual = plain["score_tests"].set_index("method").loc["msm"]
    np.testing.assert_allclose(
        [actual.slope, actual.p_value], [fit.params[-1], fit.pvalues[-1]], 1e-6
    )
    assert actual.is_validated


def test_groups_percentiles_and_calibration_match_statsmodels(plain, held_out):
    top = held_out.nlargest(int(np.ceil(0.2 * len(held_out))), "score")
    bottom = held_out.nsmallest(len(top), "score")
    curves = plain["percentile_effects"].query("method == 'msm'")
    whole = curves[curves.term.isna()].set_index(["side", "percent"])
    assert_odds_ratio(whole.loc["top", 20], top)
    assert_odds_ratio(whole.loc["bottom", 20], bottom)
    assert_odds_ratio(plain["score_groups"].query("method == 'msm'").iloc[0], top)
    assert_odds_ratio(plain["calibration"].query("method == 'msm'").iloc[0], bottom)
    # x3 lowers the benefit, so its top group is those without it.
    alone = curves.query("term == 'x3' and side == 'top'")
    assert list(alone.patients) == [(held_out.x3 == 0).sum(), len(held_out)]
    assert_odds_ratio(alone.iloc[0], held_out[held_out.x3 == 0])


def test_balance_uses_weighted_means_and_unweighted_variances(table, plain):
    rows = table.merge(plain["cohort"][["patient_id", "weight"]])
    arms = [rows[rows.treated == arm] for arm in (0, 1)]
    for actual in plain["balance"].itertuples():
        means = [np.average(arm[actual.covariate], weights=arm.weight) for arm in arms]
        spread = np.sqrt(np.mean([arm[actual.covariate].var() for arm in arms]))
        assert actual.difference_after == pytest.approx((means[1] - means[0]) / spread)
        assert actual.treated_sd == pytest.approx(arms[1][actual.covariate].std())


def test_e_values_follow_the_published_formula(table):
    actual = get_effect(analyse_table(table, effect="ratio"), "doubly_robust")
    assert actual.ci_low > 1
    for ratio, e_value in (actual.estimate, actual.e_value), (actual.ci_low, actual.e_value_limit):
        assert e_value == pytest.approx(ratio + np.sqrt(ratio * (ratio - 1)))


@pytest.mark.parametrize("wrong", ["weights", "predictions"])
def test_doubly_robust_rows_need_only_one_right_model(wrong):
    table = simulate_table(200_000)
    treated, right = table.treated.to_numpy() == 1, table[["p0", "p1"]].to_numpy().T
    propensity = 0.5 if wrong == "weights" else table.propensity
    weights = 1 / np.where(treated, propensity, 1 - propensity)
    outcomes = PseudoOutcomes.from_weights(treated, table.success.to_numpy(float), weights)
    predicted = right[::-1] / 2 if wrong == "predictions" else right
    actual = outcomes.augment(predicted, np.ones(len(table))).estimate_effect("difference")
    assert actual.value == pytest.approx((table.p1 - table.p0).mean(), abs=3 * actual.std_error)
    assert actual.std_error < 0.003


def test_targeting_matches_its_definition_with_ties():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 12, 20_000) * 1.0
    gain = score - 4.5
    benefits = Benefits(gain, np.ones(len(gain)))
    curve = np.cumsum(np.sort(gain)[::-1]) / np.arange(1, len(gain) + 1)
    assert benefits.estimate_targeting_area(score).value == pytest.approx(
        curve.mean() - gain.mean(), rel=1e-3
    )
    assert benefits.find_best_cutoff(score) == 5
    assert Benefits(gain + 9, benefits.mass).find_best_cutoff(score) == -np.inf
    assert Benefits(gain - 9, benefits.mass).find_best_cutoff(score) == np.inf


def test_the_policy_gains_cover_the_truth(plain, held_out):
    actual = plain["score_tests"].set_index("method").loc["msm"]
    benefit, is_treated = held_out.p1 - held_out.p0, held_out.score >= actual.cutoff
    assert actual.share_treated == is_treated.mean()
    for name, true in ("none", benefit * is_treated), ("all", -benefit * ~is_treated):
        low, high = (actual[f"gain_over_treating_{name}_{end}"] for end in ("low", "high"))
        assert low < true.mean() < high < low + 0.15


def test_a_lower_outcome_flips_the_scores_and_keeps_the_effect_in_its_units(table):
    keys = {"outcome": "amount", "adjustment": "plain"}
    higher, lower = (analyse_table(table[:900], success=way, **keys) for way in ("higher", "lower"))
    assert get_effect(lower, "weighted").estimate == get_effect(higher, "weighted").estimate
    assert list(lower["patient_scores"].score) == list(-higher["patient_scores"].score)
    assert lower["score_tests"].is_validated.all() and higher["score_tests"].is_validated.all()
    assert "worse" in lower["summary"].verdict[0] and "better" in higher["summary"].verdict[0]
    for results in higher, lower:
        fifths = results["calibration"].query("method == 'msm'")
        assert np.corrcoef(fifths.predicted, fifths.estimate)[0, 1] > 0.7
