"""Running the claims models on Spark, and downloading the cohort's tables as Parquet."""

import re
from pathlib import Path

from pyspark.sql import SparkSession

from evimart.claims.extract import CATALOG, ExtractSettings
from evimart.errors import EvimartError, RunError
from evimart.nodes.request import RunRequest
from evimart.paths import ensure_work_directory
from evimart.runner.cohort_cache import CohortCache
from evimart.runner.invocation import build_cohort
from evimart.runner.spark.cluster import Cluster
from evimart.runner.spark.filesystem import HadoopPath, create_scratch_directory
from evimart.runner.spark.session import SPARK_ERRORS, start_session, summarize_error
from evimart.runner.spark.sources import check_formats, register_sources


def build_cohort_on_spark(request: RunRequest, cache: CohortCache, cluster: Cluster) -> None:
    extract = cache.extract
    driver_directory = ensure_work_directory(request.output_directory) / "spark"
    check_formats(extract)
    has_catalog = str(extract.claims).startswith(CATALOG)
    with start_session(cluster, driver_directory, has_catalog) as spark:
        scratch = create_scratch_directory(spark, cluster, driver_directory)
        with cache.replace(cluster.master) as directory:
            run_claims_models(spark, scratch, request, extract, directory)


def run_claims_models(
    spark: SparkSession,
    scratch: HadoopPath,
    request: RunRequest,
    extract: ExtractSettings,
    destination: Path,
) -> None:
    """Build the models in `scratch`, and download the cohort's tables to `destination`."""
    try:
        register_sources(spark, extract)
        # macros/spark.sql puts this inside quotes, after Jinja. Spark would expand a `${` in it.
        escaped = re.sub(r"['\\$]", lambda match: f"\\u{ord(match[0]):04x}", str(scratch))
        spark.conf.set("evimart.scratch", escaped)
        for table in build_cohort(request, "--exclude", "+int_claims__inputs", target="spark"):
            path = scratch / "cohort" / table
            spark.table(f"global_temp.{table}").write.parquet(str(path))
            path.download(destination / table)
    except SPARK_ERRORS as error:
        raise RunError(f"Spark failed: {summarize_error(error)}") from None
    except EvimartError as error:
        # Spark follows a model's own message with its SQLSTATE, the query and a Java stack trace.
        raise type(error)(re.split(r" SQLSTATE|\n\s*at ", str(error))[0]) from None
