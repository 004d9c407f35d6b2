"""Replacing a file atomically."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PRIVATE_MODE = 0o600


@contextmanager
def replace_atomically(
    path: Path, *, is_private: bool = False, staging_directory: Path | None = None
) -> Iterator[Path]:
    """Yield a temporary path to write, then rename it over `path`. An exception leaves `path`.

    Args:
        path: The destination. If it exists, its permissions are kept.
        is_private: Whether a new file gets mode 600, as any file with patient rows must.
        staging_directory: A directory on the same file system for the temporary file.
            Defaults to the parent of `path`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    parent = staging_directory or path.parent
    with tempfile.TemporaryDirectory(prefix=".evimart-", dir=parent) as directory:
        temporary_path = Path(directory) / path.name
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary_path)
        elif is_private:
            temporary_path.chmod(PRIVATE_MODE)
        temporary_path.replace(path)
