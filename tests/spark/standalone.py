"""A standalone Spark master and two workers on loopback, and the comparison of two engines."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

from evimart.io.source import quote_path
from evimart.runner.spark.cluster import find_missing_software
from tests.support import need

# On a few rows, compiling takes nearly all of Spark's time, so Java and Spark do little of it.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
QUICK_SPARK = """
spark.executor.memory 700m
spark.sql.shuffle.partitions 2
spark.sql.adaptive.enabled false
spark.sql.codegen.wholeStage false
spark.sql.codegen.factoryMode NO_CODEGEN
spark.shuffle.io.maxRetries 0
spark.locality.wait 0
"""


@dataclass
class Standalone:
    url: str
    workers: list[subprocess.Popen]
    directory: Path

    def tasks_finished(self):
        """By each worker's executors, as their logs tell."""
        logs = ((self.directory / f"worker{n}").rglob("stderr") for n in range(len(self.workers)))
        return [sum(log.read_text().count("Finished task") for log in own) for own in logs]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, what):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)


@contextmanager
def standalone(directory):
    need(not find_missing_software(), f"Spark needs {find_missing_software()}")
    import pyspark

    (directory / "spark-defaults.conf").write_text(QUICK_SPARK)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        home = Path(pyspark.__file__).parent
        for name, value in {
            "SPARK_HOME": home,
            "SPARK_CONF_DIR": directory,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "JAVA_TOOL_OPTIONS": QUICK_JAVA,
        }.items():
            patch.setenv(name, str(value))

        def start(name, role, *arguments):
            process = subprocess.Popen(
                [
                    *(home / "bin/spark-class", f"org.apache.spark.deploy.{role}"),
                    *("--host", "127.0.0.1", "--webui-port", "0", *arguments),
                ],
                cwd=directory,
                env=os.environ
                | {
                    "SPARK_LOCAL_DIRS": str(directory / "spill"),
                    "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
                },
                stdout=stack.enter_context((directory / f"{name}.log").open("w")),
                stderr=subprocess.STDOUT,
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process

        port = free_port()
        url = f"spark://127.0.0.1:{port}"
        start("master", "master.Master", "--port", str(port))
        log = directory / "master.log"
        wait_for(lambda: "ALIVE" in log.read_text(), "the master")
        workers = [
            start(name, "worker.Worker", "-c", "1", "-m", "1g", "-d", directory / name, url)
            for name in ("worker0", "worker1")
        ]
        wait_for(lambda: log.read_text().count("Registering worker") == 2, "the workers")
        yield Standalone(url, workers, directory)


def assert_same_tables(expected: duckdb.DuckDBPyConnection, saved):
    """Every table that Spark handed over has DuckDB's columns, types and rows."""
    tables = {table.name: table for table in saved.iterdir() if table.is_dir()}
    assert {
        "int_cohort__members",
        "int_cohort__attrition",
        "int_cohort__covariates",
    } <= tables.keys()
    for name, table in tables.items():
        files = ", ".join(map(quote_path, table.glob("*.parquet")))
        ours = expected.sql(f"from read_parquet([{files}]) order by all")
        theirs = expected.sql(f"from {name} order by all")
        assert (ours.columns, ours.types) == (theirs.columns, theirs.types), name
        assert ours.fetchall() == theirs.fetchall(), name
