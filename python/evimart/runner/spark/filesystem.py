"""Directories that Spark reads and writes, on this machine or a cluster."""

import threading
import uuid
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from evimart.errors import InputError
from evimart.runner.spark.cluster import Cluster
from evimart.runner.spark.session import SPARK_ERRORS, summarize_error

WORKER_TIMEOUT_SECONDS = 90


class HadoopPath:
    """A path in any of Hadoop's file systems."""

    def __init__(self, spark: Any, location: object) -> None:
        self.spark = spark
        self._path = spark._jvm.org.apache.hadoop.fs.Path(str(location))
        self._file_system = self._path.getFileSystem(spark._jsc.hadoopConfiguration())

    def __str__(self) -> str:
        return str(self._path.toString())

    def __truediv__(self, name: str) -> HadoopPath:
        return HadoopPath(self.spark, f"{self}/{name}")

    @property
    def name(self) -> str:
        return str(self._path.getName())

    def is_dir(self) -> bool:
        return bool(self._file_system.isDirectory(self._path))

    def list_children(self) -> list[HadoopPath]:
        """Return the entries that Spark does not treat as hidden."""
        entries = (
            HadoopPath(self.spark, s.getPath().toString())
            for s in self._file_system.listStatus(self._path)
        )
        return [child for child in entries if not child.name.startswith((".", "_"))]

    def download(self, target: Path) -> None:
        self._file_system.copyToLocalFile(
            False, self._path, to_local_path(self.spark, target)._path, True
        )

    def create_temporary(self) -> None:
        """Create a directory that Java removes at its exit, even if Python is killed."""
        self._file_system.mkdirs(self._path)
        self._file_system.deleteOnExit(self._path)


def to_local_path(spark: SparkSession, path: Path) -> HadoopPath:
    """Add the `file:` scheme, without which a cluster would look in its default file system."""
    return HadoopPath(spark, f"file:{path.as_posix()}")


def read_parquet(spark: SparkSession, *paths: object, **options: str | bool) -> Any:
    # Brackets and stars in a path are not wildcards.
    return spark.read.options(__globPaths__=False, **options).parquet(*map(str, paths))


def create_scratch_directory(spark: SparkSession, cluster: Cluster, directory: Path) -> HadoopPath:
    """Create a temporary directory, and check that the executors share it."""
    if cluster.scratch and "://" in cluster.scratch:
        parent = HadoopPath(spark, cluster.scratch)
    else:
        parent = to_local_path(
            spark, Path(cluster.scratch).resolve() if cluster.scratch else directory
        )
    scratch = parent / f"evimart-{uuid.uuid4().hex}"
    _check_shared(spark, cluster, scratch)
    return scratch


def _check_shared(spark: SparkSession, cluster: Cluster, scratch: HadoopPath) -> None:
    """Detect executors that write to their own disks, which would return empty tables."""
    probe, tasks = scratch / "probe", 2 * spark.sparkContext.defaultParallelism
    # A standalone master with no free worker keeps a job waiting for ever.
    timer = threading.Timer(WORKER_TIMEOUT_SECONDS, spark.sparkContext.cancelAllJobs)
    if cluster.addresses:
        timer.start()
    try:
        scratch.create_temporary()
        spark.range(tasks, numPartitions=tasks).write.parquet(str(probe))
        problem = None if read_parquet(spark, probe).count() == tasks else "rows were lost"
    except SPARK_ERRORS as error:
        problem = summarize_error(error)
    finally:
        has_timed_out = timer.finished.is_set()
        timer.cancel()
    if problem and has_timed_out:
        raise InputError(
            f"{cluster.master} ran nothing in {WORKER_TIMEOUT_SECONDS} s. Check that it has "
            "workers with free cores and memory, and that they can reach this machine."
        )
    if problem:
        raise InputError(
            f"Spark's executors can't share {scratch}: {problem}\nSet --spark-scratch to a "
            "directory or URL that this machine and every executor can write to."
        )
