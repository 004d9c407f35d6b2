"""The paper's screen and algorithms against their literal statsmodels versions."""

import numpy as np
import pytest
from scipy.special import expit

from evimart.responders.paper import msm
from evimart.responders.paper.individual import fit_individual_score
from evimart.responders.paper.sample import Sample
from evimart.responders.paper.screen import Screen
from evimart.stats.links import LINKS
from tests.responders import literal
from tests.responders.studies import analyse_table, simulate_table

CASES = [
    ("success", "odds_ratio"),
    ("success", "ratio"),
    ("success", "difference"),
    ("amount", "ratio"),
    ("amount", "difference"),
]


def simulate_skewed(seed, patients, variables=10, rare=False):
    """Correlated columns, some skewed, and uneven weights."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(patients, variables)) + rng.normal(size=(patients, 1))
    x = latent.copy()
    x[:, 1::3] = np.exp(0.7 * latent[:, 1::3])
    x[:, 2::3] = latent[:, 2::3] > (2.6 if rare else 1)
    z = ((x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)).clip(-3, 3)
    propensity = expit(z @ rng.normal(0, 0.25, variables))
    treated = rng.random(patients) < propensity
    index = z @ rng.normal(0, 0.3, variables) + treated * (z @ rng.normal(0, 0.3, variables))
    outcome = 1.0 * (rng.random(patients) < expit(index - 2 * rare))
    return x, treated, outcome, np.where(treated, 1 / propensity, 1 / (1 - propensity))


def build_sample(x, treated, outcome, weights, counts=None):
    rows, ones = np.arange(len(x)), np.ones(len(x))
    counts = ones if counts is None else counts * 1.0
    return Sample(list(x.T), list(range(x.shape[1])), rows, treated, outcome, counts, weights, ones)


def get_columns(score):
    return [term.column for term in score.terms]


@pytest.mark.parametrize(("outcome", "measure"), CASES)
def test_published_terms_are_those_of_the_literal_procedure(outcome, measure):
    table = simulate_table(4_000, seed=3)
    table["x6"] = table.x1 + np.random.default_rng(9).normal(0, 0.5, len(table))  # a near duplicate
    table["x7"] = (table.index % 150 == 1) * table.success  # nearly constant
    table["half"] = np.where(table.index % 3, "train", "test")
    success = "higher" if outcome == "amount" else 1
    keys = {"effect": measure, "adjustment": "paper", "split": "half", "max_terms": 3}
    terms = analyse_table(table, outcome=outcome, success=success, **keys)["score_terms"]

    train = table[table.half == "train"]
    x, treated, y = train.filter(like="x"), train.treated.to_numpy(), train[outcome].to_numpy()
    x = x.iloc[:, literal.screen(x.to_numpy(), y)]
    assert "x1" in x and "x6" not in x and "x7" not in x
    weights = literal.stabilised_weights(x.to_numpy(), treated)
    expected = {
        "individual": literal.individual(x.to_numpy(), treated, y, measure, 3),
        "msm": literal.msm(x.to_numpy(), treated, y, weights, measure, 3),
        "msm_likelihood": literal.msm(x.to_numpy(), treated, y, weights, measure, 3, True),
    }
    for method, (selected, coefficients) in expected.items():
        actual = terms[terms.method == method]
        assert selected and list(actual.term) == list(x.columns[selected])
        np.testing.assert_allclose(actual.coefficient, coefficients, rtol=0, atol=1e-6)


@pytest.mark.parametrize("measure", LINKS)
def test_counts_stand_for_repeated_rows(measure):
    x, treated, outcome, weights = simulate_skewed(1, 1_200, 7)
    counts = np.random.default_rng(1).integers(1, 4, len(x))
    x_, treated_, outcome_, weights_ = (v.repeat(counts, 0) for v in (x, treated, outcome, weights))
    drawn, link = build_sample(x, treated, outcome, weights, counts), LINKS[measure]
    screen = Screen(list(x.T), drawn.rows, outcome)
    assert screen.select_columns(drawn.counts) == literal.screen(x_, outcome_)
    for score, (selected, coefficients) in (
        (
            msm.fit_msm_scores(drawn, link, 3)[0],
            literal.msm(x_, treated_, outcome_, weights_, measure, 3),
        ),
        (
            fit_individual_score(drawn, link, 3),
            literal.individual(x_, treated_, outcome_, measure, 3),
        ),
    ):
        assert selected and get_columns(score) == selected
        np.testing.assert_allclose(score.coefficients, coefficients, rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_never_skip_the_best_candidate(seed, monkeypatch):
    rows = build_sample(*simulate_skewed(seed, (200, 900)[seed % 2], rare=seed % 4 > 1))
    link = list(LINKS.values())[seed % 3]

    def disable_bounds(step, candidates, *_):
        for upper_bounds in step._upper_bounds.values():
            upper_bounds[candidates] = np.inf

    pruned = msm.fit_msm_scores(rows, link, 6)
    monkeypatch.setattr(msm._Step, "_set_bounds", disable_bounds)
    for criterion, score in zip(("z", "gain"), pruned, strict=True):  # each alone, sharing no step
        [expected] = msm.fit_msm_scores(rows, link, 6, [criterion])
        assert score.terms == expected.terms
        np.testing.assert_allclose(score.coefficients, expected.coefficients, rtol=1e-6)


@pytest.mark.parametrize("measure", ["odds_ratio", "ratio"])
def test_separated_collinear_and_constant_candidates_leave_modest_coefficients(measure):
    x, treated, outcome, weights = simulate_skewed(4, 1_000, 6)
    separating = (np.arange(len(x)) % 9 == 0) & ~(treated & (outcome == 1))
    x = np.column_stack([x, separating, x[:, 0] + x[:, 3], np.ones(len(x)), treated * x[:, 2]])
    rows, link = build_sample(x, treated, outcome, weights), LINKS[measure]
    stepwise, _ = msm.fit_msm_scores(rows, link, 10)
    assert stepwise.terms and not {6, 8, 9} & set(get_columns(stepwise))
    for score in stepwise, fit_individual_score(rows, link, 10):
        assert not {0, 3, 7} <= set(get_columns(score))
        assert np.abs(score.coefficients).max() < 6


def test_selection_shares_repeat_the_procedure_on_resamples():
    terms = analyse_table(simulate_table(3_000), bootstraps=5, max_terms=3)["score_terms"]
    shares = terms.set_index(["method", "term"]).selection_share
    assert shares["msm", "x1"] == shares["individual", "x1"] == 1
    assert 0 <= shares.min() < 1
