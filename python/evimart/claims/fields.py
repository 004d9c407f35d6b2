"""Field types that the models of study and design files share."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from evimart.errors import suggest_name

MAX_DAYS = 50_000  # a fill's supply is 16 bits of an integer


def split_on(separators: str) -> BeforeValidator:
    """Build a validator that splits a line of text, or wraps one number, into a list."""

    def split_text(value: Any) -> Any:
        if not isinstance(value, str | int):
            return value
        return [part for part in re.split(separators, str(value)) if part.strip()]

    return BeforeValidator(split_text)


def list_built_in_files(directory: Path, suffix: str) -> dict[str, Path]:
    return {file.stem: file for file in sorted(directory.glob(f"*{suffix}"))}


def accept_name_or_path(directory: Path, suffix: str) -> AfterValidator:
    """Build a validator for the name of a file in `directory`, or a path that it makes absolute."""

    def resolve_file(value: str, info: ValidationInfo) -> str:
        names = list_built_in_files(directory, suffix)
        if value.lower() in names:
            return value.lower()
        base_directory = (info.context or {}).get("base_directory", Path())
        path = (base_directory / Path(value).expanduser()).resolve()
        if not path.is_file():
            suggestion = suggest_name(value, names)
            raise ValueError(f"'{value}' is neither built in nor a file. {suggestion}")
        return str(path)

    return AfterValidator(resolve_file)


def _fill_open_start(window: Any) -> Any:
    if not isinstance(window, list | tuple) or len(window) != 2:
        raise ValueError("give the first and the last day, such as [-365, 0]")
    is_open = window[0] is None or str(window[0]).lower() in ("", "any")
    return (-MAX_DAYS, window[1]) if is_open else window


def _check_window(window: tuple[int, int]) -> tuple[int, int]:
    if window[0] > window[1]:
        raise ValueError(
            f"{list(window)} ends before it starts. Days before day 0 are negative: [-365, 0]"
        )
    return window


Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Spaced = split_on(r"[\s,;|]+")
Phrases = Annotated[list[str], split_on(r"[,;|]")]
Identifier = Annotated[int, Field(gt=0, lt=2**63)]
Identifiers = Annotated[list[Identifier], Spaced]
Number = Annotated[float, Field(allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS)]
PositiveDays = Annotated[int, Field(ge=1, le=MAX_DAYS)]
_Day = Annotated[int, Field(ge=-MAX_DAYS, le=MAX_DAYS)]
Window = Annotated[
    tuple[_Day, _Day], BeforeValidator(_fill_open_start), AfterValidator(_check_window)
]
"""A first and last day, counted from day 0. A first day of `any` is the start of the data."""
