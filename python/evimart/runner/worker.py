"""The entry point of the child process that `evimart.runner.client` starts."""

import gc
import json
import os
import signal
import sys
import threading
import traceback
from pathlib import Path

from evimart.errors import EvimartError, InputError, convert_path_error
from evimart.runner.protocol import send_event
lazy from evimart.runner.tasks import TASKS
lazy from evimart.runner.workspace import acquire_workspace

_GC_THRESHOLD = 200_000  # importing dbt allocates millions of objects that are never freed


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller handles Ctrl-C
    gc.set_threshold(_GC_THRESHOLD)
    task = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        workspace = acquire_workspace(Path(task["output_directory"]))
        try:
            TASKS[task["name"]](workspace, **task["arguments"])
        finally:
            workspace.remove_scratch_directory()
    except Exception as error:
        _send_error(convert_path_error(error))
    gc.freeze()  # or the interpreter traverses all of dbt's objects at exit


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the caller's end of the pipe closes
    os._exit(1)


def _send_error(error: Exception) -> None:
    is_expected = isinstance(error, EvimartError | OSError)
    message = str(error) if is_expected else "".join(traceback.format_exception(error))
    send_event("error", message=message, is_input_error=isinstance(error, InputError))


if __name__ == "__main__":
    main()
