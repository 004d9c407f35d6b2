"""A cached cohort is reused only if it is complete and its inputs are unchanged."""

import os
import shutil

import duckdb
import pytest

from evimart.claims.extract import DESIGNS
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.errors import InputError
from evimart.io.settings import load_settings
from evimart.io.sql import quote_literal
from evimart.responders.study import Study
from evimart.runner import cohort_fingerprint
from evimart.runner.cohort_cache import CohortCache
from tests.support import evimart, query

STUDY = "claims: claims\ndesign: design.yml\ndrug_map: map.csv\n"


def open_cache(study_directory):
    return CohortCache(load_settings(Study, study_directory / "study.yml"), study_directory)


def write_table(directory):
    (directory / "claims_cohort").mkdir()
    duckdb.sql("select 7 as patient_id").write_parquet(str(directory / "claims_cohort/a.parquet"))


def append_text(file, text):
    file.write_text(file.read_text() + text)


@pytest.fixture
def study_directory(tmp_path, monkeypatch):
    """A study with files of every kind, and a cohort cached for it."""
    (tmp_path / "claims/diagnoses").mkdir(parents=True)
    design = (DESIGNS / "epilepsy.yml").read_text().replace("file: activity", "file: list.csv")
    for name, text in {
        "study.yml": STUDY,
        "design.yml": design,
        **dict.fromkeys(["map.csv", "model.sql"], "a"),
        "list.csv": "variable,icd10\nfall,W19\n",
        **dict.fromkeys(["claims/patients.csv", "claims/prescriptions.csv"], "a"),
        "claims/diagnoses/1.csv": "a",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cohort_fingerprint, "_CODE_DIRECTORIES", [tmp_path / "model.sql"])
    with open_cache(tmp_path).replace("duckdb") as directory:
        write_table(directory)
    return tmp_path


def overwrite_keeping_mtime(file):
    """Write other content with the same size and modification time."""
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("b")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "a claim": lambda study_directory: overwrite_keeping_mtime(
        study_directory / "claims/prescriptions.csv"
    ),
    "another file of a table": lambda study_directory: (
        study_directory / "claims/diagnoses/2.csv"
    ).write_text("a"),
    "another table": lambda study_directory: (study_directory / "claims/coverage.csv").write_text(
        "a"
    ),
    "the design": lambda study_directory: append_text(
        study_directory / "design.yml", "  min_share: 0.5\n"
    ),
    "a code list": lambda study_directory: append_text(study_directory / "list.csv", "gout,M10\n"),
    "the drug map": lambda study_directory: overwrite_keeping_mtime(study_directory / "map.csv"),
    "the code": lambda study_directory: overwrite_keeping_mtime(study_directory / "model.sql"),
    "a key for claims": lambda study_directory: append_text(
        study_directory / "study.yml", "data_end: 2015-01-01"
    ),
    "a key for reading": lambda study_directory: append_text(
        study_directory / "study.yml", "date_order: dmy"
    ),
    "a lost table": lambda study_directory: shutil.rmtree(
        study_directory / ".evimart/cohort/claims_cohort"
    ),
    "a cut table": lambda study_directory: os.truncate(
        study_directory / ".evimart/cohort/claims_cohort/a.parquet", 9
    ),
    "a cut record": lambda study_directory: os.truncate(
        study_directory / ".evimart/cohort/record.json", 9
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_invalidates_the_cache(study_directory, change):
    CHANGES[change](study_directory)
    assert open_cache(study_directory).get_engine() is None
    with pytest.raises(InputError, match="holds no cohort"):
        open_cache(study_directory).restore(duckdb.connect())


def test_analysis_settings_and_other_files_keep_the_cache_valid(study_directory):
    append_text(study_directory / "study.yml", "seed: 4\nmax_terms: 2\nadjustment: paper\n")
    (study_directory / "claims/notes.txt").write_text("a")
    connection = duckdb.connect()
    open_cache(study_directory).restore(connection)
    assert connection.sql("from claims.claims_cohort").fetchall() == [(7,)]


def test_a_build_that_stops_leaves_none(study_directory):
    with (
        pytest.raises(KeyboardInterrupt),
        open_cache(study_directory).replace("duckdb") as directory,
    ):
        write_table(directory)
        raise KeyboardInterrupt
    assert open_cache(study_directory).get_engine() is None


def test_claims_that_change_during_the_build_are_refused(study_directory):
    with (
        pytest.raises(InputError, match="changed while"),
        open_cache(study_directory).replace("duckdb") as directory,
    ):
        write_table(directory)
        append_text(study_directory / "claims/patients.csv", "b")
    assert open_cache(study_directory).get_engine() is None


@pytest.mark.parametrize(("kind", "is_detectable"), [("table", True), ("view", False)])
def test_a_database_is_known_unless_a_view_could_read_other_files(
    study_directory, kind, is_detectable
):
    with duckdb.connect(study_directory / "claims.duckdb") as database:
        for table in ("patients", "prescriptions", "diagnoses"):
            file = quote_literal(study_directory / "map.csv")
            database.execute(f"create {kind} {table} as from read_csv({file})")
    (study_directory / "study.yml").write_text("claims: claims.duckdb")
    assert bool(open_cache(study_directory).fingerprint.claims) == is_detectable


def test_a_new_analysis_setting_skips_the_claims_models(tmp_path):
    study, out = write_simulation(Simulation(60), tmp_path), tmp_path / "it's [here]"
    first = evimart("responders", study, "--out", out, "--memory-limit", "1GB")
    assert first.returncode == 0, first.stderr
    cohort = "select patient_id, index_date from responders.cohort order by all"
    before, written = query(out, cohort), (out / ".evimart/cohort/record.json").stat()

    append_text(study, "max_terms: 3\n")
    second = evimart("responders", study, "--out", out, "--memory-limit", "1GB")
    assert "the last cohort is used" in second.stderr, second.stderr
    assert (out / ".evimart/cohort/record.json").stat().st_mtime_ns == written.st_mtime_ns
    assert len(before) > 30
    assert query(out, cohort).equals(before)
    assert (
        query(out, "select value from responders.run_info where name = 'max_terms'").value[0] == "3"
    )
