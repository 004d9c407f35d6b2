"""Nothing on or after day 0 changes a baseline variable, bar the type of change."""

import duckdb
import pytest

from evimart.demo.claims.write import Simulation, write_simulation
from evimart.io.sql import quote_literal
from tests.claims.direct import build_models
from tests.claims.handmade import VARIABLES

DATES = {
    "prescriptions": "fill_date",
    "diagnoses": "service_date",
    "procedures": "service_date",
    "hospitalizations": "admission_date",
}


def swap_futures(simulated, directory):
    """Each patient keeps their past and gets another's future, with more on day 0 itself."""
    connection = duckdb.connect()
    for file in (simulated / "claims").iterdir():
        connection.read_parquet(str(file)).create(file.stem)
    connection.execute(
        f"""
        create table pairs as
        select
            patient_id as own,
            index_date,
            lead(patient_id) over by_chance as donor,
            lead(index_date) over by_chance as donor_date
        from {quote_literal(simulated / "truth/patients.parquet")}
        where role = 'cohort'
        window by_chance as (order by propensity)
        """
    )
    for table, day in DATES.items():
        connection.execute(
            f"""
            create or replace table {table} as
            select claims.* from {table} as claims join pairs on patient_id = own
            where {day} < index_date
            union all
            select claims.*
                replace (own as patient_id, index_date + ({day} - donor_date)::int as {day})
            from {table} as claims join pairs on patient_id = donor
            where {day} >= donor_date
            """
        )
    connection.execute(
        """
        insert into diagnoses select own, index_date, code, null, 'inpatient', 'Oncology'
        from pairs, unnest(['345.3', '410.0', '724.2']) as codes (code);
        insert into procedures select own, index_date, '95951' from pairs;
        insert into hospitalizations select own, index_date, index_date from pairs;
        update hospitalizations set discharge_date = discharge_date + 400;
        update coverage set end_date = end_date + 90 from pairs
        where patient_id = own and end_date >= index_date;

        -- The fills of the last ten days are reversed on day 0 or soon after.
        insert into prescriptions
        select fills.*
            replace (index_date + (own % 3)::int as fill_date, -days_supply as days_supply)
        from prescriptions as fills join pairs on patient_id = own
        where fill_date between index_date - 10 and index_date - 1 and days_supply > 0
        """
    )
    directory.mkdir()
    for table in (*DATES, "patients", "coverage"):
        connection.table(table).write_parquet(str(directory / f"{table}.parquet"))
    return directory


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """Both runs' tables, for the patients who have the same index date in both."""
    directory = tmp_path_factory.mktemp("leak")
    write_simulation(Simulation(1500, seed=7), directory)
    connection = duckdb.connect()
    for run, claims in {
        "old": directory / "claims",
        "new": swap_futures(directory, directory / "b"),
    }.items():
        built = build_models(claims=claims)
        for name, table in {"cohort": "cohort", "variables": VARIABLES}.items():
            connection.register(f"{run}_{name}", built.sql(f"from {table}").to_arrow_table())
    connection.execute(
        """
        create table patients as
        select patient_id, old.success <> new.success as has_new_outcome
        from old_cohort as old join new_cohort as new using (patient_id, index_date)
        """
    )
    return connection


def test_the_futures_really_differ(compared):
    patients, changed = compared.sql(
        "select count(*), sum(has_new_outcome) from patients"
    ).fetchall()[0]
    assert patients > 600
    assert changed > 0.25 * patients


def test_only_the_type_of_change_differs(compared):
    differing = compared.sql(
        """
        select distinct variable
        from old_variables as old full join new_variables as new using (patient_id, variable)
        where patient_id in (select patient_id from patients)
            and old.value is distinct from new.value
        """
    )
    variables = {variable for (variable,) in differing.fetchall()}
    assert {"change_type_add_on", "change_type_switch"} <= variables
    assert {variable for variable in variables if not variable.startswith("change_type")} == set()
