import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import expit

from evimart.trials.linkage.logistic import Logistic, fit_logistic
from evimart.trials.linkage.model import load_model
from evimart.trials.linkage.scoring import MONOTONE_FEATURE_PRIORS
from evimart.trials.search import Search


@pytest.fixture(scope="module")
def sample():
    random = np.random.default_rng(1)
    columns = {"up": random.random(2000), "down": random.random(2000)}
    outcome = random.random(2000) < expit(3 * columns["up"] - 2 * columns["down"] - 1)
    columns["up"][:300] = np.nan
    gap = np.isnan(columns["up"])
    design = np.c_[np.ones(2000), np.nan_to_num(columns["up"]), columns["down"], gap]
    return columns, outcome, random.integers(1, 4, 2000).astype(float), design


def list_coefficients(model):
    return [model.intercept, *model.weights.values(), *model.when_missing.values()]


def test_logistic_agrees_with_statsmodels(sample):
    columns, outcome, weights, design = sample
    expected = sm.GLM(outcome * 1.0, design, sm.families.Binomial(), freq_weights=weights).fit()
    model = fit_logistic(columns, outcome, weights, penalty=1e-6)
    np.testing.assert_allclose(list_coefficients(model), expected.params, atol=2e-4)
    np.testing.assert_allclose(
        expit(model.predict_logits(columns)), expected.fittedvalues, atol=2e-4
    )


def test_bounds_and_prior_agree_with_a_general_optimiser(sample):
    columns, outcome, weights, design = sample

    def transform(values):
        return np.array([values[0], values[1] + 2 * values[3], values[2], values[3]])

    def compute_loss(values):
        logits = design @ transform(values)
        misfit = weights @ (np.logaddexp(0, logits) - outcome * logits)
        return misfit + 20 / 2 * ((values - [0, 1, 0, 0]) ** 2).sum()

    expected = minimize(
        compute_loss, np.zeros(4), bounds=[(None, None)] + [(0, None)] * 3, tol=1e-12
    ).x
    prior = Logistic(weights={"up": 1})
    model = fit_logistic(columns, outcome, weights, 20, prior, frozenset(columns))
    assert model.weights["down"] == 0
    np.testing.assert_allclose(list_coefficients(model), transform(expected), atol=2e-3)


def test_in_the_shipped_models_agreement_never_counts_against_a_link():
    shipped = load_model(Search())
    for model in (shipped.default.first, shipped.aggregator):
        for name, weight in [*model.weights.items(), *model.when_missing.items()]:
            assert weight >= 0 or name.startswith("context_"), name
        for name, missing in model.when_missing.items():
            assert missing <= model.weights[name] / 2 + 1e-3 or name.startswith("context_"), name
    for name in MONOTONE_FEATURE_PRIORS:
        assert min(shipped.default.second.weights[name], shipped.aggregator.weights[name]) > 0.5
