"""Validating and normalizing the arguments that the public functions share."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evimart.errors import InputError

type PathLike = str | os.PathLike[str]


def resolve_path(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()


def check_memory_limit(memory_limit: str | None) -> None:
    if memory_limit and not re.fullmatch(r"(?i)\d+(\.\d+)? ?[mgt]i?b", str(memory_limit)):
        raise InputError(f"memory_limit: give a size such as 4GB or 500MB, not {memory_limit!r}.")


def format_keys(value: Any) -> Any:
    """Convert each scalar in `value` to text, as a settings file would hold it. None is unset."""
    if isinstance(value, Mapping):
        return {str(key): format_keys(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [format_keys(item) for item in value]
    return "" if value is None else str(value)
