"""`evimart simulate`."""

import duckdb
import pytest

from evimart.demo.claims import write
from evimart.demo.claims.write import Simulation, write_simulation
from evimart.errors import InputError
from evimart.io.settings import load_settings
from evimart.responders.study import Study
from tests.claims.direct import build_models, build_study
from tests.support import evimart


def read_files(directory):
    return {file.relative_to(directory): file.read_bytes() for file in directory.rglob("*.*")}


def test_the_command_writes_claims_a_study_and_the_truth_apart(tmp_path):
    done = evimart("simulate", "--patients", 50, "--out", tmp_path / "new", "--format", "csv")
    assert done.returncode == 0, done.stderr
    study = load_settings(Study, tmp_path / "new/study.yml")
    assert study.simulated
    assert study.claims == tmp_path / "new/claims"
    assert len((tmp_path / "new/truth/patients.csv").read_text().splitlines()) == 1 + 50
    assert {file.name for file in (tmp_path / "new").iterdir()} == {"claims", "truth", "study.yml"}


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        evimart("simulate", "--patients", 50, "--seed", seed, "--out", tmp_path / name)
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b")
    assert read_files(tmp_path / "a/claims") != read_files(tmp_path / "c/claims")


@pytest.mark.parametrize("name", ["claims", "truth", "study.yml"])
def test_nothing_is_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} already exists"):
        write_simulation(Simulation(5), tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("layout", ["plain", "omop", "tuva"])
@pytest.mark.parametrize("share", [0, 1])
def test_one_patient_is_enough(tmp_path, layout, share):
    write_simulation(Simulation(1, epilepsy_share=share, layout=layout), tmp_path)
    assert len(duckdb.read_parquet(str(tmp_path / "truth/patients.parquet"))) == 1


def test_claims_in_which_epilepsy_is_rare_pass_the_data_checks(tmp_path):
    built = build_study(write_simulation(Simulation(4_000, epilepsy_share=0.005), tmp_path))
    assert 0 < len(built.table("cohort")) < 40


def test_batches_concatenate(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "BATCH_SIZE", 200)
    write_simulation(Simulation(601, layout="omop"), tmp_path)
    built = build_models(claims=tmp_path / "claims", layout="omop")
    truth = built.read_parquet(str(tmp_path / "truth/patients.parquet")).df()
    assert truth.patient_id.nunique() == 601
    planted = truth.patient_id[truth.role == "cohort"].astype(str)
    assert set(built.table("int_cohort__members").df().patient_id) == set(planted)
    visits = built.read_parquet(str(tmp_path / "claims/visit_occurrence.parquet")).df()
    assert visits.visit_occurrence_id.is_unique
