import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.glm import fit_glm, fit_regression
from evimart.stats.links import LINKS, LOGIT
from evimart.stats.ridge import fit_ridge_glm
from tests.responders import literal


@pytest.fixture(scope="module")
def data():
    """Enough rows for rare flags to be kept sparse, and a year with its square."""
    rng = np.random.default_rng(0)
    year = rng.integers(2005, 2015, 6_000) * 1.0
    flags = rng.random((6_000, 4)) < [0.02, 0.5, 0.01, 0.07]
    x = np.column_stack([flags[:, :2], year, flags[:, 2:], year**2])
    outcome = 1.0 * (rng.logistic(size=6_000) < flags @ [1, -1, 0.5, 0.2] + (year - 2010) / 9)
    return x, outcome, rng.uniform(0.2, 3, 6_000)


@pytest.mark.parametrize("measure", LINKS)
def test_a_partly_sparse_fit_matches_statsmodels(data, measure):
    x, outcome, weights = data
    design, link = DesignMatrix.from_columns(list(x.T), np.arange(len(x))), LINKS[measure]
    fit = fit_regression(design, link, outcome, weights)
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    expected = literal.glm(outcome, sm.add_constant(standard), measure, weights)
    assert design.sparse.shape[1] == 3 and fit.is_finite
    np.testing.assert_allclose(link.mean(fit.predictor), expected.fittedvalues, atol=1e-8)
    np.testing.assert_allclose(
        fit.coefficients[design.column_indices], expected.params[1:], rtol=1e-5
    )


def test_collinear_and_constant_columns_change_no_prediction(data):
    x, outcome, weights = data
    extra = [x[:, 0] + x[:, 1], np.full(len(x), 0.1), np.zeros(len(x)), 1 - x[:, 1]]
    plain, padded = (
        fit_regression(
            DesignMatrix.from_columns(columns, np.arange(len(x))), LOGIT, outcome, weights
        )
        for columns in (list(x.T), [*x.T, *extra])
    )
    assert padded.is_finite and padded.rank == plain.rank
    np.testing.assert_allclose(padded.predictor, plain.predictor, atol=1e-7)


@pytest.mark.parametrize("flip", [False, True])
def test_separation_is_named_and_the_other_rows_are_still_fitted(data, flip):
    x, outcome, weights = data
    flag = (np.arange(len(x)) < 40) & (outcome == 1)
    fit = fit_regression(
        DesignMatrix.from_columns([*x.T, 1.0 * (flag ^ flip)], np.arange(len(x))),
        LOGIT,
        outcome,
        weights,
    )
    rest = fit_regression(
        DesignMatrix.from_columns(list(x.T), np.flatnonzero(~flag)),
        LOGIT,
        outcome[~flag],
        weights[~flag],
    )
    assert not fit.is_finite and LOGIT.mean(fit.predictor[flag]).min() > 0.9999
    np.testing.assert_allclose(fit.predictor[~flag], rest.predictor, atol=1e-5)


def test_a_prior_and_bounds_match_a_general_optimiser(data):
    x, outcome, weights = data
    matrix = sm.add_constant(x[:, [0, 1, 3, 4]])
    prior_mean, lower_bounds = np.array([0, 2, 1, -1, 0]), np.array([-np.inf, 0, 0, 0, -np.inf])

    def compute_loss(beta):
        log_losses = np.logaddexp(0, (1 - 2 * outcome) * (matrix @ beta))
        return weights @ log_losses + 15 * ((beta - prior_mean) ** 2).sum()

    expected = minimize(
        compute_loss, np.zeros(5), bounds=[(bound, None) for bound in lower_bounds], tol=1e-13
    )
    fit = fit_glm(
        DesignMatrix(matrix),
        LOGIT,
        weights,
        (weights * outcome) @ matrix,
        penalty=np.full(5, 30.0),
        prior_mean=prior_mean,
        lower_bounds=lower_bounds,
    )
    assert fit.is_finite and fit.coefficients[2] == pytest.approx(0, abs=1e-12)
    np.testing.assert_allclose(fit.coefficients, expected.x, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_preconditioned_ridge_fit_equals_newtons(data, dtype):
    """Enough rows for the Hessian to be estimated from a sample."""
    x, outcome, weights = (np.concatenate([values] * 3) for values in data)
    rows = np.arange(len(x))
    design, penalty = DesignMatrix.from_columns(x.T, rows), np.r_[0, np.full(6, 5.0)]
    totals = design.sum_columns(weights * outcome)
    expected = fit_glm(design, LOGIT, weights, totals, penalty=penalty).predictor
    actual = fit_ridge_glm(design.take(rows, dtype), LOGIT, weights, totals, penalty)
    np.testing.assert_allclose(design.predict(actual), expected, atol=1e-3)
