import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from evimart.responders import threads
from evimart.responders.nuisance.basis import Basis, fit_scale
from evimart.responders.nuisance.crossfit import cross_fit
from evimart.responders.nuisance.family import Target
from tests.responders.score_data import fit_nuisance

pytestmark = pytest.mark.filterwarnings("error")


def predict_target(x, target, is_training, weights=1.0):
    basis = Basis.from_columns(x.T, is_training)
    return cross_fit(basis, target, weights * np.ones(len(x)), is_training, 1).predictions[0]


def simulate_study(rows, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns))
    probability = expit(x[:, 0] - (x[:, 1] > 0.5))
    treated = rng.random(rows) < probability
    untreated = 100 + np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2]
    outcome = untreated + treated * (1 + x[:, 3]) + rng.normal(0, 0.5, rows)
    return x, treated, outcome, np.arange(rows) % 3 > 0, probability, untreated


def stack_predictions(nuisance):
    return np.array([nuisance.propensity, nuisance.if_treated, nuisance.if_comparator])


def test_curves_steps_and_products_are_learnt_for_both_arms():
    x, treated, outcome, is_training, probability, untreated = simulate_study(3000)
    fit = fit_nuisance(x, treated, outcome, is_training)
    errors = stack_predictions(fit) - [probability, untreated + 1 + x[:, 3], untreated]
    for rows in (is_training, ~is_training):
        assert (np.sqrt(np.mean(errors[:, rows] ** 2, axis=1)) < [0.05, 0.2, 0.2]).all()
    assert fit.treatment_evidence[:2].min() > 10 > fit.treatment_evidence[2:].max()


def test_trees_learn_what_no_pair_of_variables_can_represent():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(3000, 5)).astype(float)
    truth = 4 * x[:, 0] * x[:, 1] * x[:, 2] * (1 - x[:, 3])
    predicted = predict_target(x, truth + rng.normal(0, 0.3, 3000), np.ones(3000, bool))
    assert np.std(predicted - truth) < 0.15  # 0.54 for the best sum of pairs


def test_a_row_does_not_predict_itself():
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((400, 300)), rng.standard_normal(400)
    assert np.corrcoef(predict_target(x, noise, np.ones(400, bool)), noise)[0, 1] < 0.1


def test_test_rows_do_not_reach_training_rows():
    x, treated, outcome, is_training, *_ = simulate_study(500)
    before = fit_nuisance(x, treated, outcome, is_training).take(is_training)
    x[~is_training] *= 50
    treated[~is_training], outcome[~is_training] = True, 0
    after = fit_nuisance(x, treated, outcome, is_training).take(is_training)
    assert np.array_equal(stack_predictions(before), stack_predictions(after))


def test_threads_and_memory_order_change_nothing(monkeypatch):
    x, treated, outcome, is_training, *_ = simulate_study(600)
    with threads.limit_native_threads():
        serial = fit_nuisance(x, treated, outcome > 100, is_training)
        monkeypatch.setattr(threads, "_MIN_PARALLEL_ROWS", 0)
        parallel = fit_nuisance(np.asfortranarray(x), treated, outcome > 100, is_training)
    assert np.array_equal(stack_predictions(serial), stack_predictions(parallel))


def test_weights_restore_the_mean_when_outcomes_are_missing():
    rng = np.random.default_rng(0)
    outcome = (rng.random(4000) < 0.5).astype(float)
    probability = np.where(outcome, 0.25, 1)
    weights = (rng.random(4000) < probability) / probability
    outcome[weights == 0] = np.nan
    predicted = predict_target(rng.random((4000, 2)), outcome, np.ones(4000, bool), weights=weights)
    assert predicted.mean() == pytest.approx(0.5, abs=0.03)


def test_separation_gives_near_certain_finite_probabilities():
    x, *_, is_training, _, _ = simulate_study(600)
    x[:, 4] = x[:, 4] > 0
    predicted = predict_target(x, x[:, 4], is_training)
    assert 0 < np.abs(predicted - x[:, 4]).min() <= np.abs(predicted - x[:, 4]).max() < 0.02


def test_the_ridge_fit_is_logistic_regression_when_unpenalised():
    x, treated, *_ = simulate_study(2000)
    design = sm.add_constant(x)
    beta = Target(1.0 * treated, np.ones(2000), True).fit_ridge(design.T, np.zeros(6), np.zeros(6))
    assert beta == pytest.approx(sm.Logit(treated, design).fit(disp=0).params, abs=0.002)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cuts_are_round_and_steps_agree_with_them(dtype):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(18, 90, 5000), rng.integers(1, 9, 5000) / 10]).astype(dtype)
    basis = Basis.from_columns(x.T)
    assert {40, 50, 65, 75} <= set(basis.scales[0].cuts)
    assert all(cut == round(cut) for cut in basis.scales[0].coarse_cuts)
    assert basis.scales[1].cuts == (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
    for step in basis.list_steps(1, is_fine=True):
        assert np.array_equal(basis.evaluate([(step,)])[0], x[:, 1] > step.cut)


def test_an_outlier_does_not_compress_the_scale():
    values = np.r_[np.random.default_rng(0).standard_normal(999), 1e12]
    assert fit_scale(values).apply(values)[:-1].std() > 0.9
