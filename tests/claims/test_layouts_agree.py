"""The same simulated patients give the planted cohort, and the same variables, in every layout."""

import pytest

from evimart.demo.claims.write import Simulation, write_simulation
from tests.claims.direct import build_study
from tests.claims.handmade import VARIABLES

COHORT = "patient_id::bigint, index_date, index_drug, treated::bool, success::bool, days_to_event"


def build_simulation(directory, **choices):
    return build_study(write_simulation(Simulation(2000, seed=5, **choices), directory))


def fetch_rows(connection, source, columns="*"):
    return connection.sql(f"select {columns} from {source} order by all").fetchall()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    directory = tmp_path_factory.mktemp("plain")
    connection = build_simulation(directory)
    connection.read_parquet(str(directory / "truth/patients.parquet")).create("truth")
    return connection


def test_the_cohort_is_the_planted_one(plain):
    planted = fetch_rows(plain, "truth where role = 'cohort'", COHORT)
    assert len(planted) > 1400
    assert fetch_rows(plain, "cohort", COHORT) == planted


@pytest.mark.parametrize(
    ("fact", "variable"),
    [
        ("seizure_last_month", "seizure_proxy_recent"),
        ("switch", "change_type_switch"),
        ("add_on", "change_type_add_on"),
        ("back_pain", "had_back_pain"),
        ("migraine", "had_migraine"),
        ("depression", "had_major_depression"),
        ("intractable", "intractable_epilepsy"),
        ("focal", "focal_epilepsy"),
        ("female", "sex_female"),
        ("medicaid", "payer_medicaid"),
    ],
)
def test_a_planted_fact_is_a_variable(plain, fact, variable):
    found = fetch_rows(plain, f"{VARIABLES} where variable = '{variable}'", "patient_id::bigint")
    assert found == fetch_rows(plain, f"truth where role = 'cohort' and {fact}", "patient_id")


@pytest.mark.parametrize(("layout", "format"), [("omop", "parquet"), ("tuva", "csv")])
def test_another_layout_gives_the_same_tables(plain, layout, format, tmp_path):
    other = build_simulation(tmp_path, layout=layout, format=format)
    for table in ("cohort", "int_cohort__covariate_definitions", "int_cohort__covariates"):
        assert fetch_rows(other, table) == fetch_rows(plain, table), table
