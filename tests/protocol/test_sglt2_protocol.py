"""The protocol of the sglt2 design, from simulated claims to estimates of the known effects."""

import numpy as np
import pytest

from evimart.claims.design import Design
from evimart.claims.extract import DESIGNS
from evimart.claims.labels import list_code_families
from evimart.demo.claims.sglt2.patients import HAZARD_RATIOS
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.io.settings import load_settings
from evimart.responders.protocol.hdps import CODE_FAMILIES
from tests.claims.direct import build_study
from tests.protocol.cohorts import ON_TREATMENT, analyse_cohort, get_estimate


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = write_simulation(Simulation(12_000, 5, design="sglt2"), tmp_path_factory.mktemp("sglt2"))
    analyses = [ON_TREATMENT, {"name": "censor", "death_strategy": "censor"}]
    keys = {"death_strategy": "competing", "subgroups": "sex", "analyses": analyses}
    return analyse_cohort(build_study(path), **keys)


@pytest.mark.parametrize(
    ("outcome", "truth"),
    [
        ("primary", HAZARD_RATIOS["admission"]),
        ("death", HAZARD_RATIOS["death"]),
        ("genital_infection", HAZARD_RATIOS["infection"]),
    ],
)
def test_on_treatment_intervals_hold_the_true_hazard_ratios(results, outcome, truth):
    row = get_estimate(results, outcome=outcome, analysis="on_treatment")
    assert abs(np.log(row.estimate / truth)) < 2.5 * row.std_error
    assert row.calibrated_ci_low < truth < row.calibrated_ci_high


def test_the_controls_show_no_systematic_error(results):
    analyses = results["analyses"].query("analysis == 'primary'")
    assert analyses.subgroup.tolist() == ["all", "sex = female", "sex = male"]
    assert analyses.control_count.iloc[0] == 10
    assert not analyses.has_systematic_error.any()


def test_death_never_censors_an_outcome_that_includes_it(results):
    competing, censored = (
        get_estimate(results, "risk_difference", "death", name) for name in ("primary", "censor")
    )
    assert censored.treated_risk == pytest.approx(competing.treated_risk, rel=0.01)
    mortality = results["risks"].set_index("cause").loc["death"]
    assert competing.treated_risk == pytest.approx(mortality.treated_risk)
    assert competing.treated_events == mortality.treated_events


def test_hdps_candidates_are_the_families_of_single_codes():
    design = load_settings(Design, DESIGNS / "sglt2.yml")
    assert {label for _, _, label, *_ in list_code_families(design)} == set(CODE_FAMILIES)
