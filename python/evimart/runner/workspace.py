"""Exclusive use of an output directory by the process that runs dbt."""

import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from evimart.paths import ensure_work_directory


@dataclass(frozen=True)
class Workspace:
    output_directory: Path
    work_directory: Path
    lock: FileLock

    @property
    def scratch_directory(self) -> Path:
        """Temporary files, which can hold patient rows. The next run removes any that are left."""
        return self.work_directory / "scratch"

    def remove_scratch_directory(self) -> None:
        shutil.rmtree(self.scratch_directory, ignore_errors=True)


@cache
def acquire_workspace(output_directory: Path) -> Workspace:
    """Wait for the lock on `output_directory`, and hold it until this process exits."""
    work_directory = ensure_work_directory(output_directory)
    lock = FileLock(work_directory / "run.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run in {output_directory} to finish.", file=sys.stderr)
        lock.acquire()
    workspace = Workspace(output_directory, work_directory, lock)
    workspace.remove_scratch_directory()
    workspace.scratch_directory.mkdir(exist_ok=True)
    return workspace
