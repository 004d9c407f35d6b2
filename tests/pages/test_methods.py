"""The report's methods say what the run did, for each of the settings that change it."""

import re

import pytest

from evimart import Results
from evimart.results.queries.study import get_summary, load_study
from evimart.results.report.methods import build_methods_paragraphs
from evimart.results.views.analysis import (
    describe_adjustment,
    describe_estimation,
    describe_follow_up,
)


@pytest.fixture(scope="module")
def describe_study(markup_study):
    """Return a function that describes the study with some columns or settings changed."""
    results = Results(markup_study)
    summary, settings = get_summary(results), results.get_settings("responders")

    def describe_changed(strategy="", **changes):
        row, keys = summary.replace(**changes), settings | changes
        parts = describe_follow_up(row, strategy), describe_adjustment(row, keys)
        return " ".join([*parts, describe_estimation(row, keys, strategy)])

    return describe_changed


@pytest.mark.parametrize(
    ("changes", "expected", "unexpected"),
    [
        ({}, "unpenalised logistic.*stabilised inverse probability", "doubly|calibrated"),
        ({"adjustment": "robust", "estimator": "doubly_robust"}, "boosted.*doubly robust", "fixed"),
        ({"adjustment": "paper", "screened_covariates": 2}, "2 passed a screen", "ridge"),
        ({"estimand": "overlap"}, "under overlap weights", "of treatment weights"),
        ({"estimand": "treated"}, "mortality ratio weights", "of treatment weights"),
        ({"adjustment": "matched", "estimand": "overlap"}, "1:1.*caliper of 0.2", "reusing|under"),
        ({"adjustment": "matched", "estimand": "treated"}, "reusing comparators", "ratio weights"),
        ({"adjustment": "matched", "match_ratio": "3"}, "up to 3 comparators", "1:1"),
        ({"adjustment": "stratified", "strata": "5"}, "into 5 quantile", "of treatment weights"),
        ({"adjustment": "stratified", "treated_patients": 420}, "into 8 quantile", "matched"),
        ({"trim": 0.05, "hdps": "200"}, "Up to 200 empirical.*outside 0.05 to 0.95", "matched"),
        ({"treatment_probability": 0.5}, "randomised with a known probability", "propensity"),
        ({"covariates": 0}, "the comparison is crude", "propensity|weighted Kaplan"),
        ({"death_strategy": "composite"}, "Death counted as failure.*Kaplan", "competing"),
        ({"death_strategy": "competing"}, "competing event.*cause-specific Cox", "Kaplan"),
        ({"death_strategy": "censor"}, "censored at death.*Kaplan", "competing"),
        ({"strategy": "intention_to_treat"}, "intention to treat", "discontinuation"),
        (
            {"strategy": "on_treatment_30", "censored_patients": 50},
            "30 days, or at a fill.*model of discontinuation",
            "intention",
        ),
        ({"strategy": "on_treatment_7_past_switch"}, "of 7 days, but not at a fill", "intention"),
    ],
)
def test_each_setting_is_described(describe_study, changes, expected, unexpected):
    text = describe_study(**changes)
    assert re.search(expected, text) and not re.search(unexpected, text), text


def test_the_methods_name_each_skipped_check(markup_study, monkeypatch):
    results = Results(markup_study)
    study, settings = load_study(results), results.get_settings("responders")
    assert "turned off" not in " ".join(build_methods_paragraphs(results, study))
    settings = settings | {"skip_checks": '["clusters", "numeric_codes"]'}
    monkeypatch.setattr(type(results), "get_settings", lambda *_: settings)
    assert "turned off: clusters, numeric codes." in build_methods_paragraphs(results, study)[0]
