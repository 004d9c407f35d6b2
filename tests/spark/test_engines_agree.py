"""The same models give the same rows on Spark, with two executor processes, as on DuckDB."""

import json
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from evimart.claims.extract import ExtractSettings
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.errors import InputError
from evimart.io.settings import check_settings, load_settings
from evimart.nodes.request import RunRequest
from evimart.responders.study import Study
from evimart.runner.spark.cluster import Cluster
from tests.claims.direct import build_models, build_study
from tests.claims.protocol_day_by_day import read_cohort
from tests.claims.protocol_timelines import draw_timelines, write_timelines
from tests.claims.test_protocol_timelines import fetch_members
from tests.spark.standalone import assert_same_tables, standalone
from tests.support import ROOT

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    directory = tmp_path_factory.mktemp("spark")
    with standalone(directory) as running:
        from evimart.runner.spark.cohort import run_claims_models
        from evimart.runner.spark.filesystem import create_scratch_directory
        from evimart.runner.spark.session import start_session

        cluster = Cluster(running.url)
        with start_session(cluster, directory / "driver", has_catalog=False) as spark:

            def run(study_file):
                saved, study = tmp_path_factory.mktemp("saved"), load_settings(Study, study_file)
                scratch = create_scratch_directory(spark, cluster, directory)
                run_claims_models(
                    spark,
                    scratch,
                    RunRequest(study=str(study_file), out=str(directory), cohort="saved"),
                    study,
                    saved,
                )
                assert Path(str(scratch).removeprefix("file:")).stat().st_mode & 0o077 == 0
                assert min(running.tasks_finished()) > 0
                return saved

            yield SimpleNamespace(spark=spark, run=run)


@pytest.fixture(scope="module")
def tuva(engine, tmp_path_factory):
    """Simulated patients in Tuva's layout, read from the tables of a catalog."""
    directory = tmp_path_factory.mktemp("tuva")
    study = write_simulation(Simulation(400, layout="tuva"), directory)
    engine.spark.sql("create schema payer")
    for file in (directory / "claims").iterdir():
        engine.spark.catalog.createTable(f"payer.{file.stem}", str(file), "parquet")
    in_catalog = directory / "catalog.yml"
    in_catalog.write_text(study.read_text().replace("claims: claims", "claims: catalog:payer"))
    return study, engine.run(in_catalog)


def test_the_epilepsy_design_on_catalog_tables(tuva):
    study, saved = tuva
    expected = build_study(study)
    assert len(expected.table("int_cohort__members")) > 250
    assert_same_tables(expected, saved)


def test_the_unit_tests_of_each_rule(tuva, tmp_path):
    """They take their columns from the models, which are still in the session."""
    from dbt.cli.main import dbtRunner

    outcome = dbtRunner().invoke(
        [
            *("test", "--target", "spark", "--select", "test_type:unit,path:models/claims"),
            *("--project-dir", str(ROOT), "--profiles-dir", str(ROOT)),
            *("--target-path", str(tmp_path), "--log-path", str(tmp_path)),
            *("--vars", json.dumps({"study": str(tuva[0])})),
        ]
    )
    results = [r for r in outcome.result.results if r.node.resource_type == "unit_test"]
    assert {result.node.name: result.message for result in results if result.status != "pass"} == {}
    assert len(results) >= 20


def test_the_celecoxib_design_on_omop_at_a_url(engine, shared, tmp_path):
    claims = (shared / "data/claims/omop_eunomia").resolve()
    study = tmp_path / "study.yml"
    study.write_text(f"claims: file://{claims}\nlayout: omop\ndesign: celecoxib\n")
    expected = build_models(claims=claims, layout="omop", design="celecoxib")
    assert len(expected.table("int_cohort__members")) == 1800 + 830
    assert_same_tables(expected, engine.run(study))


def test_every_kind_of_criterion_and_outcome_on_random_timelines(engine, tmp_path):
    timelines = draw_timelines(4, 1_500, has_benefits=True)
    study = write_timelines(timelines, tmp_path, "plain")
    expected = build_study(study)
    assert fetch_members(expected) == read_cohort(timelines)
    assert_same_tables(expected, engine.run(study))


def write_irregular_extract(directory, fill_date="'20100203'", supply="' 30 '"):
    """Ids as doubles and as padded text, dates as text and timestamps, and files in subfolders."""
    (directory / "diagnoses/year=2010").mkdir(parents=True)
    (directory / "Prescriptions/old").mkdir(parents=True)
    for file, rows in {
        "patients": """select * from (values (12345678e0, '1980', ' F '), (2e0, 'NA', 'null'),
            (3e0, '1990-02-30', '')) as people ("Patient ID", birth_date, sex)""",
        "Prescriptions/old/a": f"""select ' 007' as patient_id, {fill_date} as fill_date,
            'Keppra' as drug, {supply} as days_supply, 'nan'::double as quantity""",
        "Prescriptions/b": """select '2' as patient_id, '2010-02-03 10:00' as fill_date,
            '.' as drug, '1.5' as days_supply, 2e0 as quantity, 'x' as pharmacy_id""",
        "diagnoses/year=2010/a": """select 2 as patient_id,
            timestamp '2010-02-03 23:59' as service_date, '345.10' as code""",
    }.items():
        duckdb.sql(rows).write_parquet(str(directory / f"{file}.parquet"))
    return check_settings(ExtractSettings, {"claims": directory}, "study")


def test_irregular_columns_are_read_alike(engine, tmp_path):
    from evimart.claims.inputs import prepare_inputs
    from evimart.runner.spark.sources import register_sources

    extract, connection = write_irregular_extract(tmp_path), duckdb.connect()
    prepare_inputs(connection, extract)
    register_sources(engine.spark, extract)
    for table, columns in {
        "plain_patients": "*",
        "plain_prescriptions": "* replace (evimart_input.trim_code(drug) as drug)",
        "plain_diagnoses": "* replace (evimart_input.trim_code(code) as code)",
    }.items():
        actual = map(tuple, engine.spark.table(f"global_temp.{table}").collect())
        expected_rows = connection.sql(f"select {columns} from evimart_input.{table}").fetchall()
        assert set(actual) == set(expected_rows)


@pytest.mark.parametrize(
    ("change", "column"),
    [({"fill_date": "'2/13/2010'"}, "fill_date"), ({"supply": "'1,5'"}, "days_supply")],
)
def test_text_that_only_duckdb_reads_is_refused_by_name(engine, tmp_path, change, column):
    from evimart.runner.spark.sources import register_sources

    with pytest.raises(InputError, match=f"prescriptions, column '{column}'"):
        register_sources(engine.spark, write_irregular_extract(tmp_path, **change))


def test_a_file_beside_partitions_is_not_ignored(engine, tmp_path):
    from evimart.runner.spark.sources import register_sources

    extract = write_irregular_extract(tmp_path)
    (tmp_path / "diagnoses/late.parquet").hardlink_to(tmp_path / "diagnoses/year=2010/a.parquet")
    with pytest.raises(InputError, match="diagnoses holds partitions and other files"):
        register_sources(engine.spark, extract)


def test_an_error_in_the_extract_keeps_its_plain_message(engine, tmp_path):
    write_irregular_extract(tmp_path)
    (tmp_path / "study.yml").write_text("claims: .\n")
    (tmp_path / "Prescriptions/b.parquet").unlink()
    with pytest.raises(InputError) as on_duck:
        build_study(tmp_path / "study.yml")
    with pytest.raises(InputError, match="none of its patient ids") as on_spark:
        engine.run(tmp_path / "study.yml")
    assert str(on_spark.value) == str(on_duck.value)
