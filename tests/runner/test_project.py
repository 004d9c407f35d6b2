import json
import re
import shutil

import pytest

from evimart.paths import get_results_path
from tests.runner.inputs import write_inputs
from tests.support import ROOT, dbt, query

FIXED_COLUMNS = {
    "responders.attrition": "step rule patients",
    "responders.cohort": "patient_id treated success index_date index_drug days_to_event",
    "responders.average_effects": "population estimator measure estimate std_error ci_low ci_high",
    "responders.score_terms": "method term coefficient selection_share",
    "responders.patient_scores": "patient_id split method score",
    "responders.score_tests": "method p_value is_validated",
    "trials.articles": "article_id pmid doi title cluster_id",
    "trials.pairs": "article_id_a article_id_b probability",
}


def test_dbts_own_unit_and_data_tests_pass(demo):
    process = dbt("test", out=demo)
    assert process.returncode == 0, process.stdout[-6000:]
    assert re.search(r"PASS=[1-9]\d+ WARN=0 ERROR=0", process.stdout)


@pytest.mark.parametrize("table", FIXED_COLUMNS)
def test_the_demo_fills_the_tables_that_users_rely_on(demo, table):
    rows = query(demo, f"select * from {table}")
    is_filled = rows[FIXED_COLUMNS[table].split()].notna().any()
    assert set(is_filled.index[~is_filled]) <= {"pmid"}  # any made-up PMID would be a real one


def test_every_published_table_and_column_is_described(demo):
    described = query(
        demo,
        """
        select table_name, '' as column_name, comment from duckdb_tables()
        union all select table_name, column_name, comment from duckdb_columns() where not internal
        """,
    )
    assert len(described) > 100
    assert described[described.comment.fillna("") == ""].to_numpy().tolist() == []


@pytest.mark.parametrize("job", ["responders", "trials"])
def test_each_job_records_its_versions_settings_and_inputs(demo, job):
    info = query(demo, f"select * from {job}.run_info").set_index(["kind", "name"]).value
    assert info["setting", "simulated"] == "true"
    assert info["version", "duckdb"]
    assert info["input"].str.fullmatch("sha256:[0-9a-f]{64}").all()


def test_a_partial_run_publishes_nothing(demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    before = get_results_path(tmp_path).read_bytes()
    process = dbt("run", "--select", "search_record+", out=tmp_path)
    assert process.returncode == 0, process.stdout
    assert "Not published: trials" in process.stdout
    assert get_results_path(tmp_path).read_bytes() == before


def test_a_selected_job_reads_the_vars_of_this_run_as_typed(tmp_path):
    directory = write_inputs(tmp_path / "it's {{ 7 * 7 }}")
    search = {"files": [directory / "one.ris"]}
    process = dbt("run", "--select", "path:models/trials", out=directory, search=search)
    assert process.returncode == 0, process.stdout
    assert len(query(directory, "from trials.articles")) == 1
    assert list(tmp_path.iterdir()) == [directory]
    assert (directory / ".evimart" / "build.duckdb").stat().st_mode & 0o777 == 0o600


def test_every_model_is_described(demo):
    nodes = json.loads((demo / ".target" / "manifest.json").read_text())["nodes"].values()
    models = [node for node in nodes if node["resource_type"] == "model"]
    assert len(models) > 100
    assert [model["name"] for model in models if not model["description"]] == []


def test_an_added_model_runs_its_hooks_and_must_keep_its_contract(tmp_path):
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "macros", tmp_path / "macros")
    directory = tmp_path / "models" / "trials" / "marts"
    directory.mkdir(parents=True)
    shutil.copy(ROOT / "models" / "run_request.sql", tmp_path / "models")
    (directory / "counts.sql").write_text("select 'three' as articles")
    (directory / "counts.yml").write_text(
        "models: [{name: counts, columns: [{name: articles, data_type: integer}]}]"
    )
    for kind in ("table", "view"):
        hook = f"select error('the {kind} hook ran')"
        config = f"materialized='{kind}', post_hook={hook!r}"
        (tmp_path / "models" / f"my_{kind}.sql").write_text(f"{{{{ config({config}) }}}} select 1")
    process = dbt("run", "--project-dir", str(tmp_path), out=tmp_path)
    assert process.returncode == 1
    for text in ("data type mismatch", "Error: the table hook ran", "Error: the view hook ran"):
        assert text in process.stdout
