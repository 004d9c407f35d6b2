"""Reading and writing the study and design files of the form."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from evimart import InputError
from evimart.dashboard.study_form.yaml_edits import format_yaml, update_yaml
from evimart.io.atomic import replace_atomically
from evimart.io.settings import normalize_key, parse_settings
from evimart.io.text import decode
from evimart.paths import ensure_private_directory, get_archive_directory

STUDY_FILE, DESIGN_FILE = "study.yml", "design.yml"


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)


def read_saved_keys(directory: Path) -> dict[str, Any]:
    """Read the directory's study file, with each key in its standard spelling."""
    return {normalize_key(key): value for key, value in _read_study(directory)[1].items()}


def format_study(directory: Path, keys: dict[str, Any]) -> str:
    """Format the `keys` that are set, keeping the comments and order of the saved study file."""
    text, saved = _read_study(directory)
    spellings = {normalize_key(key): key for key in saved}
    values = {spellings.get(k, k): value for k, value in keys.items() if value not in (None, "")}
    return update_yaml(text, values) if saved else format_yaml(values)


def _read_study(directory: Path) -> tuple[str, dict[str, Any]]:
    """Return the study file's text and keys. One that is absent or invalid has neither."""
    with suppress(InputError, OSError):
        text = read_text(directory / STUDY_FILE)
        return text, parse_settings(text, STUDY_FILE)
    return "", {}


def format_path(path: Path, directory: Path) -> str:
    """Format `path` relative to `directory` if it is inside, so that the directory can move."""
    return path.relative_to(directory).as_posix() if path.is_relative_to(directory) else str(path)


def save_text(path: Path, text: str) -> None:
    """Write `text` to `path`. A different earlier file is kept in previous-results/."""
    if path.exists():
        if path.read_bytes() == text.encode():
            return
        archive = ensure_private_directory(get_archive_directory(path.parent))
        shutil.copy2(path, archive / f"{datetime.now():%Y-%m-%dT%H%M%S.%f} {path.name}")
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(text.encode())


@contextmanager
def write_draft(path: Path, text: str) -> Iterator[Path]:
    """Yield a temporary file beside `path` that holds `text`. Errors then name `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
        prefix=".evimart-", suffix=".yml", dir=path.parent, delete_on_close=False
    ) as file:
        file.write(text.encode())
        file.close()
        try:
            yield Path(file.name)
        except InputError as error:
            raise InputError(str(error).replace(file.name, path.name)) from None
