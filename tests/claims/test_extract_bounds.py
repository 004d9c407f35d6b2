"""Simulated extracts whose coverage outlasts one of their feeds."""

import numpy as np
import pandas as pd
import pytest

from evimart.errors import InputError
from tests.bias.studies import COMPARATOR_DRUG, HORIZON, Extract
from tests.claims.direct import build_study


def remove_rows_before(path, column, first_date):
    rows = pd.read_csv(path)
    rows[rows[column] >= first_date].to_csv(path, index=False)


@pytest.mark.parametrize("count", [120, 2_000])
@pytest.mark.parametrize("cut_tables", [["prescriptions"], ["prescriptions", "diagnoses"]])
def test_users_from_before_the_first_recorded_fill_are_not_new(tmp_path, count, cut_tables):
    random = np.random.default_rng(0)
    extract, is_prevalent = Extract(random, count), random.random(count) < 0.4
    first_days = np.where(
        is_prevalent, random.integers(-400, -310, count), random.integers(0, 1_000, count)
    )
    for days in range(0, 900, 90):
        extract.add_fills(COMPARATOR_DRUG, first_days + days, days_supply=90)
        extract.add_diagnoses("E78.5", first_days + days)
    extract.write(tmp_path, -1_000, 2_000)
    for table in cut_tables:
        column = "fill_date" if table == "prescriptions" else "service_date"
        remove_rows_before(tmp_path / "claims" / f"{table}.csv", column, extract.origin)
    members = build_study(tmp_path / "study.yml").sql("select patient_id::int from cohort")
    entered = np.isin(range(count), members.fetchnumpy().popitem()[1])
    assert not entered[is_prevalent].any()
    assert entered[first_days >= 380].all()


def test_an_extract_of_new_users_alone_is_not_cut(tmp_path):
    random = np.random.default_rng(0)
    extract, index_days = Extract(random, 2_000), random.integers(0, 700, 2_000)
    extract.add_index_fills(random.random(2_000) < 0.5, index_days)
    extract.write(tmp_path, index_days - 400, index_days + HORIZON)
    fills = pd.read_csv(path := tmp_path / "claims" / "prescriptions.csv")
    fills[fills.drug != "omeprazole"].to_csv(path, index=False)
    assert len(build_study(tmp_path / "study.yml").table("cohort")) == 2_000


def test_follow_up_ends_where_the_deaths_do(tmp_path):
    random = np.random.default_rng(0)
    extract, index_days = Extract(random, 2_000), random.integers(0, 700, 2_000)
    extract.add_index_fills(random.random(2_000) < 0.5, index_days)
    death_days = index_days + np.ceil(random.exponential(1_500, 2_000))
    is_recorded = death_days <= np.minimum(index_days + HORIZON, 600)
    end_days = np.where(is_recorded, death_days, index_days + HORIZON)
    extract.write(tmp_path, index_days - 400, end_days, np.where(is_recorded, death_days, np.nan))
    [(last_day,)] = (
        build_study(tmp_path / "study.yml")
        .sql(f"select max(index_date + days_to_event::int) - date '{extract.origin}' from cohort")
        .fetchall()
    )
    assert last_day == death_days[is_recorded].max()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("diagnoses", "no coded diagnosis claims from 2018-01-01 to 2018-06-30"),
        ("patients", "No death is recorded before 2018-07-0"),
    ],
)
def test_a_period_without_a_feed_stops_the_run(tmp_path, table, message):
    random = np.random.default_rng(0)
    extract, index_days = Extract(random, 2_000), random.integers(0, 1_000, 2_000)
    extract.add_index_fills(random.random(2_000) < 0.5, index_days)
    death_days = index_days + np.ceil(random.exponential(1_000, 2_000))
    end_days = np.minimum(death_days, index_days + HORIZON)
    for days in range(0, HORIZON, 45):
        extract.add_diagnoses("E78.5", index_days + days, index_days + days <= end_days)
    death_days[death_days > end_days] = np.nan
    extract.write(tmp_path, index_days - 400, end_days, death_days)
    assert len(build_study(tmp_path / "study.yml").table("cohort")) == 2_000
    rows = pd.read_csv(path := tmp_path / "claims" / f"{table}.csv")
    if table == "patients":
        rows["death_date"] = rows.death_date.mask(rows.death_date < "2018-07-01")
    else:
        rows = rows[~rows.service_date.between("2018-01-01", "2018-06-30")]
    rows.to_csv(path, index=False)
    with pytest.raises(InputError, match=message):
        build_study(tmp_path / "study.yml")
