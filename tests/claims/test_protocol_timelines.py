"""Criteria, outcomes and risk windows against a day-by-day reading, in every layout."""

import numpy as np
import pytest

from tests.claims.direct import build_study
from tests.claims.handmade import fetch_rows
from tests.claims.protocol_day_by_day import read_cohort
from tests.claims.protocol_timelines import draw_timelines, write_timelines


def fetch_members(built):
    def fetch_by_patient(columns, table):
        source = f"{table} join int_cohort__members using (member_index)"
        return fetch_rows(built, f"select patient_id, {columns} from {source}")

    members = {
        patient: {"entry": tuple(entry), "windows": {}, "outcomes": {}, "covariates": {}}
        for patient, *entry in fetch_rows(
            built, "select patient_id, index_date, index_drug from cohort"
        )
    }
    columns = "follow_up, benefit, end_day, end_reason = 'death'"
    for patient, *key, day, has_died in fetch_by_patient(columns, "int_cohort__risk_windows"):
        members[patient]["windows"][*key] = day, has_died
    outcomes = "int_cohort__outcomes join int_cohort__outcome_definitions using (outcome_key)"
    for patient, name, day, value, is_prior in fetch_by_patient(
        "outcome, event_day, value, is_prior", outcomes
    ):
        events = members[patient]["outcomes"]
        events[name] = "prior" if is_prior else events.get(name, {}) | {day: value}
    for patient, name, value in fetch_by_patient("variable, value", "int_cohort__covariates"):
        members[patient]["covariates"][name] = value
    return members


@pytest.mark.parametrize(("seed", "layout"), [(1, "plain"), (2, "omop"), (3, "tuva")])
def test_the_sql_agrees_on_every_patient(seed, layout, tmp_path):
    timelines = draw_timelines(seed, 1_500, has_benefits=layout == "plain")
    built = build_study(write_timelines(timelines, tmp_path, layout))
    actual, expected = fetch_members(built), read_cohort(timelines)
    assert actual.keys() == expected.keys()
    for patient, member in expected.items():
        assert actual[patient] == member, timelines[int(patient)]

    # The timelines prove something only if every rule and every end of follow-up is at work.
    assert len(expected) > 100
    attrition = built.sql("select patients from int_cohort__attrition order by step").df()
    assert (np.diff(attrition.patients[1:]) < 0).all()
    reasons = fetch_rows(built, "select distinct end_reason from int_cohort__risk_windows")
    assert len(reasons) == 5
    assert len({name for member in expected.values() for name in member["outcomes"]}) == 7
