"""Simulated extracts with a fault that would hide outcome events, deaths or earlier fills."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml

from evimart.claims.extract import ExtractSettings
from evimart.claims.inputs import prepare_inputs
from evimart.errors import InputError
from evimart.io.settings import check_settings
from tests.bias.claims_scenarios import add_outcomes
from tests.bias.studies import HORIZON, OUTCOME_CODE, Extract
from tests.claims.direct import build_models, build_study
from tests.claims.handmade import CONDITIONS, STROKE, to_date, write_omop

COUNT = 1_500
OUTCOMES = {
    "diagnoses": {"codes": {"icd10": "I21", "icd9": "410"}},
    "procedures": {"kind": "procedure", "codes": {"procedures": "92928"}},
    "hospitalizations": {"kind": "hospitalization"},
    "early": {"codes": {"icd10": "I21"}, "horizon": 30},
    "drug": {"kind": "drug", "codes": {"drugs": "omeprazole"}},
    "subcategory": {"codes": {"icd10": OUTCOME_CODE}},
    "admission": {"kind": "hospitalization", "codes": {"icd10": "I21"}},
}


@pytest.fixture(scope="module")
def clean_directory(tmp_path_factory):
    """Each outcome event is a diagnosis, a procedure and a stay."""
    directory, random = tmp_path_factory.mktemp("clean"), np.random.default_rng(0)
    extract, index_days = Extract(random, COUNT), random.integers(0, 900, COUNT)
    extract.add_index_fills(random.random(COUNT) < 0.5, index_days)
    add_outcomes(extract, index_days, 200)
    for days in range(-300, HORIZON, 100):
        extract.add_diagnoses("E78.5", index_days + days)
    extract.write(directory, index_days - 400, index_days + HORIZON)
    rows = pd.read_csv(directory / "claims/diagnoses.csv")
    is_event = rows.code == OUTCOME_CODE
    for name, table in {
        "diagnoses": rows.assign(setting=np.where(is_event, "IP", "Office")),
        "procedures": rows.assign(code=np.where(is_event, 92928, 99213)),
        "hospitalizations": rows[is_event].rename(columns={"service_date": "admission_date"}),
    }.items():
        table.to_csv(directory / f"claims/{name}.csv", index=False)
    return directory


@pytest.fixture
def directory(clean_directory, tmp_path):
    return shutil.copytree(clean_directory, tmp_path / "study")


def edit_table(directory, table, edit):
    path = directory / f"claims/{table}.csv"
    edit(pd.read_csv(path, dtype=str)).to_csv(path, index=False)


def fetch_cohort(directory, outcome, **keys):
    design = yaml.safe_load((directory / "design.yml").read_text())
    design["outcome"] = {"label": "No event", "horizon": HORIZON, **OUTCOMES[outcome]}
    (directory / "design.yml").write_text(yaml.safe_dump(design))
    keys = {"claims": "claims", "design": "design.yml", **keys}
    (directory / "study.yml").write_text(yaml.safe_dump(keys))
    select = "select patient_id, days_to_event, is_event from cohort order by all"
    return build_study(directory / "study.yml").sql(select).fetchall()


def change_half(column, change):
    return lambda rows: rows.assign(
        **{column: rows[column].where(rows.index % 2 == 0, change(rows[column]))}
    )


def keep_dates(first, last):
    return lambda rows: rows[rows.filter(like="_date").iloc[:, 0].between(first, last)]


def keep_ids(first, last):
    return lambda rows: rows[rows.patient_id.astype(int).between(first, last)]


FAULTS = {
    "patient_ids": {
        "added zeros": ("diagnoses", change_half("patient_id", lambda ids: "0" + ids), "in zeros"),
        "decimals": ("prescriptions", change_half("patient_id", lambda ids: ids + ".0"), "zeros"),
        "rounded": ("diagnoses", change_half("patient_id", lambda _: "1.2E+11"), "rounded"),
    },
    "complete_tables": {
        "last ids": ("diagnoses", keep_ids(0, 1_199), "with 20% of"),
        "first ids": ("prescriptions", keep_ids(400, COUNT), "with 27% of"),
        "middle ids": ("diagnoses", lambda rows: rows.drop(keep_ids(600, 749)(rows).index), "10%"),
        "early end": ("diagnoses", keep_dates("2000", "2018-08-31"), "from 2018-09-01"),
        "late start": ("procedures", keep_dates("2017-12-01", "2030"), "to 2017-11-30"),
        "stays": ("hospitalizations", keep_dates("2000", "2018-08-31"), "from 2018-0[89]"),
        "blank codes": (
            "procedures",
            lambda rows: rows.assign(code=rows.code.mask(rows.service_date.str[:4] == "2018")),
            "from 2018-01-01 to 2018-12-31",
        ),
    },
    "readable_codes": {
        "lists": ("diagnoses", change_half("code", lambda codes: "I10;" + codes), "several codes"),
        "prefixes": ("diagnoses", change_half("code", lambda codes: "DX " + codes), "not ICD"),
        "drug codes": ("prescriptions", change_half("drug", lambda _: "00093720198"), "drug_map"),
        "blank drugs": ("prescriptions", change_half("drug", lambda _: ""), "are blank"),
        "misspelt": (
            "prescriptions",
            lambda rows: rows.replace({"drug": {"pravastatin": "pravestatin"}}),
            "looks like pravastatin",
        ),
        "brand name": (
            "prescriptions",
            change_half("drug", lambda names: names.replace("pravastatin", "PRAVACHOL 40MG")),
            "missed by pravastatin, as the design lacks the names pravachol",
        ),
        "cut names": ("prescriptions", change_half("drug", lambda names: names.str[:9]), "`names`"),
    },
    "exact_dates": {
        "months": (
            "diagnoses",
            lambda rows: rows.assign(service_date=rows.service_date.str[:8] + "01"),
            "dated by month",
        ),
    },
    "ignored_data": {
        "certainty": ("diagnoses", lambda rows: rows.assign(rule_out="Y"), "only the confirmed"),
        "death": ("patients", lambda rows: rows.assign(DOD=""), "'DOD'.*`death_date`"),
        "benefit": ("coverage", lambda rows: rows.assign(benefit_type="both"), "`benefit`"),
        "status": ("prescriptions", lambda rows: rows.assign(status="Denied"), "only paid fills"),
        "second code": ("diagnoses", lambda rows: rows.assign(dx2="I10"), "'dx2'.*row of its own"),
    },
}


@pytest.mark.parametrize(("check", "name"), [(c, name) for c in FAULTS for name in FAULTS[c]])
def test_a_fault_stops_the_run_unless_its_check_is_skipped(directory, check, name):
    table, edit, message = FAULTS[check][name]
    outcome = table if table in OUTCOMES else "diagnoses"
    edit_table(directory, table, edit)
    with pytest.raises(InputError, match=rf"{table}.*{message}.*`skip_checks: \[{check}\]`"):
        fetch_cohort(directory, outcome)
    assert fetch_cohort(directory, outcome, skip_checks=check)


@pytest.mark.parametrize(
    ("table", "edit", "outcome"),
    [
        ("procedures", change_half("code", lambda codes: codes + "-LD-59"), "procedures"),
        ("diagnoses", lambda rows: rows.assign(code_system="ICD9"), "diagnoses"),
        ("diagnoses", lambda rows: rows.replace({"setting": {"IP": "Inpt"}}), "admission"),
        ("diagnoses", lambda rows: rows.assign(setting="Ward", dx_position=2), "diagnoses"),
        ("prescriptions", lambda rows: rows.replace("omeprazole", "pitavastatin"), "diagnoses"),
        (
            "prescriptions",
            lambda rows: rows.replace("pravastatin", "Pravachol (pravastatin)"),
            "diagnoses",
        ),
        ("procedures", keep_dates("2000", "2018-08-31"), "diagnoses"),
        ("diagnoses", lambda rows: pd.concat([rows, rows.assign(patient_id="X1")]), "diagnoses"),
    ],
    ids=[
        *("modifiers", "revision", "setting", "unused columns", "drug", "brand and generic name"),
        *("unused table", "other id"),
    ],
)
def test_a_harmless_difference_gives_the_clean_cohort(directory, table, edit, outcome):
    expected = fetch_cohort(directory, outcome)
    assert len(expected) == COUNT
    assert sum(is_event for *_, is_event in expected) > COUNT / 2
    edit_table(directory, table, edit)
    assert fetch_cohort(directory, outcome) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"setting": "Ward"}, "a setting such as Ward"), ({"dx_position": 2}, "`position`")],
)
def test_an_admission_outcome_needs_readable_settings_and_positions(directory, columns, message):
    edit_table(directory, "diagnoses", lambda rows: rows.assign(**columns))
    with pytest.raises(InputError, match=message):
        fetch_cohort(directory, "admission")


def test_a_gap_that_only_a_secondary_outcome_reaches_stops_the_run(directory):
    edit_table(directory, "diagnoses", keep_dates("2000", "2019-08-31"))
    assert len(fetch_cohort(directory, "early")) == COUNT
    secondary = {"name": "late", "horizon": HORIZON, **OUTCOMES["diagnoses"]}
    with (directory / "design.yml").open("a") as design:
        yaml.safe_dump({"outcomes": [secondary]}, design)
    with pytest.raises(InputError, match="diagnosis claims from 2019-09-01"):
        fetch_cohort(directory, "early")


def test_codes_cut_to_their_category_stop_only_a_design_with_subcategories(directory):
    expected = fetch_cohort(directory, "subcategory")
    edit_table(directory, "diagnoses", change_half("code", lambda codes: codes.str[:3]))
    assert fetch_cohort(directory, "diagnoses") == expected
    with pytest.raises(InputError, match="the bare category I21"):
        fetch_cohort(directory, "subcategory")


@pytest.mark.parametrize(
    ("death_date", "message"), [("1960-01-01", "claims long after"), ("{}-12-31", "one day of")]
)
def test_placeholders_for_dates_of_death_stop_the_run(directory, death_date, message):
    end_dates = pd.read_csv(directory / "claims/coverage.csv").end_date
    dates = end_dates.str[:4].map(death_date.format)[::5]
    edit_table(directory, "patients", lambda rows: rows.assign(death_date=dates))
    with pytest.raises(InputError, match=rf"{message}.*\[death_dates\]"):
        fetch_cohort(directory, "diagnoses")


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("Enrollment", "'coverage'"), ("deaths", "'death_date'"), ("ipdiagnoses", "a directory")],
)
def test_a_table_under_a_synonym_is_not_ignored(directory, name, remedy):
    (directory / "claims/coverage.csv").rename(directory / f"claims/{name}.csv")
    with pytest.raises(InputError, match=f"'{name.lower()}' would be ignored.*{remedy}"):
        fetch_cohort(directory, "diagnoses")


def test_an_outcome_that_lacks_a_brand_name_stops_the_run(directory):
    rename = change_half("drug", lambda names: names.replace("omeprazole", "Prilosec OTC"))
    edit_table(directory, "prescriptions", rename)
    with pytest.raises(InputError, match=r"missed by No event.*prilosec.*its `drugs`"):
        fetch_cohort(directory, "drug")


@pytest.mark.parametrize("design", ["celecoxib", "epilepsy", "sglt2"])
def test_a_built_in_design_lists_every_known_name_of_its_drugs(design):
    extract = check_settings(ExtractSettings, {"design": design}, "study")
    with duckdb.connect() as connection:
        prepare_inputs(connection, extract)
        assert connection.sql("from evimart_input.unlisted_names").fetchall() == []


def test_a_gap_in_the_numbers_of_a_tables_files_stops_the_run(directory):
    expected = fetch_cohort(directory, "diagnoses")
    rows = pd.read_csv(path := directory / "claims/diagnoses.csv")
    path.unlink()
    (parts := path.with_suffix("")).mkdir()
    for number, part in rows.groupby(rows.index % 4):
        part.to_csv(parts / f"part-{number:05d}.csv", index=False)
    assert fetch_cohort(directory, "diagnoses") == expected
    (parts / "part-00002.csv").unlink()
    with pytest.raises(InputError, match=r"0 to 3, and 2 is missing.*\[complete_tables\]"):
        fetch_cohort(directory, "diagnoses")
    assert fetch_cohort(directory, "diagnoses", skip_checks="complete_tables") != expected


@pytest.mark.parametrize("day", [1, 15, 31])
def test_deaths_that_are_dated_by_month_keep_their_patients_and_fatal_events(directory, day):
    """Each patient with an event dies on the day of the first."""
    events = pd.read_csv(directory / "claims/hospitalizations.csv", parse_dates=["admission_date"])
    dates = events.groupby("patient_id").admission_date.min().reindex(range(COUNT))
    for table in ("diagnoses", "procedures", "prescriptions", "hospitalizations"):
        rows = pd.read_csv(path := directory / f"claims/{table}.csv", dtype={"code": str})
        claim_dates = pd.to_datetime(rows.filter(like="_date").iloc[:, 0])
        rows[~(claim_dates > rows.patient_id.map(dates))].to_csv(path, index=False)
    edit_table(directory, "patients", lambda rows: rows.assign(death_date=dates))
    expected = fetch_cohort(directory, "diagnoses")
    assert sum(is_event for *_, is_event in expected) == dates.count()
    months = dates.dropna().map(lambda date: date.replace(day=min(day, date.days_in_month)))
    edit_table(directory, "patients", lambda rows: rows.assign(death_date=months))
    assert fetch_cohort(directory, "diagnoses") == expected


def test_a_table_with_as_many_rows_as_a_sheet_is_refused(directory):
    path = directory / "claims/procedures.csv"
    rows = pd.read_csv(path, parse_dates=["service_date"], dtype={"code": str})
    rows.sample(2**20 - 1, replace=True, random_state=0).to_parquet(path.with_suffix(".parquet"))
    path.unlink()
    with pytest.raises(InputError, match=r"procedures: .* an Excel sheet"):
        fetch_cohort(directory, "diagnoses")


def test_concepts_without_icd_codes_stop_a_design_that_lists_only_icd_codes(tmp_path):
    ids = range(1, 41)
    rows = [(n, 443454, to_date(n), "I63.9" if n % 2 else "stroke") for n in ids]
    for directory in (tmp_path / "icd", tmp_path / "omop"):
        directory.mkdir()
    tables = {"ids": ids, "condition_occurrence": (CONDITIONS, rows)}
    with pytest.raises(InputError, match="20 of 40 diagnoses have no ICD code"):
        build_models(**write_omop(tmp_path / "icd", STROKE, **tables))
    design = {"outcome": STROKE["outcome"] | {"codes": {"icd10": "I63", "omop": 443454}}}
    built = build_models(**write_omop(tmp_path / "omop", design, **tables))
    assert len(built.sql("from cohort where is_event")) == 40
