import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal

from evimart.responders.benefit.fitting import fit_benefit
from evimart.responders.nuisance.basis import Basis
from evimart.responders.orthogonal import fit_orthogonal
from evimart.responders.orthogonal.cross_fitting import CrossFitter
from evimart.responders.orthogonal.effect_model import EffectModel
from evimart.responders.orthogonal.prior import Prior
from evimart.responders.orthogonal.sampler import Sampler, _Model
from evimart.responders.orthogonal.sparse_score import fit_sparse_score
from tests.responders.score_data import (
    build_data,
    build_nuisance,
    get_coefficients,
    simulate_covariates,
)

pytestmark = pytest.mark.filterwarnings("error")


def fit_score(x, treated, outcome, effect, max_terms=10):
    return fit_orthogonal(EffectModel(build_data(x, treated, outcome), effect, max_terms))


def test_a_variable_a_threshold_and_a_pair_are_recovered_in_their_own_units():
    rng = np.random.default_rng(0)
    x = simulate_covariates(rng, 4000)
    treated = rng.random(4000) < expit((x[:, 0] - 55) / 30)
    effect = 2 * (x[:, 0] > 65) - 1.5 * x[:, 1] * (1 - x[:, 2]) + 0.05 * x[:, 3]
    outcome = (x[:, 0] / 30) ** 2 + treated * effect + rng.normal(0, 0.2, 4000)
    model = EffectModel(build_data(x, treated, outcome), "difference", 10, bootstraps=3)
    score = fit_orthogonal(model)
    expected = {"age > 65": 2, "diabetes and not smoker": -1.5, "dose": 0.05}
    assert get_coefficients(score) == pytest.approx(expected, rel=0.08)
    assert model.compute_selection_shares(score) == (1, 1, 1)


@pytest.mark.parametrize(
    ("effect", "inverse"),
    [("odds_ratio", expit), ("ratio", np.exp), ("difference", lambda link: 0.7 + link / 5)],
)
def test_only_what_modifies_on_the_chosen_scale_is_found(effect, inverse):
    rng = np.random.default_rng(1)
    x = simulate_covariates(rng, 30_000)
    treated = rng.random(30_000) < expit(x[:, 2] - 0.5)
    outcome = rng.random(30_000) < inverse(-2.3 + x[:, 2] + treated * (0.5 + 0.6 * x[:, 1]))
    fit = get_coefficients(fit_score(x, treated, outcome, effect))
    size = 0.6 / 5 if effect == "difference" else 0.6
    assert fit.pop("diabetes") == pytest.approx(size, rel=0.25)
    assert abs(fit.get("smoker", 0)) < size / 10


def test_a_true_propensity_compensates_for_a_constant_outcome_model():
    rng = np.random.default_rng(0)
    x = simulate_covariates(rng, 40_000)
    probability = expit(2 * x[:, 2] - 1)
    treated = rng.random(40_000) < probability
    outcome = 2 * x[:, 2] + treated * x[:, 1] + rng.standard_normal(40_000)
    nuisance = build_nuisance(probability, np.zeros(40_000), np.zeros(40_000))
    model = EffectModel(build_data(x, treated, outcome, nuisance), "difference", max_terms=1)
    score = fit_orthogonal(model)
    assert get_coefficients(score) == pytest.approx({"diabetes": 1}, rel=0.15)
    assert model.compute_selection_shares(score) is None


def test_the_null_test_holds_its_level_under_heteroscedastic_skewed_noise():
    p_values = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = simulate_covariates(rng, 500)
        treated = rng.random(500) < 0.3
        outcome = treated + (1 + 2 * x[:, 1]) * (rng.exponential(size=500) - 1)
        nuisance = build_nuisance(np.full(500, 0.3), np.ones(500), np.zeros(500))
        model = EffectModel(build_data(x, treated, outcome, nuisance), "difference", 10, seed=seed)
        assert model.p_value <= 0.05 or not fit_orthogonal(model).terms
        p_values.append(model.p_value)
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.1)


DEGENERATE_CASES = {
    "12 rows": lambda x, a, y: (x[:12], a[:12], y[:12]),
    "60 rows": lambda x, a, y: (x[:60], a[:60], y[:60]),
    "more columns than rows": lambda x, a, y: (np.c_[x, np.eye(300)][:80], a[:80], y[:80]),
    "constant and collinear": lambda x, a, y: (np.c_[x, x, 1 - x, 0 * x], a, y),
    "only constants": lambda x, a, y: (0 * x, a, y),
    "no columns": lambda x, a, y: (x[:, :0], a, y),
    "one flag": lambda x, a, y: (x[:, [1]], a, y),
    "one measure": lambda x, a, y: (x[:, [0]], a, y),
    "one flagged row": lambda x, a, y: (np.eye(300)[:, :1], a, y),
    "huge and tiny units": lambda x, a, y: (
        x * [1e15, 1e-15, 1, 1e-9, 1] + [0, 0, 1e9, 0, 0],
        a,
        y,
    ),
    "outlier": lambda x, a, y: (np.r_[x[:-1], np.full((1, 5), 1e12)], a, y),
    "two events": lambda x, a, y: (x, a, np.arange(300) < 2),
    "one outcome": lambda x, a, y: (x, a, np.ones(300)),
    "no event in an arm": lambda x, a, y: (x, a, y * a),
    "two treated": lambda x, a, y: (x, np.arange(300) < 2, y),
    "separated treatment": lambda x, a, y: (x, x[:, 0] > 50, y),
    "separated outcome": lambda x, a, y: (x, a, x[:, 1]),
    "outcome is treatment": lambda x, a, y: (x, a, a),
}


@pytest.mark.parametrize("effect", ["odds_ratio", "hazard_ratio", "ratio", "difference"])
@pytest.mark.parametrize("case", DEGENERATE_CASES)
def test_degenerate_tables_give_a_finite_score(case, effect):
    rng = np.random.default_rng(0)
    x, treated = simulate_covariates(rng, 300), rng.random(300) < 0.5
    signal = (treated - 0.5) * (x[:, 1] - 0.5 + (x[:, 0] - 55) / 60)
    outcome = signal if effect == "difference" else rng.random(300) < expit(6 * signal)
    x, treated, outcome = DEGENERATE_CASES[case](x, treated, outcome)
    data = build_data(x, treated, outcome)
    has_signal = case in ("constant and collinear", "huge and tiny units", "one flag", "outlier")
    if not data.is_fittable:
        assert case in ("12 rows", "only constants", "no columns", "one outcome")
        return
    model = EffectModel(data, effect, 10, bootstraps=1)
    score = fit_orthogonal(model)
    assert np.isfinite(score.predict(x)).all()
    assert len(model.compute_selection_shares(score)) == len(score.terms) <= 10
    assert score.terms or not has_signal
    if effect != "ratio" and data.is_binary == (effect != "difference"):
        assert np.isfinite(fit_benefit(model).predict(x).gain).all()
    assert 0 <= CrossFitter(data, effect, 10, 1).run_test(is_absolute=True).p_value <= 1


def test_a_sampler_step_matches_the_marginal_likelihoods_of_whole_models():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((40, 5)) @ rng.standard_normal((5, 5)) / 12
    y = x @ [3, 0, 2, 0, 0] + rng.standard_normal(40)
    prior = Prior.from_data(build_data(x, y > 0, y, build_nuisance(expit(y), y, y)), "difference")
    basis = prior.basis
    sampler, selected_indices = Sampler(x.T @ x, basis.main_effects[:5], prior), np.array([0])
    model = _Model(sampler, x.T @ y, selected_indices, np.array([4.0]))
    probabilities, sizes = model.evaluate_additions(4.0)

    weights, means = [], np.zeros((5, 5))
    for j, odds in enumerate([1, *sampler.compute_prior_odds(selected_indices)[1:]]):
        columns = sorted({0, j})
        covariance = np.eye(40) + 4 * x[:, columns] @ x[:, columns].T
        weights.append(odds * multivariate_normal(cov=covariance).pdf(y))
        means[j, columns] = 4 * x[:, columns].T @ np.linalg.solve(covariance, y)
    weights = np.array(weights) / sum(weights)
    assert probabilities == pytest.approx([0, *weights[1:]], rel=1e-8)
    assert model.compute_mean(probabilities * sizes) == pytest.approx(weights @ means, rel=1e-8)


def test_projection_represents_a_pair_as_one_term():
    x = simulate_covariates(np.random.default_rng(0), 2000)
    score = fit_sparse_score(x, Basis.from_columns(x.T), x[:, 1] * (1 - x[:, 2]), np.ones(5), 10)
    assert get_coefficients(score) == pytest.approx({"diabetes and not smoker": 1})


def test_no_term_singles_out_fewer_than_11_patients():
    x = simulate_covariates(np.random.default_rng(0), 500)
    for count, expected in (10, False), (11, True):
        x[:, 1] = np.arange(500) < count
        score = fit_sparse_score(x, Basis.from_columns(x.T), 9 * x[:, 1] + x[:, 2], np.ones(5), 10)
        assert (1 in score.columns) == expected


def test_a_full_score_can_merge_two_flags_into_one_term():
    x = simulate_covariates(np.random.default_rng(0), 2000)
    x[:, 1:3] = np.random.default_rng(1).random((2000, 2)) < 0.1
    target = x[:, 0] / 20 + x[:, 1] + x[:, 2]
    score = fit_sparse_score(x, Basis.from_columns(x.T), target, np.ones(5), 2, merge_flags=True)
    assert score.terms[0].columns == (0,) and set(score.terms[1].columns) == {1, 2}
    assert np.corrcoef(score.predict(x), target)[0, 1] > 0.99


def test_projection_swaps_out_a_proxy_that_came_first():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2000, 5))
    x[:, 4] = x[:, 0] + x[:, 3] + 0.5 * x[:, 4]
    score = fit_sparse_score(x, Basis.from_columns(x.T), x[:, 0] + x[:, 3], np.ones(5), 3)
    assert get_coefficients(score) == pytest.approx({"age": 1, "dose": 1})


def test_the_womens_email_works_on_those_who_bought_womens_goods(shared):
    table = pd.read_csv(shared / "data/tables/hillstrom.csv").query("segment != 'Mens E-Mail'")
    covariates = pd.get_dummies(table.loc[:, "recency":"channel"], dtype=float)
    treated = table.segment.eq("Womens E-Mail").to_numpy()
    score = fit_score(covariates.to_numpy(float), treated, table.visit.to_numpy(), "odds_ratio")
    assert {"womens", "mens"} & set(covariates.columns[list(score.terms[0].columns)])
    scores = score.predict(covariates.to_numpy(float))
    assert scores[table.womens == 1].mean() > scores[table.womens == 0].mean()
