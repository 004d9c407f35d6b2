"""Errors are reported before Spark starts, and the last results stay."""

import socket

import pytest

from evimart.demo.claims.write import Simulation, write_simulation
from evimart.errors import InputError
from evimart.runner.spark import cluster
from evimart.runner.spark.cluster import Cluster
from tests.support import evimart, need


@pytest.fixture
def with_spark():
    need(not cluster.find_missing_software(), f"Spark needs {cluster.find_missing_software()}")


def get_error_message(directory, *options, claims="claims", format="parquet"):
    study = write_simulation(Simulation(5, format=format), directory)
    study.write_text(f"claims: {claims}")
    (directory / "results.duckdb").write_text("the last results")
    done = evimart("responders", study, *options, cwd=directory)
    assert done.returncode == 2, done.stderr
    assert (directory / "results.duckdb").read_text() == "the last results"
    return done.stderr


def test_a_master_that_does_not_answer(tmp_path, with_spark):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{closed.getsockname()[1]}"
        assert f"No Spark master answers at {master}" in get_error_message(
            tmp_path, "--spark", master
        )


def test_claims_in_csv(tmp_path, with_spark):
    assert "patients.csv is neither" in get_error_message(
        tmp_path, "--spark", "local", format="csv"
    )


def test_a_catalog_without_spark(tmp_path):
    assert "catalog:payer needs Spark" in get_error_message(tmp_path, claims="catalog:payer")


@pytest.mark.parametrize("master", ["", "localhost:7077", "spark://localhost", "local[0]"])
def test_no_master_url(master):
    with pytest.raises(InputError, match="is no master URL"):
        Cluster(master).check()


def test_no_extra(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install 'evimart\[spark\]'"):
        Cluster("local").check()


@pytest.mark.parametrize(
    ("version", "message"), [(None, "there is none"), ("1.8.0", "is not that")]
)
def test_no_java_or_an_old_one(tmp_path, monkeypatch, version, message):
    monkeypatch.setattr(cluster, "find_spec", lambda _: True)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    if version:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2")
        (tmp_path / "bin/java").chmod(0o755)
    with pytest.raises(InputError, match=f"needs Java 17 or later.*{message}"):
        Cluster("local").check()
