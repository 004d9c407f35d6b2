"""Invoking dbt in this process, through `dbtRunner`."""

import json
import os
import re
from typing import Any, Literal

from dbt.cli.main import dbtRunner, dbtRunnerResult

from evimart.errors import EvimartError, InputError, RunError
from evimart.nodes.request import REQUEST_VARIABLE, RunRequest
from evimart.paths import PROJECT_DIRECTORY
from evimart.runner.manifest_cache import load_manifest
from evimart.runner.protocol import send_event
from evimart.runner.workspace import acquire_workspace

_COHORT_TAG = "handoff"


def run_dbt(
    job: Literal["responders", "trials"],
    request: RunRequest,
    *options: str,
    target: str = "duckdb",
    is_persistent: bool = False,
) -> list[Any]:
    """Run the models of `job`, and return their nodes.

    Args:
        job: The job whose models are enabled.
        request: The run's inputs.
        options: Further options of `dbt run`.
        target: A target of profiles.yml.
        is_persistent: Whether the build database is a file, not in memory.
    """
    variables = {
        "study" if job == "responders" else "search": None,
        "cohort": request.cohort,
        "build": "build.duckdb" if is_persistent else ":memory:",
    }
    project_options = ["--target", target, "--vars", json.dumps(variables)]
    scratch_directory = acquire_workspace(request.output_directory).scratch_directory
    common_options = [
        *project_options,
        *("--project-dir", str(PROJECT_DIRECTORY), "--profiles-dir", str(PROJECT_DIRECTORY)),
        *("--target-path", str(scratch_directory), "--log-path", str(scratch_directory)),
        *("--log-level", "none", "--no-write-json"),
    ]

    def parse_project() -> Any:
        return _get_result(dbtRunner().invoke(["parse", "--no-partial-parse", *common_options]))

    runner = dbtRunner(load_manifest(project_options, parse_project), [_forward_progress])
    # The vars only enable models. The request travels in the environment, which is read at
    # run time, so one parsed manifest serves every study and holds nothing of any.
    os.environ[REQUEST_VARIABLE] = request.model_dump_json(ensure_ascii=True)
    try:
        outcome = runner.invoke(["run", "--no-populate-cache", *common_options, *options])
    finally:
        del os.environ[REQUEST_VARIABLE]
    return [result.node for result in _get_result(outcome).results]


def build_cohort(request: RunRequest, *options: str, target: str = "duckdb") -> list[str]:
    """Run the claims models, and return the names of those that the analysis reads."""
    selection = ("--select", f"+tag:{_COHORT_TAG}", *options)
    nodes = run_dbt("responders", request, *selection, target=target)
    return [node.name for node in nodes if _COHORT_TAG in node.tags]


def _forward_progress(event: Any) -> None:
    if event.info.name == "LogStartLine":
        name, index, count = event.data.node_info.node_name, event.data.index, event.data.total
        send_event("progress", message=name, model_index=index, model_count=count)


def _get_result(outcome: dbtRunnerResult) -> Any:
    """Return the result of a successful invocation, or raise its first error."""
    if outcome.success:
        return outcome.result
    results = getattr(outcome.result, "results", [])
    message = next((result.message for result in results if result.status == "error"), None)
    raise _parse_error(message or f"{type(outcome.exception).__name__}: {outcome.exception}")


def _parse_error(message: str) -> EvimartError:
    """Rebuild an exception from its text, which is all that dbt keeps of it."""
    if match := re.search(r".*\b(InputError|RunError): (.*)", message, re.DOTALL):
        # DuckDB appends the stack of an exception from a Python function.
        lines = re.split(r"\n\s*At:\n", match[2])[0].strip().splitlines()
        error_type = InputError if match[1] == "InputError" else RunError
        return error_type("\n".join(line.strip() for line in lines))
    if match := re.search(r"No space left on device|Disk quota exceeded|File too large", message):
        return RunError(f"{match[0]}. Free some space, or choose another --out directory.")
    if "Out of Memory Error" in message:
        return RunError("DuckDB ran out of memory. Give it more with --memory-limit.")
    return RunError(message)
