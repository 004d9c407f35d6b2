"""The cohort's SQL against a day-by-day reading of the same rules."""

from collections import Counter

import pytest

from tests.claims.day_by_day import Entry, build_cohort
from tests.claims.direct import build_models
from tests.claims.timelines import draw_timelines, write_timelines


def find_disagreements(timelines, has_coverage, directory):
    expected = build_cohort(timelines, has_coverage)
    built = build_models(claims=write_timelines(timelines, directory, has_coverage))
    rows = built.sql(f"select patient_id::int, {', '.join(Entry._fields)} from cohort")
    found = {id_: Entry(*entry) for id_, *entry in rows.fetchall()}
    mismatches = {
        id_: {"sql": found.get(id_), "day by day": expected.get(id_)}
        for id_ in sorted(found.keys() | expected.keys())
        if found.get(id_) != expected.get(id_)
    }
    return mismatches, expected, built


@pytest.mark.parametrize(("seed", "has_coverage"), [(1, True), (2, False)])
def test_the_sql_agrees_on_every_patient(seed, has_coverage, tmp_path):
    mismatches, expected, built = find_disagreements(
        draw_timelines(seed, 2500), has_coverage, tmp_path
    )
    assert mismatches == {}

    # The timelines prove something only if every rule and every kind of outcome is at work.
    kinds = Counter((entry.change_type, entry.success) for entry in expected.values())
    assert len(kinds) == 6
    assert min(kinds.values()) >= 10
    assert {31, 365} <= {entry.days_to_event for entry in expected.values() if not entry.success}
    failed = built.sql("select distinct failed_rule from int_cohort__criteria_results").fetchall()
    assert {rule for (rule,) in failed} >= {
        *("washout", "prescriber", "data", "months"),
        *("pharmacy_quarters", "unchanged", "treated_days"),
    }
