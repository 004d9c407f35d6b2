"""The sglt2 design on its simulated claims, against the truth that it never reads."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

from evimart.demo.claims.sglt2.patients import HAZARD_RATIOS, HORIZON, Role
from evimart.demo.claims.write import Simulation, write_simulation
from tests.claims.direct import build_study


def build_simulation(directory, layout, patients):
    built = build_study(
        write_simulation(Simulation(patients, 3, layout=layout, design="sglt2"), directory)
    )
    truth = pd.read_parquet(directory / "truth/patients.parquet")
    return built, truth[truth.role == "cohort"].reset_index()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build_simulation(tmp_path_factory.mktemp("sglt2"), "plain", 20_000)


def assert_true_cohort(built, truth):
    cohort = built.sql("from cohort order by member_index").df()
    assert cohort.patient_id.tolist() == truth.patient_id.astype(str).tolist()
    for column in ("treated", "days_to_event", "is_event"):
        assert (cohort[column] == truth[column]).all(), column
    windows = built.sql(
        "from int_cohort__risk_windows where follow_up = 'on_treatment_30' order by member_index"
    ).df()
    assert (windows.end_day == np.minimum(truth.end_day, truth.treatment_end_day)).all()


def test_the_cohort_and_follow_up_are_the_true_ones(plain):
    assert_true_cohort(*plain)


@pytest.mark.parametrize("layout", ["omop", "tuva"])
def test_other_layouts_give_the_true_cohort(layout, tmp_path):
    assert_true_cohort(*build_simulation(tmp_path, layout, 1_000))


def test_every_rule_removes_someone_and_none_looks_ahead(plain):
    attrition = plain[0].sql("from int_cohort__attrition order by step").df()
    assert (np.diff(attrition.patients) < 0).all()
    assert len(attrition) == len(Role) - 1
    assert not attrition.is_look_ahead.any()


def test_the_covariates_recover_the_on_treatment_hazard_ratio(plain):
    rows = (
        plain[0]
        .sql(f"""
        with wide as (
            pivot int_cohort__covariates on variable in (
                age, egfr, any_diagnosis_icd10_i50, any_diagnosis_icd10_i25
            ) using coalesce(first(value), 0)
        )
        select wide.*, treated, least(event_day, end_day, {HORIZON}) as days,
            coalesce(event_day = days, false) as is_event
        from wide
        join int_cohort__members using (member_index)
        join int_cohort__risk_windows using (member_index)
        left join (from int_cohort__outcomes where outcome_key = 0) using (member_index)
        where follow_up = 'on_treatment_30'
    """)
        .df()
    )
    covariates = rows.drop(columns=["member_index", "days", "is_event"])
    crude = PHReg(rows.days, rows[["treated"]], rows.is_event).fit()
    adjusted = PHReg(rows.days, covariates.astype(float), rows.is_event).fit()
    low, high = np.exp(adjusted.conf_int()[-1])
    assert low < HAZARD_RATIOS["admission"] < high
    assert np.exp(crude.conf_int()[0][1]) < HAZARD_RATIOS["admission"]
