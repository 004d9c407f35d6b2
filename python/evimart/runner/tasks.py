"""The tasks that the child process runs. Each validates its settings before it imports dbt."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

lazy import pyarrow.parquet as pq

from evimart.errors import InputError
from evimart.nodes.request import RunRequest
from evimart.runner.workspace import Workspace
lazy from evimart.io.database import connect_in_memory
lazy from evimart.responders.portable.claims import score_cohort
lazy from evimart.responders.study import Study
lazy from evimart.runner.cohort_cache import CohortCache
lazy from evimart.runner.invocation import build_cohort, run_dbt
lazy from evimart.runner.spark.cluster import Cluster
lazy from evimart.runner.spark.cohort import build_cohort_on_spark
lazy from evimart.trials.saved_search import resolve_search


def run_study(
    workspace: Workspace,
    study_file: str | None,
    study_keys: dict[str, Any],
    data_frame_file: str | None,
    memory_limit: str | None,
    spark: str | None,
    spark_scratch: str | None,
    reuse_cohort: bool,
) -> None:
    """Run a study. `evimart.run_study` describes the arguments."""
    # A fixed path makes the run_info of two runs on one data frame equal.
    data_frame_path = workspace.scratch_directory / "data_frame.parquet"
    if data_frame_file:
        study_keys = study_keys | {"table": str(Path(data_frame_file).move(data_frame_path))}
    request = RunRequest(
        study=study_file,
        study_keys=study_keys,
        out=str(workspace.output_directory),
        memory_limit=memory_limit,
    )
    try:
        _run_study_request(request, spark, spark_scratch, reuse_cohort)
    except InputError as error:
        raise InputError(str(error).replace(str(data_frame_path), "the data frame")) from None


def _run_study_request(
    request: RunRequest, spark: str | None, spark_scratch: str | None, reuse_cohort: bool
) -> None:
    study = request.load_study(Study)
    if not study.claims:
        if spark is not None or reuse_cohort:
            raise InputError("The study has no `claims`, so there is no cohort to build or reuse.")
        if not study.table:
            raise InputError("The study needs `table` or `claims`.")
    if study.table:
        run_dbt("responders", request.model_copy(update={"cohort": "none"}))
        return
    request = request.model_copy(update={"cohort": "saved"})
    if not reuse_cohort:
        cluster = None if spark is None else Cluster(spark, spark_scratch)
        update_cohort_cache(request, CohortCache(study, request.output_directory), cluster)
    run_dbt("responders", request, "--exclude", "path:models/claims")


def update_cohort_cache(request: RunRequest, cache: CohortCache, cluster: Cluster | None) -> None:
    """Build the cohort on `cluster`, or on DuckDB, unless the cached one is current."""
    engine = cluster.master if cluster else "duckdb"
    if cache.fingerprint.claims and cache.get_engine() == engine:
        print("The claims and the design are unchanged, so the last cohort is used.")
    elif cluster:
        cluster.check()
        build_cohort_on_spark(request, cache, cluster)
    else:
        cache.extract.get_local_claims()  # an error here keeps the last cohort
        # A second model runs while dbt compiles the first, unless they must share a memory limit.
        thread_count = "1" if request.memory_limit else "2"
        with cache.replace(engine) as directory:
            cache.write_tables(build_cohort(request, "--threads", thread_count), directory)


def score_claims(
    workspace: Workspace, study_file: str, study_keys: dict[str, Any], method: str, destination: str
) -> None:
    """Build a study's cohort, and write its members' scores to the Parquet file `destination`."""
    out = str(workspace.output_directory)
    request = RunRequest(study=study_file, study_keys=study_keys, out=out, cohort="saved")
    if not (study := request.load_study(Study)).claims:
        raise InputError("The study needs `table` or `claims`.")
    update_cohort_cache(request, cache := CohortCache(study, workspace.output_directory), None)
    with connect_in_memory() as connection:
        cache.restore(connection)
        pq.write_table(score_cohort(connection, study, method), destination)


def group_articles(workspace: Workspace, search: dict[str, Any], memory_limit: str | None) -> None:
    """Group the articles of `search`, a mapping of search keys."""
    if resolve_search(search, workspace.output_directory)[0].is_demo:
        raise InputError("Give the files of a search, or a PubMed query.")
    out = str(workspace.output_directory)
    # Two threads that import one package at once can see it half initialized.
    for module in ("gate", "overlaps", "scoring", "baseline"):
        import_module(f"evimart.trials.linkage.{module}")
    import_module("evimart.trials.studies.previous")
    import_module("pyarrow.dataset")  # dbt-duckdb's, for each Python model
    # DuckDB gives one core to a table of under 122,880 rows, so two models run at a time.
    request = RunRequest(search=search, out=out, memory_limit=memory_limit)
    run_dbt("trials", request, "--threads", "2")


def build_training_tables(
    workspace: Workspace, search: dict[str, Any], models: list[str], has_variants: bool
) -> None:
    """Build `models` and their ancestors in the build database, which stays on disk."""
    request = RunRequest(search=search, out=str(workspace.output_directory), training=has_variants)
    run_dbt("trials", request, "--select", *(f"+{model}" for model in models), is_persistent=True)


TASKS: dict[str, Callable[..., None]] = {
    task.__name__: task for task in (run_study, score_claims, group_articles, build_training_tables)
}
