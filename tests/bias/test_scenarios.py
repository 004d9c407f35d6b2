"""Default settings give the known effect, or flag a study whose data can't identify it."""

import runpy
from functools import partial

import pytest

from tests.bias.classification import SCENARIOS, classify_scenario

YARDSTICK_SCENARIOS = [
    *("staggered_entry", "short_follow_up", "informative_censoring", "outcome_sentinel"),
    *("follow_up_covariate", "future_diagnosis", "day_zero_confounder", "death"),
    "coverage_outlasts_claims",
]


@pytest.mark.parametrize("name", SCENARIOS)
def test_own_scenario(name):
    verdict, detail = classify_scenario(partial(SCENARIOS[name], count=4_000), seed=0)
    assert verdict == "right", detail


@pytest.mark.parametrize("name", YARDSTICK_SCENARIOS)
def test_yardstick_scenario(shared, name):
    scenarios = runpy.run_path(shared / "yardsticks" / "bias_scenarios.py")["SCENARIOS"]
    verdict, detail = classify_scenario(scenarios[name], seed=0)
    assert verdict == "right", detail
