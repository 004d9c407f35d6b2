"""Starting and stopping a Spark session that leaves no files and prints nothing."""

import logging
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from evimart.errors import RunError
from evimart.runner.spark.cluster import Cluster

SPARK_ERRORS = (Py4JError, PySparkException)

# The models' meaning rests on these.
_REQUIRED_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.variable.substitute": "true",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
}
# The user's spark-defaults.conf overrides these.
_DEFAULTS = {
    "spark.app.name": "evimart",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.hadoop.fs.permissions.umask-mode": "077",  # the scratch directory holds patients' rows
    # The models' plans are large. Planning, printing and compiling them took most of a small run.
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.codegen.useIdInClassName": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.log.level": "WARN",
}
_LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.local.dir": "spill",  # relative, since a comma in a path would split it
    "spark.sql.shuffle.partitions": str(8 * (os.cpu_count() or 1)),
}


@contextmanager
def start_session(cluster: Cluster, directory: Path, has_catalog: bool) -> Iterator[SparkSession]:
    """Yield a session whose driver runs in `directory`, which is then removed with its log."""
    shutil.rmtree(directory, ignore_errors=True)  # from a run that was killed
    directory.mkdir()
    # These would print failed queries.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger", "py4j"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # none is used
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        try:
            _start_java(stack, cluster, directory)
            spark = SparkSession.builder.config(
                conf=_build_conf(cluster, directory, has_catalog)
            ).getOrCreate()
        except SPARK_ERRORS as error:
            output = (directory / "log").read_text(errors="replace").strip().splitlines()
            cause = next((line for line in output if "Exception" in line or "Error" in line), None)
            raise RunError(f"Spark did not start: {cause or summarize_error(error)}") from None
        stack.callback(spark.stop)
        yield spark


def _start_java(stack: ExitStack, cluster: Cluster, directory: Path) -> None:
    os.environ.setdefault("SPARK_DRIVER_MEMORY", "4g")
    if cluster.is_local:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    log = stack.enter_context((directory / "log").open("w"))
    launch = SparkConf(loadDefaults=False).setMaster(cluster.master)
    gateway = launch_gateway(launch, {"cwd": directory, "stdout": log, "stderr": log})
    SparkContext._ensure_initialized(gateway=gateway)

    def stop() -> None:
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        gateway.proc.communicate()  # Java ends when its input closes

    stack.callback(stop)


def _build_conf(cluster: Cluster, directory: Path, has_catalog: bool) -> SparkConf:
    conf = SparkConf().setAll(list(_REQUIRED_SETTINGS.items()))
    # Hive takes seconds to start, so only claims in a catalog get it.
    defaults = _DEFAULTS | {
        "spark.sql.catalogImplementation": "hive" if has_catalog else "in-memory"
    }
    # Left to itself, Spark makes this directory under a URL-encoded copy of the user's path.
    defaults["spark.sql.warehouse.dir"] = f"file:{directory.as_posix()}/warehouse"
    if cluster.is_local:
        defaults |= _LOCAL_DEFAULTS
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return conf


def summarize_error(error: BaseException) -> str:
    """Return the first line of the message, without the Java stack trace."""
    java = getattr(error, "java_exception", None)
    return str(java.toString() if java else error).strip().partition("\n")[0][:500]
