"""Running a task in a child process.

dbt keeps its flags, adapters and event manager in module globals. A process for each run lets
the API run from any thread, and leaves the caller's process as it was.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evimart.errors import EvimartError, InputError, RunCancelledError, RunError
from evimart.runner.protocol import EVENT_PREFIX, Progress

type ProgressCallback = Callable[[Progress], None]

_CANCEL_POLL_SECONDS = 0.1


def run_task(
    name: str,
    output_directory: Path,
    arguments: dict[str, Any],
    on_progress: ProgressCallback | None = None,
    cancel: threading.Event | None = None,
) -> None:
    """Run a task of `evimart.runner.tasks` to completion.

    Args:
        name: The task's key in `TASKS`.
        output_directory: The absolute path of the directory that the task writes to.
        arguments: The task's keyword arguments, serializable as JSON.
        on_progress: Called in this thread. By default, notices are logged as warnings.
        cancel: Setting this event kills the child process.
    """
    task = {"name": name, "output_directory": str(output_directory), "arguments": arguments}
    task_line = json.dumps(task) + "\n"
    with _start_worker() as process:
        assert process.stdin and process.stdout
        try:
            if cancel:
                threading.Thread(target=_kill_on_cancel, args=(process, cancel)).start()
            process.stdin.write(task_line)
            process.stdin.flush()
            error = None
            for line in process.stdout:
                error = _handle_line(line.rstrip("\n"), on_progress or log_progress) or error
            exit_status = process.wait()
        finally:
            process.kill()  # safe at any moment, as publishing is one rename
    if error:
        raise error
    if exit_status and cancel and cancel.is_set():
        raise RunCancelledError("The run was cancelled.")
    if exit_status < 0:
        raise RunError(f"The run was killed by signal {-exit_status}, as when memory runs out.")
    if exit_status:
        raise RunError(f"The run exited with status {exit_status}.")


def _start_worker() -> subprocess.Popen[str]:
    # DBT_TARGET and the like are meant for the user's own dbt projects.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", "evimart.runner.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        encoding="utf-8",
        errors="replace",
    )


def _kill_on_cancel(process: subprocess.Popen[str], cancel: threading.Event) -> None:
    while process.poll() is None:
        if cancel.wait(_CANCEL_POLL_SECONDS):
            process.kill()
            return


def _handle_line(line: str, on_progress: ProgressCallback) -> EvimartError | None:
    """Pass a line of the child's output to `on_progress`, or return the error that it reports."""
    if not line.startswith(EVENT_PREFIX):
        if line:
            on_progress(Progress(line))
        return None
    event = json.loads(line.removeprefix(EVENT_PREFIX))
    if event.pop("kind") == "error":
        return (InputError if event["is_input_error"] else RunError)(event["message"])
    on_progress(Progress(**event))
    return None


def log_progress(progress: Progress) -> None:
    level = logging.INFO if progress.model_count else logging.WARNING
    logging.getLogger("evimart").log(level, "%s", progress.message)
